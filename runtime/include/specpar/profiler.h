/* The calls that a profiling build makes. A change to them renames the function that registers.
 *
 * Each function has a plain copy, which only reports its loops, and a tracked copy, which also
 * reports its accesses. A thread picks one as it enters a function or starts an iteration. Either
 * computes the same, so a call in the wrong copy costs accuracy at worst. */
#ifndef SPECPAR_PROFILER_H
#define SPECPAR_PROFILER_H

#include "specpar/abi.h"

/* A module's loops and source places are numbered from a base, which is this until it registers. */
enum { SPECPAR_UNREGISTERED = 1 << 30 };

/* A loop's position is its function's stack address times this, less its depth in the function. So
 * it is below the position of every loop that is running around it. */
enum { SPECPAR_POSITION_SCALE = 1024 };

struct specpar_bases {
  uint32_t loop, place;
};

SPECPAR_EXPORT extern _Thread_local bool __specpar_profile_tracking;
/* Tracked code adds the estimated cost of each block, in instructions. */
SPECPAR_EXPORT extern _Thread_local uint64_t __specpar_profile_work;

/* The description is JSON: {"sources": [...], "loops": [...], "places": [...]}. */
SPECPAR_EXPORT void __specpar_profile_register_v1(struct specpar_bases *bases, uint32_t loops,
                                                  uint32_t places, const char *description);

/* These two return how many iterations may run in the plain copy, or 0 for a tracked one. */
SPECPAR_EXPORT uint64_t __specpar_profile_enter(uint32_t loop, uint64_t position);
SPECPAR_EXPORT uint64_t __specpar_profile_next(uint32_t loop, uint64_t position, uint64_t done);
/* Does nothing if the loop is not running. */
SPECPAR_EXPORT void __specpar_profile_leave(uint32_t loop, uint64_t position, uint64_t done);
/* An exception or a longjmp may have ended the loops below the position. */
SPECPAR_EXPORT void __specpar_profile_land(uint64_t position);

/* Only tracked code calls the rest. */
SPECPAR_EXPORT void __specpar_profile_read(uintptr_t address, uint64_t size, uint32_t place);
SPECPAR_EXPORT void __specpar_profile_write(uintptr_t address, uint64_t size, uint32_t place);
/* The iteration hands a value in a register to the next. */
SPECPAR_EXPORT void __specpar_profile_carry(uint32_t from, uint32_t to, uint32_t has_changed);
/* An object's life begins or ends. */
SPECPAR_EXPORT void __specpar_profile_forget(uintptr_t address, uint64_t size);
SPECPAR_EXPORT void __specpar_profile_free(void *block);
/* Around a call of a function that may not be instrumented. */
SPECPAR_EXPORT void __specpar_profile_call(void);
SPECPAR_EXPORT void __specpar_profile_return(void);

#endif
