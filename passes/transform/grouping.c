/* Lifts pieces out of inner loops where it can, and joins the other accesses within their block. */
#include "transform/grouping.h"

enum {
  MOST_JOINED_BYTES = 256,
  MOST_LOOKED_BACK = 64, /* accesses, or pieces of a loop */
};

struct grouping {
  const struct variant *variant;
  Value function;
  struct use *uses;
  struct piece **pieces;
};

static bool is_placed(const struct use *use) { return use->access->journalled == TREAT_RECORD; }

static bool may_meet(const struct use *first, const struct use *second) {
  EACH(alias, first->access->object->aliases)
    if (*alias == second->access->object)
      return true;
  return first->access->object == second->access->object;
}

static bool constant_of(const struct grouping *self, Scev scev, int64_t *value) {
  return scev && sp_scev_kind(scev) == SCEV_CONSTANT &&
         sp_scev_signed_range(self->function, scev, value, value) && *value > -INT32_MAX &&
         *value < INT32_MAX;
}

/* Leaving gives up the iteration, but a helper may return from inside its loop. */
static bool runs_to_its_end(const struct grouping *self, sp_loop *loop) {
  return self->function == self->variant->function
             ? ends_at_latch(loop)
             : sp_loop_only_exiting_block(loop) == sp_loop_latch(loop);
}

static struct piece *new_piece(struct use *use) {
  struct piece *piece = use->piece = NEW(struct piece);
  *piece = (struct piece){.high = (int64_t)use->access->size,
                          .reads = !use->access->writes,
                          .writes = use->access->writes};
  use->offset = 0;
  arrput(piece->uses, use);
  return piece;
}

/* Only an access that `widens` may add bytes, and only of the piece's own kind: so a piece reads no
 * byte that the program does not, and one that is not read is stored to all over. */
static bool join(const struct grouping *self, struct piece *piece, struct use *use, bool widens) {
  const struct use *first = piece->uses[0];
  int64_t low = 0;
  if (first->access->length || use->access->length || !may_meet(first, use) ||
      !constant_of(self, sp_scev_minus(self->function, use->address, first->address), &low))
    return false;
  const int64_t high = low + (int64_t)use->access->size;
  const bool is_inside = piece->low <= low && high <= piece->high,
             is_alike = piece->reads != use->access->writes;
  if (is_placed(use) != is_placed(first) ||
      (!is_alike && (is_placed(use) || (piece->loop && !piece->reads))))
    return false;
  if (!is_inside && !(widens && is_alike && low <= piece->high && piece->low <= high &&
                      MAX(high, piece->high) - MIN(low, piece->low) <= MOST_JOINED_BYTES))
    return false;
  piece->low = MIN(piece->low, low);
  piece->high = MAX(piece->high, high);
  piece->writes |= use->access->writes;
  use->piece = piece;
  use->offset = low;
  arrput(piece->uses, use);
  return true;
}

/* Gives the use a piece of its own that is opened before the loop, if its addresses are known
 * there. */
static struct piece *lift(const struct grouping *self, struct use *use, sp_loop *loop) {
  Value position = terminator(sp_loop_preheader(loop));
  Scev start = use->address, last = NULL;
  int64_t stride = 0;
  if (sp_scev_kind(start) == SCEV_RECURRENCE && sp_scev_loop(start) == loop) {
    last = runs_to_its_end(self, loop) ? sp_exit_count(loop, sp_loop_latch(loop)) : NULL;
    if (!last || LLVMGetIntTypeWidth(sp_scev_type(last)) > 64 ||
        !sp_scev_can_expand(last, position) || sp_scev_operand_count(start) != 2 ||
        !constant_of(self, sp_scev_operand(start, 1), &stride))
      return NULL;
    start = sp_scev_operand(start, 0);
  } else if (use->access->writes &&
             !runs_to_its_end(self, loop)) { /* The store might never happen. */
    return NULL;
  }
  if (use->access->length || !sp_scev_is_invariant(start, loop) ||
      !sp_scev_can_expand(start, position))
    return NULL;
  struct piece *piece = new_piece(use);
  piece->loop = loop;
  piece->start = start;
  piece->last = last;
  piece->stride = stride;
  return piece;
}

