/* Keeps the process's account. */
#include "policy/allowance.h"

#include "core/os.h"

enum {
  LEAST_NS = 1 * MILLISECOND, /* The promise is 2 ms or 3%, of which loading takes some. */
  RUN_SHARE = 64,
  GAIN_SHARE = 8, /* of what has been saved, which may be put at risk again */
  LONGEST_WAIT_NS = 16 * MILLISECOND,
};

static uint64_t loaded_at;
static int64_t gained_ns;

__attribute__((constructor)) static void note_load(void) { loaded_at = now_ns(); }

uint64_t specpar_age_ns(uint64_t now) { return loaded_at ? now - loaded_at : 0; }

int64_t specpar_allowance(uint64_t now, uint64_t ahead_ns) {
  return (int64_t)MAX((specpar_age_ns(now) + ahead_ns) / RUN_SHARE, LEAST_NS) +
         (gained_ns > 0 ? gained_ns / GAIN_SHARE : gained_ns);
}

uint64_t specpar_allowance_wait(uint64_t missing_ns) {
  return MIN(scale(missing_ns, RUN_SHARE, 1), LONGEST_WAIT_NS);
}

void specpar_allowance_book(int64_t gain_ns) { gained_ns += gain_ns; }
