/* The two halves of a deferral: the entries that a body writes, and the function that replays them.
 * An entry is a segment's inputs, after its number if the site has more than one segment. */
#include "support/hooks.h"
#include "transform/outline.h"
#include "transform/variant.h"

static bool is_tagged(const struct deferral *deferral) { return arrlen(deferral->segments) > 1; }

/* The offset of input number `index`; past the last, the size of the entry. */
static uint64_t input_offset(const struct deferral *deferral, const struct segment *segment,
                             ptrdiff_t index) {
  uint64_t offset = is_tagged(deferral) || !segment->inputs ? sizeof(uint64_t) : 0;
  for (ptrdiff_t i = 0; i < index; i++)
    offset += roundup(size_of(LLVMTypeOf(segment->inputs[i])), 8);
  return offset;
}

static uint64_t entry_size(const struct deferral *deferral, const struct segment *segment) {
  return input_offset(deferral, segment, arrlen(segment->inputs));
}

static Value logging_position(struct variant *variant, const struct segment *segment) {
  Block block = map_get(variant->map, segment->block);
  if (!segment->phi)
    return terminator(block);
  if (!map_get(variant->edges, block))
    map_put(&variant->edges, block, NEW(Map));
  Map *known = map_get(variant->edges, block);
  Block target = map_get(variant->map, block_of(segment->phi));
  if (!map_get(*known, target))
    map_put(known, target, split_edge(block, target));
  return terminator(map_get(*known, target));
}

/* The log's stores and its slow path touch nothing of the program's. */
static void keep_apart(Value instruction, LLVMMetadataRef program) {
  sp_append_metadata(instruction, "noalias", &program, 1);
}

static void write_entry(struct variant *variant, const struct deferral *deferral,
                        const struct segment *segment, Value cursor, LLVMMetadataRef program) {
  Value position = logging_position(variant, segment);
  Value worker = worker_at(variant, position);
  Builder builder = before(position);
  Value log = cursor ? cursor : byte_offset(builder, worker, offsetof(struct specpar_worker, log));
  Value entry =
      call_hook(builder, "hook_log", VALUES(worker, log, word(entry_size(deferral, segment))));
  keep_apart(entry, program);
  if (is_tagged(deferral))
    keep_apart(store_field(builder, word(segment - deferral->segments), entry, 0), program);
  EACH(input, segment->inputs)
    keep_apart(store_field(builder, copy_of(variant, *input), entry,
                           input_offset(deferral, segment, input - segment->inputs)),
               program);
}

/* Unless others share it, the log's cursor is a local of the body, and so stays in registers. */
static Value borrow_cursor(const struct variant *variant) {
  Value cursor = new_local(variant, LLVMArrayType2(ir.pointer, 2));
  call_hook(before(terminator(variant->setup)), "hook_log_begin", VALUES(cursor));
  Block exit = map_get(variant->map, variant->plan->kernel.exit);
  call_hook(before(terminator(exit)), "hook_log_end", VALUES(variant->worker, cursor));
  return cursor;
}

void log_deferred(struct variant *variant, const struct deferral *deferral, bool for_journal) {
  if (!deferral->segments)
    return;
  LLVMMetadataRef program = sp_new_alias_scope(ir.context, sp_new_alias_domain(ir.context));
  Value cursor = for_journal || variant->plan->kernel.helpers ? NULL : borrow_cursor(variant);
  EACH_IN_FUNCTION(instruction, variant->function)
    if ((opcode(instruction) == LLVMLoad || opcode(instruction) == LLVMStore) &&
        instruction_block != variant->setup)
      sp_append_metadata(instruction, "alias.scope", &program, 1);
  EACH(segment, deferral->segments)
    write_entry(variant, deferral, segment, cursor, program);
  EACH(member, deferral->list)
    variant_erase(variant, *member);
}

struct replay {
  struct variant variant; /* of the entry block alone */
  const struct deferral *deferral;
  Map cells; /* each variable's alloca */
};

static Value cell_of(const struct replay *replay, Value value) {
  return map_get(replay->cells, map_get(replay->deferral->variable_of, value));
}

