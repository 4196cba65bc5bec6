/* Puts hooks on the accesses that the plan has chosen. */
#include "support/hooks.h"
#include "transform/ranges.h"
#include "transform/variant.h"

#include "analysis/pointer.h"

/* A hook that is in place, and so may serve later accesses to the same bytes. */
struct placed {
  enum specpar_kind kind;
  uint64_t size;
  Value hook;
};

struct instrumenting {
  struct variant *variant;
  bool inspecting;
  Map placed; /* lists, by pointer */
  Map spans;  /* by root */
};

static enum treatment treatment_of(const struct instrumenting *self, const struct access *access) {
  return self->inspecting ? access->inspected : access->traced;
}

static enum specpar_kind kind_of(const struct instrumenting *self, const struct access *access) {
  switch (treatment_of(self, access)) {
  case TREAT_BUFFER:
  case TREAT_SHADOW:
    return access->writes ? SPECPAR_BUFFER_WRITE : SPECPAR_BUFFER_READ;
  case TREAT_SLICE:
    return SPECPAR_SLICE_READ;
  default:
    /* The inspector stores nothing, so it has nothing to save. */
    return !access->writes ? SPECPAR_READ : self->inspecting ? SPECPAR_SLICE_WRITE : SPECPAR_WRITE;
  }
}

static uint64_t alignment_of(const struct access *access) {
  return LLVMIsAMemIntrinsic(access->instruction) ? 1 : LLVMGetAlignment(access->instruction);
}

/* A write stands for a read of the same bytes, since whatever clashes with one clashes with both.
 */
static bool covers(enum specpar_kind placed, enum specpar_kind wanted) {
  return placed == wanted || (placed == SPECPAR_BUFFER_WRITE && wanted == SPECPAR_BUFFER_READ) ||
         ((placed == SPECPAR_WRITE || placed == SPECPAR_SLICE_WRITE) && wanted == SPECPAR_READ);
}

/* Returns the address at which to perform the access. */
static Value place_hook(struct instrumenting *self, const struct access *access, Value pointer,
                        Value position) {
  const enum specpar_kind kind = kind_of(self, access);
  const bool may_bounce =
      treatment_of(self, access) == TREAT_BUFFER && access->size > alignment_of(access);
  struct placed *known = map_get(self->placed, pointer);
  EACH(placed, known)
    if (!may_bounce && covers(placed->kind, kind) &&
        function_of(placed->hook) == function_of(position) && placed->size >= access->size &&
        sp_dominates(placed->hook, position))
      return placed->hook;
  Value worker = worker_at(self->variant, position);
  Value hook = call_hook(
      before(position), "hook_access",
      VALUES(worker, enumerator(kind), pointer, word(access->size), word(alignment_of(access))));
  if (!may_bounce) {
    arrput(known, ((struct placed){kind, access->size, hook}));
    map_put(&self->placed, pointer, known);
  }
  return hook;
}

static bool is_then_written(const struct instrumenting *self, const struct access *read) {
  EACH(entry, read->object->accesses) {
    const struct access *write = *entry;
    if (write->writes && treatment_of(self, write) == TREAT_RECORD && !write->length &&
        !read->length && pointer_of(write) == pointer_of(read) && write->size >= read->size &&
        block_of(write->instruction) == block_of(read->instruction))
      return true;
  }
  return false;
}

/* Such a write is never the first access to its bytes, so it hides no read. */
static bool overwrites_a_read(const struct access *write, sp_loop *loop) {
  EACH(entry, write->object->accesses) {
    const struct access *read = *entry;
    if (!read->writes && !read->length && !write->length && read->size >= write->size &&
        pointer_of(read) == pointer_of(write) &&
        sp_loop_contains(loop, block_of(read->instruction)) &&
        sp_dominates(read->instruction, write->instruction))
      return true;
  }
  return false;
}

/* For a work array the order of reads and writes matters, and lifting loses it within the loop. */
static bool may_lift_private(const struct instrumenting *self, const struct access *access,
                             sp_loop *loop) {
  const struct loop_plan *plan = self->variant->plan;
  Value function = plan->kernel.function;
  if (!access->object->is_private && !access->needs_trace) /* Its reads are not recorded. */
    return true;
  if (loop == plan->kernel.loop)
    return false;
  Scev base = sp_scev_pointer_base(function, sp_scev(function, pointer_of(access)));
  EACH(alias, access->object->aliases)
    EACH(other, (*alias)->accesses)
      if ((*other)->writes != access->writes &&
          (is_private_access(*other) || (*other)->traced == TREAT_SHADOW) &&
          sp_loop_contains(loop, block_of((*other)->instruction)) &&
          sp_scev_pointer_base(function, sp_scev(function, pointer_of(*other))) == base &&
          !overwrites_a_read(access->writes ? access : *other, loop))
        return false;
  return true;
}

