/* Opens each piece, and sends its accesses to the copy. */
#include "support/hooks.h"
#include "transform/grouping.h"

enum {
  MOST_INLINED = 12,    /* hooks in one function; with more, they share one copy */
  MOST_TURNS = 1 << 28, /* of a lifted piece's loop, so that its size cannot overflow */
};

static unsigned flags_of(const struct piece *piece) {
  const struct access *first = piece->uses[0]->access;
  const unsigned flags =
      (piece->reads ? SPECPAR_ENTRY_READ : 0) | (piece->writes ? SPECPAR_ENTRY_WRITTEN : 0);
  if (first->journalled == TREAT_RECORD)
    return flags | SPECPAR_ENTRY_PLACED;
  /* With a twin, a later store to the same bytes needs no piece of its own. */
  const bool has_twin =
      piece->reads && (piece->writes || piece->is_held || is_beside_a_write(first->object));
  return flags | (has_twin ? SPECPAR_ENTRY_TWIN : 0) | (piece->is_held ? SPECPAR_ENTRY_HELD : 0);
}

static unsigned grain_of(const struct piece *piece) {
  uint64_t grain = 0;
  EACH(use, piece->uses)
    if ((*use)->access->writes)
      grain |= ((*use)->offset - piece->low) | piece->stride |
               ((*use)->access->length ? 1 : (*use)->access->size);
  return grain % sizeof(uint64_t);
}

static unsigned object_number(const struct loop_plan *plan, const struct object *object) {
  unsigned number = 0;
  while (plan->memory.objects[number] != object)
    number++;
  return number % SPECPAR_JOURNAL_OBJECTS;
}

static void redirect(const struct piece *piece, const struct use *use, Value base) {
  Value instruction = use->instruction, offset = word(use->offset);
  if (piece->last)
    offset = sp_scev_expand(sp_scev_minus(function_of(instruction), use->address, piece->start),
                            instruction);
  LLVMSetOperand(instruction, use->access->position,
                 add_distance(before(instruction), base, offset));
  if (LLVMIsAMemIntrinsic(instruction))
    LLVMRemoveCallSiteEnumAttribute(instruction, use->access->position + 1,
                                    attribute_kind("align"));
  else
    LLVMSetAlignment(instruction, 1);
}

/* How many bytes further on the piece's loop ends than it starts, or how many before. */
static Value build_reach(const struct piece *piece, Value position) {
  if (!piece->last)
    return word(0);
  Value last = sp_scev_expand(piece->last, position);
  Builder builder = before(position);
  last = LLVMBuildFreeze(builder, to_word(builder, last, false), "");
  call_hook(builder, "hook_require",
            VALUES(LLVMBuildICmp(builder, LLVMIntULT, last, word(MOST_TURNS), "")));
  return LLVMBuildMul(builder, last, word(MAX(piece->stride, -piece->stride)), "");
}

static void open_piece(const struct variant *variant, const struct piece *piece, const char *hook) {
  const struct use *first = piece->uses[0];
  Value position = piece->loop ? terminator(sp_loop_preheader(piece->loop)) : first->instruction;
  Value start = piece->loop ? sp_scev_expand(piece->start, position)
                            : operand(position, first->access->position);
  Value reach = build_reach(piece, position);
  Builder builder = before(position);
  Value lead = LLVMBuildSub(builder, word(piece->low), piece->stride < 0 ? reach : word(0), "");
  Value size = first->access->length
                   ? size_value(variant, first->access)
                   : LLVMBuildAdd(builder, reach, word(piece->high - piece->low), "");
  const bool is_aligned = !piece->low && !piece->last && !LLVMIsAMemIntrinsic(first->instruction);
  Value arguments[] = {worker_at(variant, position),
                       LLVMBuildFreeze(builder, add_distance(builder, start, lead), ""),
                       size,
                       enumerator(flags_of(piece)),
                       enumerator(grain_of(piece)),
                       enumerator(object_number(variant->plan, first->access->object)),
                       word(is_aligned ? LLVMGetAlignment(first->instruction) : 0)};
  Value copy = call_hook(builder, hook, arguments, LLVMCountParams(hook_function(hook)));
  Value base = add_distance(builder, copy, LLVMBuildNeg(builder, lead, ""));
  if (first->access->journalled == TREAT_BUFFER)
    EACH(use, piece->uses)
      redirect(piece, *use, base);
}

static bool opens_more(const struct variant *variant, struct piece **pieces, sp_loop *loop) {
  if (LLVMGetBasicBlockParent(sp_loop_header(loop)) != variant->function ||
      variant->plan->kernel.helpers || sp_loop_parent(sp_loop_parent(loop)))
    return true;
  /* The accesses are in reverse post-order. */
  const struct use *own = NULL, *other = NULL;
  EACH(piece, pieces) {
    const struct use **latest =
        sp_loop_contains(loop, block_of((*piece)->uses[0]->instruction)) ? &own : &other;
    *latest = !*latest || *latest < (*piece)->uses[0] ? (*piece)->uses[0] : *latest;
  }
  return other && other > own;
}

/* Once the loop has ended, later pieces may overlap those that it held. */
static void let_go_after(const struct variant *variant, sp_loop *loop) {
  Value position = terminator(sp_loop_preheader(loop)), worker = worker_at(variant, position);
  Value mark = load_field(before(position), ir.pointer, worker,
                          offsetof(struct specpar_worker, journal.cursor));
  call_hook(before(first_after_phis(exit_of(loop))), "__specpar_let_go", VALUES(worker, mark));
}

void open_pieces(struct variant *variant, Value function) {
  struct piece **pieces = find_pieces(variant, function);
  const char *hook = ordered_scheme(variant->plan) != SPECPAR_REPAIR ? "__specpar_open"
                     : arrlen(pieces) <= MOST_INLINED                ? "hook_open"
                                                                     : "shared_open";
  Map seen = NULL;
  EACH(piece, pieces)
    if ((*piece)->is_held && exit_of((*piece)->loop) && set_add(&seen, (*piece)->loop) &&
        opens_more(variant, pieces, (*piece)->loop))
      let_go_after(variant, (*piece)->loop);
  EACH(piece, pieces)
    open_piece(variant, *piece, hook);
}
