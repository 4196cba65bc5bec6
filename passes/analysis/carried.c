/* Sorts the carried values into inductions, reductions and recurrences. */
#include "analysis/carried.h"

#include "analysis/cost.h"
#include "analysis/pointer.h"
#include "kernel/effects.h"

/* A slice that must run through every iteration is serial, so it may be only this share. */
enum { LEAST_WORK_PER_SLICE = 5 };

static bool match_induction(const struct kernel *kernel, struct carried *carried) {
  Scev scev = sp_scev(kernel->function, carried->phi);
  Value end = terminator(kernel->entry);
  if (!scev || sp_scev_kind(scev) != SCEV_RECURRENCE || sp_scev_loop(scev) != kernel->loop ||
      sp_scev_operand_count(scev) != 2 || !sp_scev_can_expand(sp_scev_operand(scev, 1), end))
    return false;
  carried->step = sp_scev_expand(sp_scev_operand(scev, 1), end);
  return true;
}

/* How many iterations it takes for the phi to forget its start; 0 if it never does. */
static uint64_t memory_of(const struct flow *flow, const struct carried_values *values,
                          size_t index, Map *path) {
  const struct kernel *kernel = flow->kernel;
  Map slice = NULL;
  uint64_t longest = 0;
  slice_value(flow, &slice, next_value(kernel, index));
  if (map_get(slice, kernel->phis[index]))
    return 0;
  if (map_get(*path, kernel->phis[index]))
    return (uintptr_t)map_get(*path, kernel->phis[index]);
  for (size_t other = 0; other < arrlenu(kernel->phis); other++) {
    if (values->all[other].kind != CARRIED_RECURRENCE || !map_get(slice, kernel->phis[other]))
      continue;
    uint64_t memory = memory_of(flow, values, other, path);
    if (!memory)
      return 0;
    longest = MAX(longest, memory);
  }
  map_put(path, kernel->phis[index], (void *)(uintptr_t)(longest + 1));
  return longest + 1;
}

/* Buffers that trade places in each iteration mark a time-step loop. */
static bool is_swapped(const struct kernel *kernel, size_t index) {
  Value next = next_value(kernel, index);
  return is_pointer(next) && opcode(next) == LLVMPHI && block_of(next) == kernel->header;
}

bool reject_carried(const struct flow *flow, size_t index, struct refusal *refusal) {
  Value next = next_value(flow->kernel, index);
  Map seen = NULL;
  while (opcode(next) == LLVMPHI && set_add(&seen, next)) {
    Value last = operand(next, LLVMGetNumOperands(next) - 1);
    next = last == flow->kernel->phis[index] ? operand(next, 0) : last;
  }
  bool adds = opcode(next) == LLVMFAdd || opcode(next) == LLVMFSub || calls(next, "llvm.fmuladd");
  return reject(refusal, adds ? REASON_FLOAT_REDUCTION : REASON_CARRIED_VALUE, next);
}

static bool can_run_ahead(const struct flow *flow, Map slice, bool *may_fault) {
  EACH(block, flow->blocks) {
    EACH_INSTRUCTION(instruction, *block) {
      if (!map_get(slice, instruction))
        continue;
      if (written_operand(instruction) >= 0 || is_helper(callee_of(instruction)) ||
          needs_speculation(instruction) ||
          (opcode(instruction) == LLVMLoad && local_of(operand(instruction, 0))))
        return false;
      *may_fault |= opcode(instruction) == LLVMLoad;
    }
  }
  return true;
}

/* Until it has forgotten, a slice sees wrong values, on which an inner loop might never end. */
static uint64_t usable_memory(const struct flow *flow, const struct carried_values *values,
                              size_t index, Map slice) {
  Map memories = NULL;
  uint64_t memory = memory_of(flow, values, index, &memories);
  EACH(block, flow->blocks)
    if (memory > 1 && map_get(slice, *block) && sp_loop_of(*block) != flow->kernel->loop)
      return 0;
  return memory;
}

bool can_compute_ahead(const struct flow *flow, const struct carried_values *values, size_t index) {
  Map slice = NULL;
  bool may_fault = false;
  slice_value(flow, &slice, flow->kernel->phis[index]);
  return can_run_ahead(flow, slice, &may_fault) &&
         (usable_memory(flow, values, index, slice) ||
          (!is_swapped(flow->kernel, index) && is_small_share(flow, slice, LEAST_WORK_PER_SLICE)));
}

void slice_recurrences(const struct flow *flow, struct carried_values *values) {
  bool forgets = true;
  for (size_t c = 0; c < arrlenu(values->all); c++) {
    if (values->all[c].kind != CARRIED_RECURRENCE)
      continue;
    values->has_recurrence = true;
    slice_value(flow, &values->ahead, flow->kernel->phis[c]);
  }
  can_run_ahead(flow, values->ahead, &values->ahead_may_fault);
  for (size_t c = 0; c < arrlenu(values->all); c++)
    if (values->all[c].kind == CARRIED_RECURRENCE) {
      uint64_t memory = usable_memory(flow, values, c, values->ahead);
      values->memory = MAX(values->memory, memory);
      forgets = forgets && memory;
    }
  if (!forgets)
    values->memory = 0;
}

void classify_carried(const struct flow *flow, struct carried_values *values) {
  const struct kernel *kernel = flow->kernel;
  for (size_t c = 0; c < arrlenu(kernel->phis); c++) {
    struct carried carried = {.phi = kernel->phis[c]};
    carried.kind = !LLVMGetFirstUse(carried.phi)          ? CARRIED_UNREAD
                   : match_induction(kernel, &carried)    ? CARRIED_INDUCTION
                   : match_reduction(kernel, c, &carried) ? CARRIED_REDUCTION
                                                          : CARRIED_RECURRENCE;
    arrput(values->all, carried);
  }
}
