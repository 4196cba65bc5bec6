/* The range guard, which every scheme uses for the accesses whose footprints are known. */
#include "schemes/scheme.h"

#include <stdlib.h>
#include <string.h>

/* The outcome for the inputs of the site's last call. */
struct range_verdict {
  uint64_t trips;
  bool failed, apart;
  int64_t lag, length; /* of a wavefront */
  uint32_t excuses;    /* the flags that all failing pairs have */
  struct specpar_form *forms;
  int64_t inputs[]; /* by node */
};

static bool update_inputs(struct range_verdict *verdict, const struct run *run) {
  bool changed = verdict->trips != run->call->trips;
  verdict->trips = run->call->trips;
  for (size_t n = 0; n < run->site->node_count; n++) {
    int64_t value = 0;
    if (run->site->nodes[n].op == SPECPAR_OP_INPUT)
      memcpy(&value, run->context + run->site->nodes[n].value, sizeof value);
    changed |= verdict->inputs[n] != value;
    verdict->inputs[n] = value;
  }
  return changed;
}

static void compare(struct range_verdict *verdict, const struct run *run) {
  const struct specpar_site *site = run->site;
  const int64_t trips = (int64_t)MIN(verdict->trips, INT64_MAX);
  specpar_evaluate(site->nodes, site->node_count, run->context, trips, verdict->forms);
  verdict->failed = false;
  verdict->excuses = ~0U;
  verdict->apart = true;
  const struct specpar_form *last =
      site->wavefront_body ? &verdict->forms[site->wavefront_last] : NULL;
  const struct specpar_wavefront wavefront = {
      trips, last && last->known ? specpar_highest(last, trips) : 0, site->wavefront_loop};
  verdict->lag = wavefront.last > 0 ? 0 : SPECPAR_MAX_LAG + 1;
  verdict->length = wavefront.last + 1;
  for (const struct specpar_pair *pair = site->pairs; pair < site->pairs + site->pair_count;
       pair++) {
    struct specpar_footprint a = {&verdict->forms[pair->first], pair->first_size};
    struct specpar_footprint b = {&verdict->forms[pair->second], pair->second_size};
    if (!specpar_may_overlap(a, b, trips))
      continue;
    if (pair->flags & SPECPAR_PAIR_APART)
      verdict->apart = false;
    if (pair->flags & SPECPAR_PAIR_STRICT || specpar_may_conflict(a, b, trips)) {
      verdict->failed = true;
      verdict->excuses &= pair->flags;
      int64_t lag = verdict->lag > SPECPAR_MAX_LAG || pair->flags & SPECPAR_PAIR_STRICT
                        ? SPECPAR_MAX_LAG + 1
                        : specpar_lag(a, pair->first_place, b, pair->second_place, wavefront);
      verdict->lag = MAX(verdict->lag, lag);
    }
  }
}

static const struct range_verdict *verdict_for(struct run *run) {
  struct range_verdict *verdict = run->record->range_verdict;
  if (!verdict) {
    size_t nodes = run->site->node_count;
    verdict = calloc(1, sizeof *verdict + nodes * (sizeof(int64_t) + sizeof *verdict->forms));
    if (!verdict)
      return NULL;
    verdict->forms = (struct specpar_form *)(verdict->inputs + nodes);
    run->record->range_verdict = verdict;
  }
  if (update_inputs(verdict, run))
    compare(verdict, run);
  return verdict;
}

bool specpar_ranges_hold(struct run *run, unsigned excuse) {
  const struct range_verdict *verdict = verdict_for(run);
  return verdict && (!verdict->failed || verdict->excuses & excuse);
}

bool specpar_ranges_apart(const struct run *run) { return run->record->range_verdict->apart; }

const struct specpar_form *specpar_ranges_forms(const struct run *run) {
  return run->record->range_verdict->forms;
}

bool specpar_wavefront_lag(struct run *run, uint64_t *lag, uint64_t *length) {
  const struct range_verdict *verdict = verdict_for(run);
  if (!verdict || verdict->lag > SPECPAR_MAX_LAG)
    return false;
  *lag = verdict->lag;
  *length = verdict->length;
  return true;
}

specpar_body *specpar_direct_body(struct run *run) {
  return run->site->body_apart && specpar_ranges_apart(run) ? run->site->body_apart
                                                            : run->site->body;
}
