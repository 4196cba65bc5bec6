/* A stale index must not reach past a local into the rest of the stack. Even a read is confined,
 * as SROA may turn one that is out of bounds into poison. */
#include "analysis/pointer.h"
#include "support/hooks.h"
#include "transform/variant.h"

void lend_locals(const struct variant *variant) {
  EACH(local, variant->plan->lent)
    call_hook(
        before(terminator(variant->setup)), "hook_lend",
        VALUES(variant->worker, enumerator(local - variant->plan->lent), copy_of(variant, *local)));
}

static bool is_plainly_inside(const struct access *access, Value local) {
  int64_t offset = 0;
  return sp_strip_offset(ir.module, pointer_of(access), &offset) == local && !access->length &&
         offset >= 0 && offset + access->size <= alloca_size(local);
}

/* The address that is checked must be the one that is used, even if it is poison. */
static Value freeze_pointer(Value instruction, const struct access *access) {
  Value frozen = LLVMBuildFreeze(before(instruction), operand(instruction, access->position), "");
  LLVMSetOperand(instruction, access->position, frozen);
  return frozen;
}

void confine_to_local(const struct variant *variant, const struct access *access) {
  Value local = local_of(pointer_of(access)), instruction = copy_of(variant, access->instruction);
  if (!local)
    return;
  Value worker = worker_at(variant, instruction);
  Builder builder = before(instruction);
  if (opcode(local) == LLVMAlloca && function_of(local) == function_of(access->instruction)) {
    if (!is_plainly_inside(access, local))
      call_hook(builder, "hook_confine",
                VALUES(freeze_pointer(instruction, access), size_value(variant, access),
                       copy_of(variant, local), word(alloca_size(local))));
  } else if (access->writes && calls(local, "__specpar_scratch")) {
    call_hook(builder, "hook_confine_to_scratch",
              VALUES(worker, freeze_pointer(instruction, access), size_value(variant, access)));
  } else if (access->writes) {
    EACH(lent, variant->plan->lent)
      if (*lent == local)
        call_hook(builder, "hook_confine_to_lent",
                  VALUES(worker, freeze_pointer(instruction, access), size_value(variant, access),
                         enumerator(lent - variant->plan->lent), word(alloca_size(local))));
  }
}
