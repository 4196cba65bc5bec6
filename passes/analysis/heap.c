/* A heap block whose address never leaves its iteration is as private as a local variable. It comes
 * from the worker's scratch space instead of malloc, and its accesses need no tracing. */
#include "analysis/pointer.h"
#include "kernel/effects.h"
#include "support/hooks.h"

static void set_callee(Value call, const char *name) {
  LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, hook_function(name));
}

void localise_heap_blocks(Value function) {
  EACH_IN_FUNCTION(allocation, function) {
    if (!calls(allocation, "__specpar_allocate"))
      continue;
    set_callee(allocation, "__specpar_scratch");
    if (find_escape(allocation))
      set_callee(allocation, "__specpar_allocate");
  }
  EACH_IN_FUNCTION(release, function)
    if (calls(release, "__specpar_release") && local_of(operand(release, 0)))
      set_callee(release, "__specpar_unscratch");
}
