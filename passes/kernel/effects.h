/* What an instruction may do on a worker thread. */
#ifndef SPECPAR_KERNEL_EFFECTS_H
#define SPECPAR_KERNEL_EFFECTS_H

#include "support/reason.h"

/* A call of libm or its like: it takes and returns numbers, and at most sets errno. */
bool is_math_call(Value instruction);
bool is_math_function(Value function);

/* A function of stdio that only writes to a stream. Operands are numbered from 0; -1 is none. */
struct output_function {
  const char *name;
  int format, stream;
  enum { TEXT_NONE, TEXT_STRING, TEXT_ARRAY } text; /* what its first operand points to */
};

const struct output_function *output_function_of(Value instruction);
/* A call of one that has been made fit to be deferred. */
bool is_output_call(Value instruction);
void mark_as_output(Value call);
/* One of those, or a call of the runtime that may end the chunk. */
bool needs_speculation(Value instruction);

#define HELPER_NAME "specpar.helper"
/* The function may be null. */
bool is_helper(Value function);
/* A call that only informs the optimiser, and may be dropped. */
bool is_hint(Value instruction);
/* Why the instruction must run in order on the program's own thread, if it must. */
enum reason obstacle(Value instruction);
/* Whether the function's body is here and is the one that will run. */
bool has_known_body(Value function);

#endif
