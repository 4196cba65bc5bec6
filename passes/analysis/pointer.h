/* Where a kernel's pointers come from. */
#ifndef SPECPAR_ANALYSIS_POINTER_H
#define SPECPAR_ANALYSIS_POINTER_H

#include "kernel/kernel.h"

/* The values that the pointer may be an offset from: parameters, globals, locals and loads. */
Value *roots_of(Value pointer);
/* The kernel's own stack variable that the pointer is in, or null. */
Value local_of(Value pointer);
/* Whether the root is the same in every iteration. */
bool is_fixed_root(const struct kernel *kernel, Value root);
bool roots_may_alias(const struct kernel *kernel, Value first, Value second);

/* The operand that an instruction reads or writes memory through, or -1. */
int read_operand(Value instruction);
int written_operand(Value instruction);

#endif
