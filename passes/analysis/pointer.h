/* Where a kernel's pointers come from. */
#ifndef SPECPAR_ANALYSIS_POINTER_H
#define SPECPAR_ANALYSIS_POINTER_H

#include "kernel/kernel.h"

/* The values that the pointer may be an offset from: parameters, globals, locals, loads and
 * allocations. Pointers are followed into and out of helpers. */
Value *roots_of(Value pointer);
bool is_indexing(Value value);
/* Whether the root is the same in every iteration. */
bool is_fixed_root(const struct kernel *kernel, Value root);
bool roots_may_alias(const struct kernel *kernel, Value first, Value second);
bool is_affine(sp_loop *loop, Value pointer);

/* A local is memory that one iteration has to itself: a stack variable, or scratch space. */
bool is_local(Value root);
/* The only root of the pointer, if that is a local; or one of several that are all scratch space.
 */
Value local_of(Value pointer);
/* The first use by which the local's address could reach an access that is not plainly its own. */
Value find_escape(Value local);
/* heap.c */
void localise_heap_blocks(Value *functions);

#endif
