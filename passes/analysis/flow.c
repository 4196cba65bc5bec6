/* Control dependence (Ferrante, Ottenstein and Warren), and backward and forward slices. */
#include "analysis/flow.h"

#include "analysis/pointer.h"
#include "kernel/effects.h"

/* The successors within the iteration. */
static Block *onward(const struct flow *flow, Block block) {
  Block *targets = NULL;
  EACH_SUCCESSOR(index, block)
    if (block != flow->kernel->latch &&
        sp_loop_contains(flow->kernel->loop, successor(block, index)))
      arrput(targets, successor(block, index));
  return targets;
}

/* Numbers blocks from 1, in post-order of the reversed graph, so the latch comes last. */
static void number_backwards(const struct flow *flow, Block block, Map *seen, Block **order) {
  if (!set_add(seen, block))
    return;
  if (block != flow->kernel->header)
    EACH_USER(branch, LLVMBasicBlockAsValue(block))
      number_backwards(flow, block_of(branch), seen, order);
  arrput(*order, block);
  map_put(seen, block, (void *)(uintptr_t)arrlen(*order));
}

static Block common_join(const struct flow *flow, Map numbers, Block a, Block b) {
  while (a != b) {
    if ((uintptr_t)map_get(numbers, a) < (uintptr_t)map_get(numbers, b))
      a = map_get(flow->joins, a);
    else
      b = map_get(flow->joins, b);
  }
  return a;
}

/* Cooper, Harvey and Kennedy's iteration, on the reversed graph. */
static void find_joins(struct flow *flow) {
  Map numbers = NULL;
  Block *order = NULL;
  number_backwards(flow, flow->kernel->latch, &numbers, &order);
  map_put(&flow->joins, flow->kernel->latch, flow->kernel->latch);
  for (bool changed = true; changed;) {
    changed = false;
    for (ptrdiff_t b = arrlen(order) - 2; b >= 0; b--) {
      Block join = NULL, *targets = onward(flow, order[b]);
      EACH(target, targets)
        if (map_get(flow->joins, *target))
          join = join ? common_join(flow, numbers, join, *target) : *target;
      changed |= map_get(flow->joins, order[b]) != join;
      map_put(&flow->joins, order[b], join);
    }
  }
}

static void append(Map *lists, const void *key, void *item) {
  void **list = map_get(*lists, key);
  arrput(list, item);
  map_put(lists, key, list);
}

static Value *locals_written_by(Value instruction) {
  Value *locals = NULL;
  const bool any = is_helper(callee_of(instruction)) || calls(instruction, "__specpar_sort");
  EACH_OPERAND(index, instruction)
    if ((any || (int)index == written_operand(instruction)) &&
        is_pointer(operand(instruction, index)) && local_of(operand(instruction, index))) {
      Value *roots = roots_of(operand(instruction, index));
      EACH(root, roots)
        arrput(locals, *root);
    }
  return locals;
}

void flow_analyse(struct flow *flow, const struct kernel *kernel) {
  *flow = (struct flow){.kernel = kernel};
  Block *order = reverse_post_order(kernel->function);
  EACH(block, order)
    if (sp_loop_contains(kernel->loop, *block))
      arrput(flow->blocks, *block);
  EACH(block, flow->blocks)
    arrput(flow->all_blocks, *block);
  EACH(helper, kernel->helpers) {
    order = reverse_post_order(*helper);
    EACH(block, order)
      arrput(flow->all_blocks, *block);
  }
  find_joins(flow);
  EACH(block, flow->blocks) {
    Block *targets = onward(flow, *block), join = map_get(flow->joins, *block);
    EACH(target, targets)
      for (Block at = *target; at != join; at = map_get(flow->joins, at))
        append(&flow->controllers, at, *block);
    EACH_INSTRUCTION(instruction, *block) {
      Value *locals = locals_written_by(instruction);
      EACH(local, locals)
        append(&flow->local_writers, *local, instruction);
    }
  }
}

bool any_instruction(const struct flow *flow, bool (*test)(Value)) {
  EACH(block, flow->all_blocks)
    EACH_INSTRUCTION(instruction, *block)
      if (test(instruction))
        return true;
  return false;
}

