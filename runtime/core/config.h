/* The settings that come from the environment and the machine. */
#ifndef SPECPAR_CORE_CONFIG_H
#define SPECPAR_CORE_CONFIG_H

#include <stdbool.h>
#include <stdint.h>

enum { MAX_THREADS = 1024, MOST_INJECTED = 64, MOST_BUFFER_SIZE = 1 << 30 };

enum squash { SQUASH_EXCLUSIVE, SQUASH_INCLUSIVE, SQUASH_STOP };

/* The chunks that are to fail: those listed, and one in `period` at random. */
struct injection {
  uint64_t chunks[MOST_INJECTED];
  unsigned count, period, seed;
};

struct config {
  bool disabled;
  unsigned threads;                        /* 0 leaves the choice to the machine */
  const char *statistics;                  /* an absolute path, or null */
  const char *profile;                     /* likewise, where a profiling build writes */
  unsigned profile_effort;                 /* 0 is the same as 1 */
  long launcher;                           /* the process of `specpar run`, or 0 */
  uint64_t chunk, table_size, buffer_size; /* of the ordered schemes; 0 leaves it to them */
  enum squash squash;
  struct injection injection;
};

/* Read once, when the runtime is loaded. */
const struct config *specpar_config(void);
/* The processors in the affinity mask, capped by the cgroup's quota. */
unsigned specpar_available_processors(void);
/* Moves the calling worker off the crowded processor, if each of the threads can have its own. It
 * stays free to move again. */
void specpar_leave_processor(int crowded, unsigned worker, unsigned threads);

#endif
