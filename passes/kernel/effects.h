/* What an instruction may do on a worker thread. */
#ifndef SPECPAR_KERNEL_EFFECTS_H
#define SPECPAR_KERNEL_EFFECTS_H

#include "support/reason.h"

/* A call of libm or its like: it takes and returns numbers, and at most sets errno. */
bool is_math_call(Value instruction);
/* A call that only informs the optimiser, and may be dropped. */
bool is_hint(Value instruction);
/* Why the instruction must run in order on the program's own thread, if it must. */
enum reason obstacle(Value instruction);
/* Whether the function's body is here and is the one that will run. */
bool has_known_body(Value function);

#endif
