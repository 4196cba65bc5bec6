/* Notices when other processes hold cores. A window may then still beat a sample that was slowed
 * too, but only by taking more from them than it gains. For the thread that has the team. */
#ifndef SPECPAR_POLICY_CROWD_H
#define SPECPAR_POLICY_CROWD_H

#include <stdint.h>

/* What the process has had since a moment. */
struct usage {
  uint64_t wall_ns, window_ns, processor_ns, preemptions;
};

/* How many of the threads had a core to themselves in windows. */
unsigned specpar_cores_had(struct usage usage, unsigned threads);
/* Notes a window that has just ended. */
void specpar_crowd_note(uint64_t elapsed_ns, unsigned threads, uint64_t now);
/* The most threads to use now. It holds at least until `*until`. */
unsigned specpar_free_cores(uint64_t now, uint64_t *until);

#endif
