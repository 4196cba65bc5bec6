/* Assigns offsets. Every slot starts at a multiple of 8 bytes. */
#include "transform/layout.h"

/* The caller's frame already holds the original of each local, and must have room for the copy. */
enum { MOST_STACK_BYTES = 16 << 10 };

static uint64_t take(uint64_t *size, Type type) {
  uint64_t offset = *size;
  *size += roundup(LLVMABISizeOfType(ir.layout, type), 8);
  return offset;
}

uint64_t layout_reserve(struct layout *layout, Type type) { return take(&layout->size, type); }

static uint64_t add_slot(struct layout *layout, Value value) {
  uint64_t offset = layout_reserve(layout, LLVMTypeOf(value));
  map_put(&layout->slots, value, (void *)(uintptr_t)offset);
  return offset;
}

uint64_t layout_derive(struct layout *layout, Value value) {
  if (slot_of(layout, value))
    return slot_of(layout, value);
  arrput(layout->derived, value);
  return add_slot(layout, value);
}

static void lay_out_state(struct layout *layout, const struct loop_plan *plan) {
  const struct kernel *kernel = &plan->kernel;
  const size_t count = arrlenu(kernel->phis) + arrlenu(kernel->results);
  arrsetlen(layout->state, count);
  for (int recurrences = 1; recurrences >= 0; recurrences--) {
    layout->recurrence_size = layout->state_size;
    for (size_t index = 0; index < count; index++)
      if (recurrences ==
          (index < arrlenu(kernel->phis) && plan->carried.all[index].kind == CARRIED_RECURRENCE))
        layout->state[index] = take(&layout->state_size, LLVMTypeOf(next_value(kernel, index)));
  }
}

void layout_begin(struct layout *layout, const struct loop_plan *plan) {
  const struct kernel *kernel = &plan->kernel;
  *layout = (struct layout){0};
  lay_out_state(layout, plan);
  layout->size = STATE_START + layout->state_size;
  /* The state moves on from window to window, so a carried value's start is kept apart. */
  for (unsigned p = 0; p < arrlen(kernel->origins); p++) {
    Value parameter = LLVMGetParam(kernel->function, p);
    if (p < kernel->carried_count)
      layout_derive(layout, parameter);
    else if (LLVMGetFirstUse(parameter))
      add_slot(layout, parameter);
  }
  uint64_t stack = 0;
  EACH_INSTRUCTION(instruction, kernel->entry) {
    if (opcode(instruction) == LLVMLoad || calls(instruction, "llvm.threadlocal.address")) {
      layout_derive(layout, instruction);
    } else if (opcode(instruction) == LLVMAlloca) {
      uint64_t size = alloca_size(instruction);
      if (stack + size <= MOST_STACK_BYTES) {
        stack += size;
        continue;
      }
      layout->locals_size = roundup(layout->locals_size, MAX(LLVMGetAlignment(instruction), 64));
      map_put(&layout->far_locals, instruction, (void *)(uintptr_t)(layout->locals_size + 1));
      layout->locals_size += size;
    }
  }
}