static unsigned most_levels(const struct instrumenting *self, const struct access *access,
                            bool is_private) {
  unsigned levels = 0;
  if (access->length)
    return 0;
  for (sp_loop *loop = sp_loop_of(block_of(access->instruction));
       loop && (!is_private || may_lift_private(self, access, loop)); loop = sp_loop_parent(loop))
    levels++;
  return levels;
}

static void record(struct instrumenting *self, const struct access *access, Value instruction) {
  const struct loop_plan *plan = self->variant->plan;
  const bool shadowed = treatment_of(self, access) == TREAT_SHADOW;
  const bool is_private = shadowed || (self->inspecting && is_private_access(access));
  if (shadowed ? !access->object->is_private && !access->needs_trace &&
                     (!access->writes || access->is_covered)
               : !is_private &&
                     ((access->is_covered && treatment_of(self, access) == TREAT_RECORD) ||
                      (kind_of(self, access) == SPECPAR_READ && is_then_written(self, access))))
    return;
  Value owner =
      is_private ? private_owner(self->variant, shadowed ? plan->shadow_roots : plan->private_roots,
                                 pointer_of(access))
                 : NULL;
  struct range range = {operand(instruction, access->position),
                        instruction,
                        .fixed = owner,
                        .most_levels = most_levels(self, access, is_private),
                        .in_chunk_loop = !access->in_helper,
                        .afterwards = is_private && access->writes};
  widen_to_range(&range);
  /* A work array is soon complete, and a test of that is cheaper than any hook. */
  const bool inlines = !is_private || (shadowed && !access->object->is_private &&
                                       access->size <= alignment_of(access));
  if (inlines && !range.axis_count && !access->length && access->size <= SPECPAR_MAX_INLINE_SIZE) {
    place_hook(self, access, range.address, range.position);
    return;
  }
  Value worker = worker_at(self->variant, instruction);
  before(range.position);
  Value arguments[10] = {worker, enumerator(kind_of(self, access)), range.address,
                         size_value(self->variant, access), [8] = owner};
  for (unsigned a = 0; a < MOST_AXES; a++) {
    arguments[4 + 2 * a] = a < range.axis_count ? range.strides[a] : word(0);
    arguments[5 + 2 * a] = a < range.axis_count ? range.lasts[a] : word(0);
  }
  if (!is_private || shadowed) {
    call_hook(ir.builder, shadowed ? "hook_shadow_range" : "__specpar_range", arguments,
              8 + shadowed);
    return;
  }
  /* If all iterations use the work arrays alike, the chunk's first stands for the rest. */
  arguments[9] =
      plan->work_arrays_are_uniform && !plan->is_uniform
          ? LLVMBuildICmp(ir.builder, LLVMIntEQ, copy_of(self->variant, plan->kernel.counter),
                          LLVMGetParam(self->variant->function, 3), "")
          : flag(true);
  call_hook(ir.builder, "hook_private_range", arguments, 10);
}

static uint64_t widest_access(const struct object *object) {
  uint64_t widest = 0;
  EACH(access, object->accesses)
    widest = MAX(widest, (*access)->size);
  return widest;
}

/* Hoisted loads are watched one by one, since the fields between them may well be written. */
static void watch(struct instrumenting *self, const struct access *access, Value instruction) {
  const struct variant *variant = self->variant;
  const bool deferred = treatment_of(self, access) == TREAT_EXCLUDE;
  const void *key = access->is_steady || deferred ? (const void *)access : access->object;
  Value span = map_get(self->spans, key);
  if (!span) {
    span = new_local(variant, LLVMArrayType2(ir.i64, 2));
    map_put(&self->spans, key, span);
    call_hook(before(terminator(variant->setup)), "hook_span_begin", VALUES(span));
    Value size = word(key == access ? access->size : widest_access(access->object));
    EACH_BLOCK(block, variant->function)
      if (opcode(terminator(block)) == LLVMRet)
        call_hook(before(terminator(block)), "hook_span_end",
                  VALUES(variant->worker, span, size, flag(deferred)));
  }
  call_hook(before(instruction), "hook_span_widen",
            VALUES(span, operand(instruction, access->position)));
}

static void call_move(Value worker, Value to, bool to_buffer, Value from, bool from_buffer,
                      Value size) {
  call_hook(ir.builder, "__specpar_move",
            VALUES(worker, to, flag(to_buffer), from, flag(from_buffer), size));
}

