/* Scheme `inspect`: a slice of the loop, which stores nothing, first traces the addresses that each
 * chunk will touch and finds the first iteration that leaves. The chunks that it clears then run
 * uninstrumented, each on its own copy of the work arrays. */
#include "core/inject.h"
#include "memory/check.h"
#include "memory/private.h"
#include "schemes/scheme.h"
#include "schemes/verdict.h"

#include <stdlib.h>

/* The first applies only where one iteration stands for all. */
static const struct hazard HAZARDS[] = {
    {PRIVATE, PRIVATE, CLASH_READ_WRITE, .within_chunk = true},
    {PLACED, PLACED, .clash = CLASH_DEPENDENCE},
    /* The slice is wrong if the loop writes what the slice loaded. */
    {PLACED, ASIDE, CLASH_WRITE_READ, .within_chunk = true},
    {ASIDE, PLACED, .clash = CLASH_READ_WRITE},
    {PRIVATE, ASIDE, CLASH_WRITE_READ, .within_chunk = true},
    {ASIDE, PRIVATE, .clash = CLASH_READ_WRITE},
    /* A copy shows neither other chunks' writes, nor what is done through another pointer. */
    {PRIVATE, PRIVATE, .clash = CLASH_READ_WRITE | CLASH_WRITE_READ},
    {PRIVATE, PLACED, CLASH_DEPENDENCE, .within_chunk = true},
    {PLACED, PRIVATE, .clash = CLASH_DEPENDENCE},
    {.clash = 0},
};

static bool admit(struct run *run) { return specpar_ranges_hold(run, SPECPAR_PAIR_LOOSE); }

static struct finding inspect(struct window *window, const struct hazard *hazards) {
  const struct specpar_site *site = window->run->site;
  size_t failed = specpar_window_execute(window, site->inspector, window->count, hazards);
  /* A chunk that leaves may still run up to that point, so it has to pass the check too. */
  size_t checked = failed + (window->setback == SPECPAR_LEFT),
         sound = specpar_check(window, checked);
  if (sound < checked)
    specpar_window_cut(window, sound, SPECPAR_DOOMED);
  struct finding finding = {window->kept, window->setback, 0, NULL};
  if (window->setback == SPECPAR_LEFT)
    finding.stopped = window->chunks[failed].stopped;
  if (site->private_count && finding.admitted) {
    finding.private_plan = specpar_private_plan(window, finding.admitted);
    if (!finding.private_plan)
      finding = (struct finding){.setback = SPECPAR_DOOMED};
  }
  return finding;
}

/* Leaves in `unowned` a private plan that no verdict took over. */
static struct finding find(struct window *window, const struct hazard *hazards,
                           struct private_plan **unowned) {
  struct record *record = window->run->record;
  struct finding finding;
  const bool recalled = specpar_verdict_recall(window, &finding);
  if (!recalled) {
    finding = inspect(window, hazards);
    /* A slice that faulted or ran out of memory gives no verdict. */
    const bool conclusive = finding.setback == SPECPAR_OK || finding.setback == SPECPAR_LEFT ||
                            finding.setback == SPECPAR_DOOMED;
    if (!conclusive || !specpar_verdict_keep(window, finding))
      *unowned = finding.private_plan;
  }
  count(recalled ? &record->verdicts_reused : &record->inspections, 1);
  record->fresh_inspections = recalled ? 0 : record->fresh_inspections + 1;
  count(&record->guard_failures, finding.setback == SPECPAR_DOOMED);
  window->setback = finding.setback;
  window->private_plan = finding.private_plan;
  return finding;
}

static void run(struct window *window) {
  struct private_plan *unowned = NULL;
  const struct finding finding = find(window, HAZARDS + 1, &unowned);
  struct chunk *next = &window->chunks[finding.admitted];
  window->kept = finding.admitted;
  if (finding.setback == SPECPAR_LEFT && window->run->site->private_count) {
    window->redo = finding.stopped - next->first + 1; /* Its traces go past the point of leaving. */
  } else if (finding.setback == SPECPAR_LEFT) {
    next->last = finding.stopped;
    window->kept += next->first < next->last;
    window->redo = 1;
  } else if (window->kept == 1) {
    window->kept = 0; /* The caller does it as fast, and may run inner loops in parallel. */
  }
  if (!window->private_plan) /* That holds only for all of the chunks that it was made from. */
    specpar_inject_into(window);
  specpar_window_execute(window, specpar_direct_body(window->run), window->kept, NULL);
  free(unowned);
}

/* Every iteration touches the same addresses, so the first is inspected for all. */
static void run_once(struct window *window) {
  struct private_plan *unowned = NULL;
  struct chunk *sample = window->chunks;
  const uint64_t first = sample->first, last = sample->last;
  const size_t count = window->count;
  sample->first = 0;
  sample->last = window->count = window->kept = 1;
  const bool admitted = find(window, HAZARDS, &unowned).admitted;
  sample->first = first;
  sample->last = last;
  window->count = count;
  window->kept = admitted ? count : 0;
  if (!admitted)
    window->redo = window->run->call->trips;
  specpar_inject_into(window);
  specpar_window_execute(window, specpar_direct_body(window->run), window->kept, NULL);
  free(unowned);
}

const struct scheme specpar_inspect = {.admit = admit,
                                       .run = run,
                                       .keeps_logs = true,
                                       .repeats_windows = true,
                                       .chunks_per_thread = {2, 4},
                                       .window_ns = 24 * MILLISECOND};

const struct scheme specpar_inspect_once = {
    .admit = admit, .run = run_once, .chunks_per_thread = {8, 32}, .window_ns = 64 * MILLISECOND};
