/* Walks outwards from the access while each loop is counted and always performs it. */
#include "transform/ranges.h"

/* Up to so many inlined hooks are cheaper than a call. */
enum { FEW_ELEMENTS = 8 };

struct lifting {
  Scev address, strides[MOST_AXES], lasts[MOST_AXES];
  unsigned axis_count;
  Value position;
  sp_loop *loop; /* the outermost that it has left */
};

static bool is_available(Scev scev, sp_loop *loop, Value position) {
  return sp_scev_is_invariant(scev, loop) && sp_scev_can_expand(scev, position);
}

static bool lift(const struct range *range, struct lifting *lifting) {
  sp_loop *loop = sp_loop_of(block_of(lifting->position));
  Block latch = loop ? sp_loop_latch(loop) : NULL;
  if (!latch || !sp_loop_preheader(loop) || !sp_block_dominates(block_of(lifting->position), latch))
    return false;
  struct lifting outer = *lifting;
  outer.position = terminator(sp_loop_preheader(loop));
  outer.loop = loop;
  if ((range->fixed && !sp_dominates(range->fixed, outer.position)) ||
      (range->afterwards && !exit_of(loop)))
    return false;
  if (sp_scev_kind(outer.address) == SCEV_RECURRENCE && sp_scev_loop(outer.address) == loop) {
    /* Where the count may be far from reached, only a copied array bounds the range. */
    bool counted = (range->in_chunk_loop && !sp_loop_parent(loop)) ||
                   sp_loop_only_exiting_block(loop) == latch ||
                   (range->fixed && ends_at_latch(loop));
    Scev last = counted ? sp_exit_count(loop, latch) : NULL;
    if (!last || LLVMGetIntTypeWidth(sp_scev_type(last)) > 64 || outer.axis_count == MOST_AXES ||
        sp_scev_operand_count(outer.address) != 2)
      return false;
    outer.strides[outer.axis_count] = sp_scev_operand(outer.address, 1);
    outer.lasts[outer.axis_count++] = last;
    outer.address = sp_scev_operand(outer.address, 0);
  }
  bool available = is_available(outer.address, loop, outer.position);
  for (unsigned a = 0; a < outer.axis_count; a++)
    available = available && is_available(outer.strides[a], loop, outer.position) &&
                is_available(outer.lasts[a], loop, outer.position);
  if (available)
    *lifting = outer;
  return available;
}

static bool is_worth_a_call(Value function, const struct lifting *lifting) {
  int64_t elements = 1, low = 0, high = 0;
  for (unsigned a = 0; a < lifting->axis_count; a++) {
    sp_scev_signed_range(function, lifting->lasts[a], &low, &high);
    elements *= low < 0 ? FEW_ELEMENTS + 1 : MIN(high, FEW_ELEMENTS) + 1;
  }
  return !lifting->axis_count || elements > FEW_ELEMENTS;
}

static Value expand_word(Scev scev, Value position, bool is_signed) {
  Value value = sp_scev_expand(scev, position);
  return to_word(before(position), value, is_signed);
}

void widen_to_range(struct range *range) {
  Value function = LLVMGetBasicBlockParent(block_of(range->position));
  struct lifting lifting = {sp_scev(function, range->address), .position = range->position};
  struct lifting best = lifting;
  for (unsigned level = 0; level < range->most_levels && lift(range, &lifting); level++)
    if (is_worth_a_call(function, &lifting))
      best = lifting;
  if (best.position == range->position)
    return;
  range->address = sp_scev_expand(best.address, best.position);
  range->position = range->afterwards ? first_after_phis(exit_of(best.loop)) : best.position;
  range->axis_count = best.axis_count;
  for (unsigned a = 0; a < best.axis_count; a++) {
    range->strides[a] = expand_word(best.strides[a], best.position, true);
    range->lasts[a] = expand_word(best.lasts[a], best.position, false);
  }
}