static void buffer(struct instrumenting *self, const struct access *access, Value instruction) {
  Value pointer = operand(instruction, access->position), size = word(access->size);
  Value worker = worker_at(self->variant, instruction);
  Value after = LLVMGetNextInstruction(instruction), substitute = NULL;
  if (access->size <= SPECPAR_MAX_INLINE_SIZE) {
    substitute = place_hook(self, access, pointer, instruction);
    if (access->writes && access->size > alignment_of(access))
      call_hook(before(after), "hook_stored", VALUES(worker, pointer, size, substitute));
  } else {
    Value start = LLVMGetFirstInstruction(LLVMGetEntryBasicBlock(function_of(instruction)));
    substitute = LLVMBuildAlloca(
        before(start), LLVMTypeOf(access->writes ? operand(instruction, 0) : instruction), "");
    before(access->writes ? after : instruction);
    call_move(worker, access->writes ? pointer : substitute, access->writes,
              access->writes ? substitute : pointer, !access->writes, size);
  }
  LLVMSetOperand(instruction, access->position, substitute);
  LLVMSetAlignment(instruction, MIN(LLVMGetAlignment(instruction), 8));
}

/* A block copy has two accesses, so it is replaced once both have been seen. */
static void buffer_block(struct instrumenting *self, Value original, Map buffered_reads,
                         bool to_buffer) {
  Value instruction = copy_of(self->variant, original);
  Value worker = worker_at(self->variant, instruction);
  Value size = to_word(before(instruction), operand(instruction, 2), false);
  if (LLVMIsAMemSetInst(instruction))
    call_hook(ir.builder, "__specpar_fill",
              VALUES(worker, operand(instruction, 0), operand(instruction, 1), size));
  else
    call_move(worker, operand(instruction, 0), to_buffer, operand(instruction, 1),
              map_get(buffered_reads, original), size);
  variant_erase(self->variant, original);
}

static bool may_be_steered(const struct loop_plan *plan, const struct access *access) {
  return plan->all_stale || map_get(plan->stale, pointer_of(access)) ||
         map_get(plan->stale, block_of(access->instruction)) ||
         (access->length && map_get(plan->stale, access->length));
}

/* An affine address cannot leave its footprint, whatever the chunk has read. */
static void confine_to_shadow(struct instrumenting *self, const struct access *access,
                              Value instruction) {
  struct variant *variant = self->variant;
  Value owner = private_owner(variant, variant->plan->shadow_roots, pointer_of(access));
  Builder builder = before(instruction);
  call_hook(builder, "hook_confine_to_shadow",
            VALUES(variant->worker, operand(instruction, access->position),
                   size_value(self->variant, access), owner));
}

void instrument(struct variant *variant, bool inspecting) {
  struct instrumenting self = {variant, inspecting, .placed = NULL};
  const struct loop_plan *plan = variant->plan;
  Map buffered_reads = NULL, unwanted = NULL;
  Value *to_erase = NULL;
  const struct access **buffered_blocks = NULL;
  EACH(function, variant->functions)
    sp_forget(*function);
  EACH(entry, plan->memory.accesses) {
    const struct access *access = *entry;
    const enum treatment treatment = treatment_of(&self, access);
    const bool performed =
        !inspecting || access->is_steady || map_get(plan->slice, access->instruction);
    if (inspecting && access->in_helper)
      continue;
    const bool is_block = LLVMIsAMemIntrinsic(access->instruction);
    Value instruction = copy_of(variant, access->instruction);
    if (!access->object && performed && (inspecting || may_be_steered(plan, access)))
      confine_to_local(variant, access);
    if (treatment == TREAT_SHADOW && !access->has_footprint)
      confine_to_shadow(&self, access, instruction);
    if (access->object &&
        (treatment == TREAT_RECORD || treatment == TREAT_SLICE || treatment == TREAT_SHADOW))
      record(&self, access, instruction);
    else if (treatment == TREAT_WATCH || treatment == TREAT_EXCLUDE)
      watch(&self, access, instruction);
    else if (treatment == TREAT_BUFFER && !is_block)
      buffer(&self, access, instruction);
    else if (treatment == TREAT_BUFFER && !access->writes)
      set_add(&buffered_reads, access->instruction);
    if (is_block && access->writes &&
        (treatment == TREAT_BUFFER || map_get(buffered_reads, access->instruction)))
      arrput(buffered_blocks, access);
    if (!performed && treatment != TREAT_PLAIN && set_add(&unwanted, instruction))
      arrput(to_erase, instruction);
  }
  if (!inspecting)
    use_private_copies(variant, true);
  EACH(block, buffered_blocks)
    buffer_block(&self, (*block)->instruction, buffered_reads, (*block)->traced == TREAT_BUFFER);
  EACH(instruction, to_erase)
    erase(*instruction);
}
