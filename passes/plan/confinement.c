/* A store that a stale value steers must stay inside the local that it is meant for. A function
 * knows where its own locals end. A helper is told that of the kernel's, and may store to any other
 * caller's only at fixed offsets that lie inside it. */
#include "plan/plan.h"

#include "analysis/pointer.h"

static bool is_at_fixed_offset(const struct access *access) {
  int64_t offset = 0;
  Value base = sp_strip_offset(ir.module, pointer_of(access), &offset);
  if (!LLVMIsAArgument(base) || access->length)
    return false;
  EACH_USER(call, LLVMGetParamParent(base)) {
    Value passed = operand(call, parameter_number(base));
    int64_t start = 0;
    Value local = sp_strip_offset(ir.module, passed, &start);
    if (passed != base && !(LLVMIsAAllocaInst(local) && start + offset >= 0 &&
                            start + offset + access->size <= alloca_size(local)))
      return false;
  }
  return true;
}

bool plan_confinement(struct loop_plan *plan, struct refusal *refusal) {
  EACH(entry, plan->memory.accesses) {
    const struct access *access = *entry;
    Value local = access->object || !access->writes ? NULL : local_of(pointer_of(access));
    if (access->object || !access->writes || is_among(local, plan->lent) ||
        (local &&
         (opcode(local) != LLVMAlloca || function_of(local) == function_of(access->instruction))) ||
        is_at_fixed_offset(access))
      continue;
    if (!local || function_of(local) != plan->kernel.function ||
        arrlen(plan->lent) == SPECPAR_MAX_LENT)
      return reject(refusal, REASON_LOCAL_ESCAPES, access->instruction);
    arrput(plan->lent, local);
  }
  return true;
}
