/* Compares the process's processor time with its windows' wall time. */
#include "policy/crowd.h"

#include "core/config.h"
#include "core/os.h"

#include <sys/resource.h>

enum {
  SPAN_NS = 12 * MILLISECOND,        /* of windows, which is several time slices */
  SLICE_NS = 6 * MILLISECOND,        /* at the most, where threads share a core */
  FIRST_HOLD_NS = 100 * MILLISECOND, /* It grows fourfold while the crowd stays. */
  LONGEST_HOLD_NS = 1600 * MILLISECOND,
};

static struct usage mark;
static uint64_t window_ns, hold_ns, held_until;
static unsigned held_to;

static uint64_t nanoseconds(struct timeval time) {
  return (uint64_t)time.tv_sec * 1000 * MILLISECOND + (uint64_t)time.tv_usec * MICROSECOND;
}

/* Workers that merely sleep through an uneven window are not preempted. */
unsigned specpar_cores_had(struct usage usage, unsigned threads) {
  if (usage.preemptions <= usage.window_ns / SLICE_NS)
    return threads;
  const uint64_t outside_ns = usage.wall_ns - MIN(usage.wall_ns, usage.window_ns);
  const uint64_t inside_ns = usage.processor_ns - MIN(usage.processor_ns, outside_ns);
  const uint64_t thirds = scale(inside_ns, 3, usage.window_ns) + 1;
  return thirds * 8 >= (uint64_t)threads * 3 * 7 ? threads : MAX(thirds / 3, 1);
}

void specpar_crowd_note(uint64_t elapsed_ns, unsigned threads, uint64_t now) {
  static unsigned processors;
  struct rusage own;
  window_ns += elapsed_ns;
  if ((mark.wall_ns && window_ns < SPAN_NS) || getrusage(RUSAGE_SELF, &own))
    return;
  const struct usage total = {now, 0, nanoseconds(own.ru_utime) + nanoseconds(own.ru_stime),
                              own.ru_nivcsw};
  if (mark.wall_ns) {
    processors = processors ? processors : specpar_available_processors();
    threads = MIN(threads, processors);
    const unsigned had = specpar_cores_had((struct usage){now - mark.wall_ns, window_ns,
                                                          total.processor_ns - mark.processor_ns,
                                                          total.preemptions - mark.preemptions},
                                           threads);
    hold_ns = had < threads ? MIN(MAX(4 * hold_ns, FIRST_HOLD_NS), LONGEST_HOLD_NS) : hold_ns / 2;
    if (had < threads) {
      held_to = had;
      held_until = now + hold_ns;
    }
  }
  /* What happens while no window runs says nothing about the next. */
  mark = now < held_until && held_to < 2 ? (struct usage){0} : total;
  window_ns = 0;
}

unsigned specpar_free_cores(uint64_t now, uint64_t *until) {
  *until = held_until;
  return now < held_until ? held_to : MAX_THREADS;
}
