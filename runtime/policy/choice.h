/* Which scheme runs the next window. The tree proposes, and measurement has the last word. */
#ifndef SPECPAR_POLICY_CHOICE_H
#define SPECPAR_POLICY_CHOICE_H

#include "schemes/scheme.h"

/* For one entry into the runtime. Each has a bit for each scheme. */
struct choice {
  unsigned candidates; /* whose guard has not failed */
  unsigned admitted;   /* whose guard has passed */
};

enum { NO_SCHEME = -1 };

struct choice specpar_choice_begin(const struct run *run);
/* Returns the best scheme that is not resting and whose guard passes, or NO_SCHEME. Then the pace's
 * `idle_until` says when to ask again. */
int specpar_choose(struct run *run, struct choice *choice, uint64_t now);
/* Says how long a chunk of that expected time may take, and how much the window may lose. */
void specpar_set_limits(struct window *window, uint64_t chunk_ns, uint64_t now);
/* Books a window that kept so many iterations, and rests the schemes that it counts against. */
void specpar_learn(const struct window *window, enum specpar_scheme scheme, uint64_t kept,
                   uint64_t elapsed_ns);

#endif