bool is_unconditional(const struct flow *flow, Block block) {
  for (sp_loop *loop = sp_loop_of(block); loop; loop = sp_loop_parent(loop)) {
    if (!block || !sp_loop_latch(loop) || !sp_block_dominates(block, sp_loop_latch(loop)))
      return false;
    if (loop == flow->kernel->loop)
      break;
    block = sp_loop_preheader(loop);
  }
  return true;
}

/* The branch that ends the block, if it has a choice to make within the iteration. */
static Value choice_of(const struct flow *flow, Block block) {
  return arrlen(onward(flow, block)) > 1 ? terminator(block) : NULL;
}

/* Calls `visit` on each value and block that the instruction's result depends on directly. */
static bool any_source(const struct flow *flow, Value instruction, bool (*visit)(void *, void *),
                       void *argument) {
  EACH_OPERAND(index, instruction)
    if (LLVMIsAInstruction(operand(instruction, index)) &&
        visit(operand(instruction, index), argument))
      return true;
  sp_loop *loop = sp_loop_of(block_of(instruction));
  if (opcode(instruction) != LLVMPHI || sp_loop_header(loop) == block_of(instruction))
    return false;
  EACH_OPERAND(index, instruction) {
    Block from = LLVMGetIncomingBlock(instruction, index);
    Value choice = choice_of(flow, from);
    if (visit(from, argument) || (choice && visit(choice, argument)))
      return true;
  }
  return false;
}

static bool push(void *item, void *work) {
  arrput(*(Value **)work, item);
  return false;
}

/* A block is a value too, so one work list serves both. */
static void add_to_slice(const struct flow *flow, Map *slice, Value start) {
  Value *work = NULL;
  arrput(work, start);
  while (arrlen(work)) {
    Value value = arrpop(work);
    Block block = LLVMValueIsBasicBlock(value) ? LLVMValueAsBasicBlock(value)
                  : LLVMIsAInstruction(value)  ? block_of(value)
                                               : NULL;
    if (!block || !sp_loop_contains(flow->kernel->loop, block) || !set_add(slice, value))
      continue;
    if (LLVMValueIsBasicBlock(value)) {
      Block *controllers = controllers_of(flow, block);
      EACH(controller, controllers)
        arrput(work, terminator(*controller));
      continue;
    }
    arrput(work, LLVMBasicBlockAsValue(block));
    any_source(flow, value, push, (void *)&work);
    int read = read_operand(value);
    Value local = read < 0 ? NULL : local_of(operand(value, read));
    Value *writers = local ? map_get(flow->local_writers, local) : NULL;
    EACH(writer, writers)
      arrput(work, *writer);
  }
}

void slice_value(const struct flow *flow, Map *slice, Value value) {
  add_to_slice(flow, slice, value);
}

void slice_block(const struct flow *flow, Map *slice, Block block) {
  add_to_slice(flow, slice, LLVMBasicBlockAsValue(block));
}

void slice_exits(const struct flow *flow, Map *slice) {
  EACH(block, flow->blocks)
    EACH_SUCCESSOR(index, *block)
      if (is_leave(successor(*block, index)))
        add_to_slice(flow, slice, terminator(*block));
}

static bool is_in(void *item, void *set) { return map_get(*(Map *)set, item); }

static bool spread_through(const struct flow *flow, Map *affected, Block block) {
  bool changed = false;
  Block *controllers = controllers_of(flow, block);
  EACH(controller, controllers)
    if (map_get(*affected, terminator(*controller)) || map_get(*affected, *controller))
      changed |= set_add(affected, block);
  EACH_INSTRUCTION(instruction, block) {
    if (!map_get(*affected, instruction) && any_source(flow, instruction, is_in, (void *)affected))
      changed |= set_add(affected, instruction);
    Value *locals = map_get(*affected, instruction) || map_get(*affected, block)
                        ? locals_written_by(instruction)
                        : NULL;
    EACH(local, locals)
      changed |= set_add(affected, *local);
  }
  return changed;
}

void spread(const struct flow *flow, Map *affected) {
  for (bool changed = true; changed;) {
    changed = false;
    EACH(block, flow->blocks)
      changed |= spread_through(flow, affected, *block);
  }
}
