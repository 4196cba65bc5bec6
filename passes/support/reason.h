/* Why a loop stays sequential. The name goes into optimisation records. In the text, %s stands for
 * the instruction that is to blame. */
#ifndef SPECPAR_SUPPORT_REASON_H
#define SPECPAR_SUPPORT_REASON_H

#include "support/ir.h"

/* X(identifier, name, text) */
#define REASONS(X)                                                                                 \
  X(NOT_OPTIMISED, "NotOptimised", "its function is not optimised; build with -O1 or higher")      \
  X(INSTRUMENTED, "Instrumented", "its function is built with a sanitizer")                        \
  X(OTHER_TARGET, "OtherTarget", "SpecPar's runtime is not built for this target")                 \
  X(KEPT_OUT, "KeptOut", "its function is marked SPECPAR_SEQUENTIAL")                              \
  X(PROFILING, "Profiling", "this build records a profile, and runs sequentially")                 \
  X(PROFILE_COLD, "ProfileCold", "in the profile it takes under 1% of the time (%s)")              \
  X(PROFILE_SEQUENTIAL, "ProfileSequential", "the profile marks it sequential: %s")                \
  X(INSIDE_PARALLEL, "InsideParallelLoop", "a loop around it already runs in parallel")            \
  X(TOO_SMALL, "TooSmall", "it does too little work to repay a thread")                            \
  X(TOO_FEW, "TooFewIterations",                                                                   \
    "it has too few iterations to speculate on; its inner loops are tried instead")                \
  X(UNPROFITABLE, "Unprofitable",                                                                  \
    "an iteration does too little for any scheme that could guard it")                             \
  X(TOO_LARGE, "TooLarge", "it is too large to analyse; split it into several loops")              \
  X(ODD_CONTROL_FLOW, "OddControlFlow",                                                            \
    "a goto or exception edge enters it or an inner loop other than at the top")                   \
  X(OPAQUE_CALL, "OpaqueCall",                                                                     \
    "it makes %s, whose effects are unknown; if that function is in another source file, -flto "   \
    "would help")                                                                                  \
  X(INDIRECT_CALL, "IndirectCall", "it makes %s, whose likely targets are unknown or too many")    \
  X(RECURSIVE_CALL, "RecursiveCall", "it makes %s, whose recursion cannot be copied")              \
  X(ORDERED_ACCESS, "OrderedAccess", "%s is volatile or atomic, so it must stay in order")         \
  X(UNSUPPORTED, "Unsupported", "%s cannot run on another thread")                                 \
  X(LOCAL_ESCAPES, "LocalEscapes",                                                                 \
    "%s mixes the address of a local variable with other pointers, or stores it")                  \
  X(NOT_COUNTED, "NotCounted",                                                                     \
    "its number of iterations is not known when it starts, which needs an ordered scheme and "     \
    "more work in each")                                                                           \
  X(FLOAT_REDUCTION, "FloatReduction",                                                             \
    "%s adds up floating-point values in order, and there is too little else to do; "              \
    "-fassociative-math -fno-signed-zeros would allow any order")                                  \
  X(CARRIED_VALUE, "CarriedValue", "each iteration needs the result of %s in the one before")      \
  X(SAME_ADDRESS, "SameAddress", "%s updates the same memory in every iteration")                  \
  X(DEPENDENCE, "Dependence", "%s writes what a nearby iteration also uses")                       \
  X(NO_EFFECT, "NoEffect", "all of its effects are on paths that must run in order")               \
  X(MAY_LEAVE, "MayLeave",                                                                         \
    "it may leave early or take a cold path, which needs inspect or speculation")                  \
  X(NOT_PROVEN, "NotProven", "%s may meet another iteration's access, which needs a guard")        \
  X(NO_FOOTPRINT, "NoFootprint", "the addresses of %s are not known on entry")                     \
  X(WORK_ARRAY, "WorkArray", "%s writes a work array, which needs inspect or speculation")         \
  X(SPECULATIVE_CALL, "SpeculativeCall",                                                           \
    "it allocates, sorts or prints, or a recursive call may leave, which needs speculation")       \
  X(NO_WAVEFRONT, "NoWavefront", "it is not a plain nest around one counted inner loop")           \
  X(NO_SLICE, "NoSlice", "its addresses or exits depend on %s, of memory that the loop writes")

enum reason {
  REASON_NONE,
#define X(identifier, name, text) REASON_##identifier,
  REASONS(X)
#undef X
};

struct refusal {
  enum reason reason;
  const char *culprit;
};

/* Returns false. Describes the instruction at once, since it may not outlive the refusal. */
bool reject(struct refusal *refusal, enum reason reason, Value instruction);
const char *refusal_name(const struct refusal *refusal);
const char *refusal_text(const struct refusal *refusal);
/* Such as "the store at line 12". */
const char *describe(Value instruction);

#endif
