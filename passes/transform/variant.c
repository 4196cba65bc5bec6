/* Copies the kernel and connects it to the context, the chunk's state and the worker. */
#include "transform/variant.h"

#include "kernel/effects.h"
#include "support/hooks.h"

Value site_function(const struct loop_plan *plan, const char *role, Type result, Type *parameters,
                    unsigned count) {
  const struct host *host = plan->kernel.host;
  const char *name = format("%s.specpar.%u%s", name_of(host->function),
                            host->location ? LLVMDILocationGetLine(host->location) : 0, role);
  return new_function(name, LLVMFunctionType(result, parameters, count, false),
                      plan->kernel.function);
}

void finish_function(const struct loop_plan *plan, Value function) {
  const struct host *host = plan->kernel.host;
  inline_hooks(function);
  sp_adopt_debug_info(function, host->function, host->location);
}

/* The carried value at iteration `first`. The builder is at the end of the entry block. */
static Value start_value(const struct variant *variant, size_t index, Value first) {
  const struct carried *carried = &variant->plan->carried.all[index];
  Type type = LLVMTypeOf(carried->phi);
  Value initial = copy_of(variant, incoming_from(carried->phi, variant->plan->kernel.entry));
  if (carried->kind == CARRIED_REDUCTION)
    return reduction_identity(carried->operation, type);
  if (carried->kind == CARRIED_RECURRENCE)
    return load_field(ir.builder, type, variant->state, variant->layout->state[index]);
  if (carried->kind != CARRIED_INDUCTION)
    return LLVMGetPoison(type);
  return step_by(ir.builder, initial, copy_of(variant, carried->step), first);
}

static void start_at(struct variant *variant, Value first, Value last) {
  const struct kernel *kernel = &variant->plan->kernel;
  Block entry = map_get(variant->map, kernel->entry);
  before(terminator(entry));
  set_incoming(copy_of(variant, kernel->counter), entry, first);
  LLVMSetOperand(copy_of(variant, kernel->test), 1, last);
  for (size_t c = 0; c < arrlenu(kernel->phis); c++) {
    const struct carried *carried = &variant->plan->carried.all[c];
    set_incoming(copy_of(variant, carried->phi), entry, start_value(variant, c, first));
    /* A partial result may overflow where the running total would not. */
    if (carried->kind == CARRIED_REDUCTION && carried->operation.opcode != LLVMFAdd)
      EACH(link, carried->chain)
        sp_drop_promises(copy_of(variant, *link));
  }
}

static void return_status(Block block, enum specpar_status status) {
  EACH_INSTRUCTION(instruction, block)
    erase(instruction);
  LLVMBuildRet(at_end(block), enumerator(status));
}

static void add_returns(struct variant *variant) {
  const struct kernel *kernel = &variant->plan->kernel;
  return_status(map_get(variant->map, kernel->exit), SPECPAR_OK);
  EACH_BLOCK(block, kernel->function) {
    if (!is_leave(block))
      continue;
    Block copy = map_get(variant->map, block);
    return_status(copy, SPECPAR_LEFT);
    store_field(before(terminator(copy)), copy_of(variant, kernel->counter), variant->worker,
                offsetof(struct specpar_worker, stopped));
  }
}

static void begin_setup(struct variant *variant, const struct loop_plan *plan,
                        const struct layout *layout, Value function) {
  const struct kernel *kernel = &plan->kernel;
  *variant = (struct variant){plan, layout, function, LLVMGetParam(function, 0),
                              .setup = new_block(function, "setup")};
  arrput(variant->functions, function);
  for (unsigned p = 0; p < arrlen(kernel->origins); p++) {
    Value parameter = LLVMGetParam(kernel->function, p);
    if (slot_of(layout, parameter))
      map_put(&variant->map, parameter,
              load_field(at_end(variant->setup), LLVMTypeOf(parameter), variant->context,
                         slot_of(layout, parameter)));
  }
}

