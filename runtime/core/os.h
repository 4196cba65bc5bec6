/* Clocks and small arithmetic. The runtime uses no floating point, which would raise the program's
 * exception flags. */
#ifndef SPECPAR_CORE_OS_H
#define SPECPAR_CORE_OS_H

#include <sched.h>
#include <stdint.h>
#include <sys/param.h>
#include <time.h>

enum { MICROSECOND = 1000, MILLISECOND = 1000 * MICROSECOND, CACHE_LINE = 64 };

enum { SPINS_BEFORE_YIELD = 8000 }; /* a few microseconds */

/* glibc's evaluate an argument twice, and an atomic one may change in between. */
#undef MIN
#undef MAX
#define EXTREME(a, comparison, b)                                                                  \
  __extension__({                                                                                  \
    __typeof__(1 ? (a) : (b)) first_ = (a), second_ = (b);                                         \
    first_ comparison second_ ? first_ : second_;                                                  \
  })
#define MIN(a, b) EXTREME(a, <, b)
#define MAX(a, b) EXTREME(a, >, b)

#define THREAD_LOCAL _Thread_local __attribute__((tls_model("initial-exec")))

static inline uint64_t read_clock(clockid_t clock) {
  struct timespec now;
  clock_gettime(clock, &now);
  return (uint64_t)now.tv_sec * 1000 * MILLISECOND + (uint64_t)now.tv_nsec;
}

static inline uint64_t now_ns(void) { return read_clock(CLOCK_MONOTONIC); }

/* One turn of a wait. It soon yields, since the awaited thread may need this processor. */
static inline void relax(unsigned *spins) {
  if (++*spins > SPINS_BEFORE_YIELD)
    sched_yield();
}

/* The same where each turn reads what other threads are writing, and so takes longer. */
static inline void relax_shared(unsigned *spins) {
  enum { WEIGHT = 64 };
  __builtin_ia32_pause();
  *spins += WEIGHT;
  relax(spins);
}

/* value * times / over, saturating well below the largest signed number. */
static inline uint64_t scale(uint64_t value, uint64_t times, uint64_t over) {
  unsigned __int128 result = (unsigned __int128)value * times / MAX(over, 1);
  return (uint64_t)MIN(result, (uint64_t)1 << 60);
}

#endif