static Value replayed(const struct replay *replay, Map local, Value value) {
  if (map_get(local, value) || !is_deferred(replay->deferral, value))
    return mapped(local, value) == value ? copy_of(&replay->variant, value) : mapped(local, value);
  return load_field(ir.builder, LLVMTypeOf(value), cell_of(replay, value), 0);
}

/* Variables are read as they were when the segment began, and assigned when it ends. */
static void replay_segment(const struct replay *replay, const struct segment *segment,
                           Value entry) {
  Map local = NULL;
  EACH(input, segment->inputs)
    map_put(&local, *input,
            load_field(ir.builder, LLVMTypeOf(*input), entry,
                       input_offset(replay->deferral, segment, input - segment->inputs)));
  if (segment->phi)
    store_field(ir.builder, replayed(replay, local, incoming_from(segment->phi, segment->block)),
                cell_of(replay, segment->phi), 0);
  EACH(instruction, segment->instructions) {
    Value copy = LLVMInstructionClone(*instruction);
    EACH_OPERAND(index, copy)
      LLVMSetOperand(copy, index, replayed(replay, local, operand(copy, index)));
    LLVMSetMetadata(copy, metadata_kind("noalias"), NULL); /* It held within one iteration. */
    LLVMInsertIntoBuilder(ir.builder, copy);
    map_put(&local, *instruction, copy);
  }
  EACH(instruction, segment->instructions)
    if (cell_of(replay, *instruction))
      store_field(ir.builder, mapped(local, *instruction), cell_of(replay, *instruction), 0);
}

/* Between calls a variable rests in the state, or in a slot of its own if it is not carried. */
static void move_variables(struct replay *replay, struct layout *layout, Value start, Value end) {
  const struct kernel *kernel = &replay->variant.plan->kernel;
  Value context = replay->variant.context;
  EACH(variable, replay->deferral->variables) {
    Type type = LLVMTypeOf(*variable);
    Value cell = new_local(&replay->variant, type);
    uint64_t home = 0;
    map_put(&replay->cells, *variable, cell);
    Value last = load_field(before(end), type, cell, 0);
    for (size_t index = 0; index < arrlenu(layout->state); index++) {
      if (map_get(replay->deferral->variable_of, next_value(kernel, index)) != *variable)
        continue;
      home = home ? home : STATE_START + layout->state[index];
      store_field(before(end), last, context, STATE_START + layout->state[index]);
    }
    if (!home) {
      home = layout_reserve(layout, type);
      store_field(before(end), last, context, home);
    }
    store_field(before(start), load_field(before(start), type, context, home), cell, 0);
  }
}

Value build_replay(const struct loop_plan *plan, struct layout *layout,
                   const struct deferral *deferral) {
  struct replay replay = {.deferral = deferral};
  Value function =
      site_function(plan, ".replay", ir.none, (Type[]){ir.pointer, ir.pointer, ir.pointer}, 3);
  Block start = variant_begin_entry(&replay.variant, plan, layout, function);
  Block loop = new_block(function, "loop"), next = new_block(function, "entry");
  Block done = new_block(function, "done"), nowhere = new_block(function, "nowhere");
  LLVMBuildUnreachable(at_end(nowhere));
  Value jump = LLVMBuildBr(at_end(start), loop);
  move_variables(&replay, layout, jump, LLVMBuildRetVoid(at_end(done)));

  Builder builder = at_end(loop);
  Value entry = LLVMBuildPhi(builder, ir.pointer, "");
  add_incoming(entry, LLVMGetParam(function, 1), start);
  LLVMBuildCondBr(builder, LLVMBuildICmp(builder, LLVMIntULT, entry, LLVMGetParam(function, 2), ""),
                  next, done);
  Value tag = is_tagged(deferral) ? load_field(at_end(next), ir.i64, entry, 0) : word(0);
  Value choice = LLVMBuildSwitch(at_end(next), tag, nowhere, arrlen(deferral->segments));
  EACH(segment, deferral->segments) {
    Block block = new_block(function, "segment");
    LLVMAddCase(choice, word(segment - deferral->segments), block);
    at_end(block);
    replay_segment(&replay, segment, entry);
    add_incoming(entry, byte_offset(builder, entry, entry_size(deferral, segment)), block);
    LLVMBuildBr(builder, loop);
  }
  variant_seal(&replay.variant);
  finish_function(plan, function);
  sp_simplify_function(function);
  return function;
}
