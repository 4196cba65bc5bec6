/* A heap block whose address never leaves its iteration is as private as a local variable. It comes
 * from the worker's scratch space instead of malloc, and its accesses need no tracing. */
#include "analysis/pointer.h"
#include "kernel/effects.h"
#include "support/hooks.h"

static void set_callee(Value call, const char *name) {
  LLVMSetOperand(call, LLVMGetNumOperands(call) - 1, hook_function(name));
}

/* A block that shares a pointer with one that escapes escapes too. */
void localise_heap_blocks(Value *functions) {
  Value *blocks = NULL;
  EACH(function, functions)
    EACH_IN_FUNCTION(call, *function)
      if (calls(call, "__specpar_allocate"))
        arrput(blocks, call);
  EACH(block, blocks)
    set_callee(*block, "__specpar_scratch");
  for (bool changed = true; changed;) {
    changed = false;
    EACH(block, blocks) {
      if (is_local(*block) && find_escape(*block)) {
        set_callee(*block, "__specpar_allocate");
        changed = true;
      }
    }
  }
  EACH(function, functions)
    EACH_IN_FUNCTION(release, *function)
      if (calls(release, "__specpar_release") && local_of(operand(release, 0)))
        set_callee(release, "__specpar_unscratch");
}
