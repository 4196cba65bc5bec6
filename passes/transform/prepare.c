/* The two functions that work on the context: `prepare` before the loop, `merge` after a chunk. */
#include "transform/outline.h"
#include "transform/variant.h"

/* Each assumption is tested where it stands, since the loads after it may rely on it. */
static void test_assumptions(Value function, Block block) {
  Block refuse = new_block(function, "refuse");
  LLVMBuildRet(at_end(refuse), LLVMConstInt(ir.i8, false, false));
  EACH_INSTRUCTION(instruction, block) {
    if (opcode(instruction) == LLVMLoad)
      LLVMSetVolatile(instruction, false);
    if (!calls(instruction, "specpar.assume"))
      continue;
    Block tested = block_of(instruction), rest = sp_split_before(instruction);
    erase(terminator(tested));
    LLVMBuildCondBr(at_end(tested), operand(instruction, 0), rest, refuse);
    erase(instruction);
  }
}

Value build_prepare(const struct loop_plan *plan, const struct layout *layout) {
  const struct kernel *kernel = &plan->kernel;
  Value function = site_function(plan, ".prepare", ir.i8, &ir.pointer, 1);
  Value context = LLVMGetParam(function, 0);
  Block setup = new_block(function, "setup"), *blocks = NULL;
  Map map = NULL;
  for (unsigned p = 0; p < arrlen(kernel->origins); p++) {
    Value parameter = LLVMGetParam(kernel->function, p);
    uint64_t offset =
        p < kernel->carried_count ? STATE_START + layout->state[p] : slot_of(layout, parameter);
    if (offset)
      map_put(&map, parameter, load_field(at_end(setup), LLVMTypeOf(parameter), context, offset));
  }
  arrput(blocks, kernel->entry);
  copy_blocks(blocks, function, &map);
  Block entry = map_get(map, kernel->entry);
  LLVMBuildBr(at_end(setup), entry);
  erase(terminator(entry));

  Builder builder = at_end(entry);
  EACH(value, layout->derived)
    store_field(builder, mapped(map, *value), context, slot_of(layout, *value));
  EACH(cell, kernel->cells)
    store_field(builder, mapped(map, *cell), context,
                STATE_START + layout->state[kernel->carried_count + (cell - kernel->cells)]);
  store_field(builder, mapped(map, kernel->trips), context, offsetof(struct specpar_call, trips));
  store_field(builder, to_word(builder, mapped(map, kernel->finishes), false), context,
              offsetof(struct specpar_call, finishes));
  LLVMBuildRet(builder, LLVMConstInt(ir.i8, true, false));
  test_assumptions(function, entry);
  finish_function(plan, function);
  sp_run_passes(function, "adce");
  return function;
}

static Value combine(struct operation operation, Value earlier, Value later) {
  return operation.intrinsic ? call(ir.builder, intrinsic(operation.intrinsic, LLVMTypeOf(later)),
                                    VALUES(earlier, later))
                             : LLVMBuildBinOp(ir.builder, operation.opcode, earlier, later, "");
}

Value build_merge(const struct loop_plan *plan, const struct layout *layout) {
  Value function = site_function(plan, ".merge", ir.none, (Type[]){ir.pointer, ir.pointer}, 2);
  Builder builder = at_end(new_block(function, "entry"));
  Value total = byte_offset(builder, LLVMGetParam(function, 0), STATE_START);
  for (size_t index = 0; index < arrlenu(layout->state); index++) {
    if (is_deferred(&plan->deferral, next_value(&plan->kernel, index)))
      continue;
    Type type = LLVMTypeOf(next_value(&plan->kernel, index));
    Value value = load_field(builder, type, LLVMGetParam(function, 1), layout->state[index]);
    if (index < arrlenu(plan->carried.all) && plan->carried.all[index].kind == CARRIED_REDUCTION)
      value = combine(plan->carried.all[index].operation,
                      load_field(builder, type, total, layout->state[index]), value);
    store_field(builder, value, total, layout->state[index]);
  }
  LLVMBuildRetVoid(builder);
  return function;
}
