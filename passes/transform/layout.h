/* Where a site's values lie in its context. specpar/abi.h has the outline. */
#ifndef SPECPAR_TRANSFORM_LAYOUT_H
#define SPECPAR_TRANSFORM_LAYOUT_H

#include "plan/plan.h"

enum { STATE_START = sizeof(struct specpar_call) };

struct layout {
  uint64_t *state; /* the offset in the state of each carried value, then of each result */
  uint64_t recurrence_size, state_size;
  Map slots;      /* the offset in the context of parameters, and of values that are derived once */
  Value *derived; /* those of them that `prepare` stores */
  uint64_t size;
  Map far_locals; /* 1 + the offset in the worker's memory of each local too large for the stack */
  uint64_t locals_size;
};

void layout_begin(struct layout *layout, const struct loop_plan *plan);
/* Gives a value of the kernel's entry block a slot, which `prepare` fills. */
uint64_t layout_derive(struct layout *layout, Value value);

/* Adds a slot that nothing fills in advance. */
uint64_t layout_reserve(struct layout *layout, Type type);

static inline uint64_t slot_of(const struct layout *layout, Value value) {
  return (uintptr_t)map_get(layout->slots, value);
}

#endif