Block variant_begin_entry(struct variant *variant, const struct loop_plan *plan,
                          const struct layout *layout, Value function) {
  Block *blocks = NULL;
  begin_setup(variant, plan, layout, function);
  arrput(blocks, plan->kernel.entry);
  copy_blocks(blocks, function, &variant->map);
  Block entry = map_get(variant->map, plan->kernel.entry);
  LLVMBuildBr(at_end(variant->setup), entry);
  erase(terminator(entry));
  return entry;
}

static void place_locals(struct variant *variant) {
  Builder builder = at_end(variant->setup);
  EACH_INSTRUCTION(local, variant->plan->kernel.entry) {
    uintptr_t far = (uintptr_t)map_get(variant->layout->far_locals, local);
    if (far) {
      Value locals =
          load_field(builder, ir.pointer, variant->worker, offsetof(struct specpar_worker, locals));
      map_put(&variant->map, local, byte_offset(builder, locals, far - 1));
    } else if (opcode(local) == LLVMAlloca) {
      map_put(&variant->map, local, LLVMInstructionClone(local));
      LLVMInsertIntoBuilder(builder, copy_of(variant, local));
    }
  }
}

/* A helper's copy takes the worker as its last parameter. */
static void copy_helpers(struct variant *variant) {
  const struct kernel *kernel = &variant->plan->kernel;
  EACH(helper, kernel->helpers) {
    const char *name =
        format("%s.specpar", name_of(kernel->helper_origins[helper - kernel->helpers]));
    Type *types = NULL;
    for (unsigned p = 0; p <= LLVMCountParams(*helper); p++)
      arrput(types,
             p < LLVMCountParams(*helper) ? LLVMTypeOf(LLVMGetParam(*helper, p)) : ir.pointer);
    Type result = LLVMGetReturnType(LLVMGlobalGetValueType(*helper));
    Value copy = new_function(name, LLVMFunctionType(result, types, arrlen(types), false), *helper);
    map_put(&variant->map, *helper, copy);
    arrput(variant->functions, copy);
    for (unsigned p = 0; p < LLVMCountParams(*helper); p++)
      map_put(&variant->map, LLVMGetParam(*helper, p), LLVMGetParam(copy, p));
  }
  EACH(helper, kernel->helpers) {
    copy_blocks(reverse_post_order(*helper), copy_of(variant, *helper), &variant->map);
    /* A helper cannot say which iteration it is in, so leaving gives up the chunk. */
    EACH_IN_FUNCTION(instruction, copy_of(variant, *helper))
      if (calls(instruction, "specpar.leave"))
        erase(instruction);
  }
}

static void pass_worker(struct variant *variant, Value original) {
  Value copy = copy_of(variant, original), *arguments = NULL;
  for (unsigned a = 0; a < LLVMGetNumArgOperands(copy); a++)
    arrput(arguments, operand(copy, a));
  arrput(arguments, worker_at(variant, copy));
  Value wider = call(before(copy), LLVMGetCalledValue(copy), arguments, arrlenu(arguments));
  replace(copy, wider);
  map_put(&variant->map, original, wider);
}

void variant_begin(struct variant *variant, const struct loop_plan *plan,
                   const struct layout *layout, const char *role) {
  const struct kernel *kernel = &plan->kernel;
  Type parameters[] = {ir.pointer, ir.pointer, ir.pointer, ir.i64, ir.i64};
  Value function = site_function(plan, role, ir.i32, parameters, 5);
  begin_setup(variant, plan, layout, function);
  variant->state = LLVMGetParam(function, 1);
  variant->worker = LLVMGetParam(function, 2);
  place_locals(variant);
  copy_helpers(variant);
  copy_blocks(reverse_post_order(kernel->function), function, &variant->map);
  LLVMBuildBr(at_end(variant->setup), map_get(variant->map, kernel->entry));
  EACH(helper, kernel->helpers)
    EACH_USER(call, *helper)
      if (map_get(variant->map, call))
        pass_worker(variant, call);
  start_at(variant, LLVMGetParam(function, 3), LLVMGetParam(function, 4));
  add_returns(variant);
}

