/* What the runtime remembers about a site. It outlives the site, whose library may be unloaded. */
#ifndef SPECPAR_CORE_RECORD_H
#define SPECPAR_CORE_RECORD_H

#include "policy/pace.h"
#include "specpar/abi.h"

#include <stdatomic.h>

/* In the order of the statistics file; docs/statistics.md explains each. */
#define COUNTERS(X)                                                                                \
  X(calls)                                                                                         \
  X(parallel_calls)                                                                                \
  X(iterations)                                                                                    \
  X(iterations_committed_by_workers)                                                               \
  X(conflicts)                                                                                     \
  X(guard_failures)                                                                                \
  X(cold_exits)                                                                                    \
  X(contained)                                                                                     \
  X(inspections)                                                                                   \
  X(verdicts_reused)                                                                               \
  X(backoffs)                                                                                      \
  X(repaired_iterations)                                                                           \
  X(squashed_chunks)                                                                               \
  X(forwarded_values)                                                                              \
  X(full_buffers)                                                                                  \
  X(table_size)                                                                                    \
  X(injected_failures)                                                                             \
  X(window_ns)                                                                                     \
  X(serial_ns)                                                                                     \
  X(parallel_ns)

enum { SIZE_CLASSES = 32 };

struct record {
  struct record *next;
  char *file, *function;
  uint64_t line, schemes;
#define X(name) _Atomic uint64_t name;
  COUNTERS(X)
#undef X

  /* The rest belongs to the thread that holds the team. */
  uint64_t kept[SPECPAR_SCHEME_COUNT]; /* iterations */
  uint64_t last_trips, longest_run, tiny_calls;
  struct specpar_features features; /* when the tree was last asked */
  unsigned threads;                 /* of the last window */
  unsigned failed_preparations, clean_windows;
  uint64_t recovery_ns; /* how long the last failed chunk took when run again */
  struct pace paces[SIZE_CLASSES];
  struct range_verdict *range_verdict;
  struct verdict *verdicts;
  unsigned fresh_inspections; /* since a verdict was last reused */
};

/* Null if there is no memory for it. */
struct record *specpar_record_of(struct specpar_site *site);
struct record *specpar_records(void);

static inline void count(_Atomic uint64_t *counter, uint64_t amount) {
  atomic_fetch_add_explicit(counter, amount, memory_order_relaxed);
}

#endif
