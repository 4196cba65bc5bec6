/* Goes through a function's loop nests and outlines the loops that can run in parallel. */
#ifndef SPECPAR_SELECT_H
#define SPECPAR_SELECT_H

#include "options.h"
#include "transform/outline.h"

/* Every loop gets a remark, or is printed to stderr instead of being outlined. The function keeps
 * its meaning and gains no call, so that it can still be inlined into other kernels. */
struct outlined *select_loops(Value function, struct options options, bool print);
/* Why the function's code must be left as it is, if it must. */
enum reason function_obstacle(Value function);

#endif
