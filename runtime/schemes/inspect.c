/* Scheme `inspect`: a slice of the loop, which stores nothing, first traces the addresses that each
 * chunk will touch and finds the first iteration that leaves. The chunks that it clears then run
 * uninstrumented. */
#include "memory/check.h"
#include "schemes/scheme.h"
#include "schemes/verdict.h"

static const struct hazard HAZARDS[] = {
    {PLACED, PLACED, .clash = CLASH_DEPENDENCE},
    /* The slice is wrong if the loop writes what the slice loaded. */
    {PLACED, ASIDE, CLASH_WRITE_READ, .within_chunk = true},
    {ASIDE, PLACED, .clash = CLASH_READ_WRITE},
    {0},
};

static bool admit(struct run *run) { return specpar_ranges_hold(run, SPECPAR_PAIR_LOOSE); }

static struct finding inspect(struct window *window) {
  size_t failed =
      specpar_window_execute(window, window->run->site->inspector, window->count, HAZARDS);
  /* A chunk that leaves may still run up to that point, so it has to pass the check too. */
  size_t checked = failed + (window->setback == SPECPAR_LEFT),
         sound = specpar_check(window, checked);
  if (sound < checked)
    specpar_window_cut(window, sound, SPECPAR_DOOMED);
  struct finding finding = {window->kept, window->setback, 0};
  if (window->setback == SPECPAR_LEFT)
    finding.stopped = window->chunks[failed].stopped;
  /* A slice that faulted or ran out of memory gives no verdict. */
  if (window->setback == SPECPAR_OK || window->setback == SPECPAR_LEFT || sound < checked)
    specpar_verdict_keep(window, finding);
  return finding;
}

static void run(struct window *window) {
  struct record *record = window->run->record;
  struct finding finding;
  bool recalled = specpar_verdict_recall(window, &finding);
  if (!recalled)
    finding = inspect(window);
  count(recalled ? &record->verdicts_reused : &record->inspections, 1);
  record->fresh_inspections = recalled ? 0 : record->fresh_inspections + 1;
  count(&record->guard_failures, finding.setback == SPECPAR_DOOMED);

  window->kept = finding.admitted;
  window->setback = finding.setback;
  if (finding.setback == SPECPAR_LEFT) {
    struct chunk *leaving = &window->chunks[window->kept];
    leaving->last = finding.stopped;
    window->kept += leaving->first < leaving->last;
    window->redo = 1;
  } else if (window->kept == 1) {
    window->kept = 0; /* The caller does it as fast, and may run inner loops in parallel. */
  }
  specpar_window_execute(window, specpar_direct_body(window->run), window->kept, NULL);
}

const struct scheme specpar_inspect = {.admit = admit,
                                       .run = run,
                                       .keeps_logs = true,
                                       .repeats_windows = true,
                                       .chunks_per_thread = {2, 4},
                                       .window_ns = 8 * MILLISECOND};