void variant_erase(struct variant *variant, Value instruction) {
  erase(copy_of(variant, instruction));
  map_put(&variant->map, instruction, LLVMGetPoison(ir.i1));
}

Value worker_at(const struct variant *variant, Value instruction) {
  Value function = function_of(instruction);
  return function == variant->function ? variant->worker : LLVMGetLastParam(function);
}

Value size_value(const struct variant *variant, const struct access *access) {
  return access->length
             ? to_word(ir.builder, operand(copy_of(variant, access->instruction), 2), false)
             : word(access->size);
}

Value new_local(const struct variant *variant, Type type) {
  return LLVMBuildAlloca(before(LLVMGetFirstInstruction(variant->setup)), type, "");
}

void variant_store_state(const struct variant *variant, Value state, bool only_recurrences) {
  const struct kernel *kernel = &variant->plan->kernel;
  for (size_t index = 0; index < arrlenu(variant->layout->state); index++)
    if (only_recurrences ? variant->layout->state[index] < variant->layout->recurrence_size
                         : !is_deferred(&variant->plan->deferral, next_value(kernel, index)))
      store_field(ir.builder, copy_of(variant, next_value(kernel, index)), state,
                  variant->layout->state[index]);
}

void variant_hand_on(struct variant *variant, bool only_recurrences) {
  before(terminator(map_get(variant->map, variant->plan->kernel.exit)));
  variant_store_state(variant, variant->state, only_recurrences);
}

void variant_restrict(struct variant *variant, Map slice, bool inspecting) {
  const struct loop_plan *plan = variant->plan;
  const struct kernel *kernel = &plan->kernel;
  Map kept = NULL;
  slice_value(&plan->flow, &kept, kernel->test);
  set_add(&kept, kernel->next);
  EACH(access, plan->memory.accesses)
    if (inspecting && (*access)->inspected != TREAT_PLAIN)
      set_add(&kept, (*access)->instruction);
  EACH(block, plan->flow.blocks) {
    EACH_INSTRUCTION(instruction, *block) {
      if (!map_get(slice, instruction) && !map_get(kept, instruction) &&
          !LLVMIsATerminatorInst(instruction))
        variant_erase(variant, instruction);
    }
  }
  /* A branch that decides nothing in the slice goes straight to where its paths join. */
  EACH(block, plan->flow.blocks)
    if (*block != kernel->latch && !map_get(slice, terminator(*block)) &&
        LLVMGetNumSuccessors(terminator(*block)) > 1)
      jump_to(map_get(variant->map, *block),
              map_get(variant->map, map_get(plan->flow.joins, *block)));
  sp_remove_unreachable_blocks(variant->function);
  while (arrlen(variant->functions) > 1) { /* No slice calls a helper. */
    LLVMReplaceAllUsesWith(arrlast(variant->functions), LLVMGetPoison(ir.pointer));
    delete_function(arrpop(variant->functions));
  }
}

void variant_seal(struct variant *variant) {
  EACH_INSTRUCTION(instruction, variant->plan->kernel.entry) {
    if (opcode(instruction) != LLVMLoad && !calls(instruction, "llvm.threadlocal.address"))
      continue;
    replace(copy_of(variant, instruction),
            load_field(before(terminator(variant->setup)), LLVMTypeOf(instruction),
                       variant->context, slot_of(variant->layout, instruction)));
  }
  EACH_IN_FUNCTION(instruction, variant->function)
    if (calls(instruction, "specpar.assume") || calls(instruction, "specpar.next") ||
        (calls(instruction, "llvm.lifetime.") && !LLVMIsAAllocaInst(operand(instruction, 0))))
      erase(instruction);
}