static bool calls_helper(const struct grouping *self, sp_loop *loop) {
  EACH(function, self->variant->functions)
    EACH_USER(call, *function)
      if (function_of(call) == self->function && sp_loop_contains(loop, block_of(call)))
        return true;
  return false;
}

/* A piece that is not read holds rubbish until its loop ends, so no later one may be made from it.
 */
static bool can_stay_open(const struct grouping *self, struct piece *piece, struct use **inside) {
  if (MAX(piece->stride, -piece->stride) > piece->high - piece->low)
    return false;
  if (is_placed(piece->uses[0]))
    return true;
  piece->is_held = calls_helper(self, piece->loop);
  bool is_exposed = piece->is_held;
  EACH(other, inside) {
    bool meets = false;
    EACH(own, piece->uses)
      meets |= (*other)->piece != piece && (piece->writes || (*other)->access->writes) &&
               may_meet(*own, *other);
    piece->is_held |= meets;
    is_exposed |= meets && !(*other)->access->writes && !(*other)->piece;
  }
  return piece->reads || !is_exposed;
}

static void lift_from(struct grouping *self, sp_loop *loop) {
  struct use **inside = NULL;
  struct piece **pieces = NULL;
  EACH(use, self->uses)
    if (sp_loop_contains(loop, block_of(use->instruction)))
      arrput(inside, use);
  EACH(entry, inside) {
    struct use *use = *entry;
    if (sp_loop_of(block_of(use->instruction)) != loop)
      continue;
    const bool always = sp_block_dominates(block_of(use->instruction), sp_loop_latch(loop));
    for (ptrdiff_t p = 0; p < arrlen(pieces) && !use->piece; p++)
      join(self, pieces[p], use, always && runs_to_its_end(self, loop));
    if (!use->piece && always && arrlen(pieces) < MOST_LOOKED_BACK && lift(self, use, loop))
      arrput(pieces, use->piece);
  }
  for (int reads = 1; reads >= 0; reads--) {
    EACH(piece, pieces) {
      if ((*piece)->reads != reads)
        continue;
      if (can_stay_open(self, *piece, inside))
        arrput(self->pieces, *piece);
      else
        EACH(use, (*piece)->uses)
          (*use)->piece = NULL;
    }
  }
}

/* Whether no access between the piece's first use and this one could make its bytes out of date. */
static bool is_still_open(const struct piece *piece, const struct use *use) {
  for (const struct use *between = piece->uses[0]; between < use; between++)
    if (between->piece != piece && (between->access->writes || use->access->writes) &&
        may_meet(between, use))
      return false;
  return true;
}

static void join_in_block(struct grouping *self, struct use *use) {
  for (ptrdiff_t back = 1; back <= use - self->uses && back < MOST_LOOKED_BACK; back++) {
    const struct use *earlier = use - back;
    if (block_of(earlier->instruction) != block_of(use->instruction))
      break;
    if (!earlier->piece->loop && earlier == earlier->piece->uses[0] &&
        is_still_open(earlier->piece, use) && join(self, earlier->piece, use, true))
      return;
  }
  arrput(self->pieces, new_piece(use));
}

struct piece **find_pieces(const struct variant *variant, Value function) {
  struct grouping self = {variant, function, .uses = NULL};
  EACH(entry, variant->plan->memory.accesses) {
    const struct access *access = *entry;
    Value instruction = copy_of(variant, access->instruction);
    if ((access->journalled == TREAT_BUFFER || access->journalled == TREAT_RECORD) &&
        function_of(instruction) == function)
      arrput(self.uses,
             ((struct use){access, instruction,
                           .address = sp_scev(function, operand(instruction, access->position))}));
  }
  /* Outer loops come first, and so see that the pieces of inner ones are opened later. */
  Block *order = reverse_post_order(function);
  EACH(block, order) {
    sp_loop *loop = sp_loop_of(*block);
    if (loop && sp_loop_header(loop) == *block && sp_loop_preheader(loop) && sp_loop_latch(loop) &&
        (function != variant->function || sp_loop_parent(loop)))
      lift_from(&self, loop);
  }
  EACH(use, self.uses)
    if (!use->piece)
      join_in_block(&self, use);
  return self.pieces;
}
