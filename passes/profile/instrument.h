/* Makes a profiling build. specpar/profiler.h describes the calls that it adds. */
#ifndef SPECPAR_PROFILE_INSTRUMENT_H
#define SPECPAR_PROFILE_INSTRUMENT_H

#include "profile/names.h"
#include "specpar/profiler.h"

/* The module's loops or places, as JSON, numbered in the order that they are first met. */
struct catalogue {
  json_t *numbers, *entries;
  size_t base_offset; /* in struct specpar_bases */
};

struct profiler {
  Value bases;
  struct catalogue loops, places;
};

/* module.c. Functions that cannot be copied stay as they are. */
void instrument_for_profile(Value *functions);
/* The number that the runtime knows the entry by. */
Value build_number(Builder builder, const struct profiler *profiler, struct catalogue *catalogue,
                   const char *entry);
/* Calls __specpar_profile_NAME. */
Value call_profiler(Builder builder, const char *name, Type result, Value *arguments, size_t count);
/* The thread-local __specpar_profile_NAME. */
Value profiler_variable(Builder builder, const char *name, Type type);

/* copies.c */
bool can_be_profiled(Value function);
void make_two_copies(struct profiler *profiler, Value function);

/* track.c. Adds what only the tracked copy does. Returns those of the new instructions that have an
 * effect. */
Value *add_tracking(struct profiler *profiler, Value function, Block start, Map named_headers);
/* Whether the instruction may run code that has loops, or take any time. */
bool is_real_call(Value instruction);

static inline Value first_after_landing(Block block) {
  Value first = first_after_phis(block);
  return opcode(first) == LLVMLandingPad ? LLVMGetNextInstruction(first) : first;
}

#endif
