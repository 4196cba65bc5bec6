/* The gate against slowdowns. For each size of call, a site times a little of its own sequential
 * loop, and each scheme keeps a balance of the time that it has saved against that. A scheme that
 * runs into debt rests, for longer each time. Work is in the plugin's estimated instructions. */
#ifndef SPECPAR_POLICY_PACE_H
#define SPECPAR_POLICY_PACE_H

#include "core/os.h"
#include "specpar/schemes.h"

#include <stdbool.h>
#include <stdint.h>

enum {
  OVERDRAFT_NS = 300 * MICROSECOND
}; /* cold caches and a sleeping team cost about this much */

/* What a chunk has opened, from which hashed tables are sized. */
struct footprint {
  uint64_t bytes[2];  /* read, and written */
  uint64_t alignment; /* its lowest bit divides every address and size */
};

struct account {
  int64_t balance_ns;
  uint64_t rests_until;
  unsigned losses;
  bool has_failed;       /* it last rested for a conflict or a failed guard */
  bool is_warm;          /* it has run a window */
  bool investing;        /* its last window paid for an inspection that passed */
  bool tentative;        /* its window was chosen for a single call */
  uint64_t logged_bytes; /* by an iteration */
  uint64_t window;       /* iterations; 0 until first used */
  unsigned threads;
  uint64_t serial_ns, parallel_ns; /* of its last window */

  uint64_t chunk; /* iterations */

  /* Of an ordered scheme. */
  uint64_t conflicts;           /* the site's, up to the last chunk */
  uint64_t iterations, busy_ns; /* of recent chunks */
  bool is_cautious;             /* It has lost whole chunks. */
  struct footprint footprint;
};

/* All zero is a pace that knows nothing and wants a sample. */
struct pace {
  uint64_t rate; /* sequential nanoseconds per 2^20 units of work */
  uint64_t sample_ns, sample_work;
  uint64_t sample_due, sample_gap_ns;
  uint64_t idle_until;            /* No scheme is to run before then. */
  uint64_t conflicts, speculated; /* in recent windows; the latter in iterations */
  bool warm, doubted;
  struct account accounts[SPECPAR_SCHEME_COUNT];
};

unsigned specpar_size_class(uint64_t work);
/* The sequential time of so much work, and the work of so much time; 0 if not yet known. */
uint64_t specpar_pace_time(const struct pace *pace, uint64_t work);
uint64_t specpar_pace_work(const struct pace *pace, uint64_t ns);

/* How much work to time sequentially now, or 0. A sample is at least `least` long. */
uint64_t specpar_pace_sample_wanted(const struct pace *pace, uint64_t least, uint64_t now);
enum sample { SAMPLE_NONE, SAMPLE_WARM_UP, SAMPLE_TIMED };
/* The same for a short call, which is sampled whole. */
enum sample specpar_pace_lull(const struct pace *pace, uint64_t work, uint64_t now);
void specpar_pace_sampled(struct pace *pace, uint64_t work, uint64_t ns, uint64_t now);
/* Notes evidence, from a parallel run, of how long this much work takes. */
void specpar_pace_bound(struct pace *pace, uint64_t work, uint64_t least_ns, uint64_t most_ns);

/* Notes the conflicts of a window, and lets those of earlier ones fade. */
void specpar_pace_conflicted(struct pace *pace, uint64_t conflicts, uint64_t iterations);

/* Books `elapsed_ns` of parallel running that got `work` done. Returns the scheme's debt if it
 * has just grown past what chance explains, else 0. */
uint64_t specpar_pace_book(struct pace *pace, enum specpar_scheme scheme, uint64_t work,
                           uint64_t elapsed_ns);
void specpar_pace_rest(struct pace *pace, enum specpar_scheme scheme, uint64_t loss_ns,
                       bool conflicted, uint64_t now);

#endif
