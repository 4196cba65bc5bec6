/* Gathers a call's features, and asks the tree's stages in turn. */
#include "policy/advice.h"

#include "core/team.h"

#include <string.h>

enum { THREAD_NS = 1 * MICROSECOND }; /* what each thread adds to a window, in the cost model */

void specpar_advice_update(const struct run *run) {
  const struct pace *pace = run->call->pace;
  struct record *record = run->record;
  uint64_t *of = record->features.of;
  /* An unbounded loop is taken to run about as long again as it has so far. */
  record->longest_run = MAX(record->longest_run, so_far(run));
  const uint64_t trips = has_flag(run, SPECPAR_SITE_UNBOUNDED)
                             ? MAX(record->longest_run, 2 * so_far(run))
                             : so_far(run) + remaining(run);
  memcpy(of, run->site->features, sizeof run->site->features);
  of[SPECPAR_FEATURE_TRIPS] = trips;
  of[SPECPAR_FEATURE_FOOTPRINT] =
      scale(work_of(run, trips), of[SPECPAR_FEATURE_BYTES], of[SPECPAR_FEATURE_INSTRUCTIONS]);
  of[SPECPAR_FEATURE_CORES] = specpar_team_size();
  /* A call that is too heavy to sample is taken to run an instruction in a nanosecond. */
  of[SPECPAR_FEATURE_ITERATION_PS] = pace->rate ? time_of(run, 1000) : work_of(run, 1000);
  of[SPECPAR_FEATURE_CALL_NS] = scale(trips, of[SPECPAR_FEATURE_ITERATION_PS], 1000);
  of[SPECPAR_FEATURE_CONFLICTS] = scale(pace->conflicts, 1000000, pace->speculated);
}

struct ranking specpar_advise_schemes(const struct specpar_features *features,
                                      unsigned candidates) {
  struct ranking ranking = {0};
  if (!specpar_decide(SPECPAR_STAGE_PARALLEL, features)->answers[0])
    return ranking;
  const struct specpar_decision *leaf = specpar_decide(SPECPAR_STAGE_SCHEME, features);
  for (unsigned a = 0; a < leaf->count; a++)
    if (candidates >> leaf->answers[a] & 1)
      ranking.schemes[ranking.count++] = leaf->answers[a];
  return ranking;
}

/* Past the counts that training measured, p threads are taken to need W / p + p * THREAD_NS for a
 * call of W, and a window no less than its serial part. The count doubles while that gains. */
unsigned specpar_advise_threads(const struct specpar_features *features, uint64_t serial_ns,
                                uint64_t parallel_ns) {
  const uint64_t cores = features->of[SPECPAR_FEATURE_CORES];
  uint64_t threads = specpar_decide(SPECPAR_STAGE_THREADS, features)->answers[0];
  if (threads)
    return MIN(threads, cores);
  for (threads = specpar_trained_cores;
       threads < cores &&
       features->of[SPECPAR_FEATURE_CALL_NS] > 2 * threads * threads * THREAD_NS &&
       parallel_ns / threads >= serial_ns;)
    threads *= 2;
  return MIN(threads, cores);
}

/* Each thread gets as many chunks as it did in training. */
uint64_t specpar_advise_chunk(const struct specpar_features *features, unsigned threads) {
  const unsigned halvings = specpar_decide(SPECPAR_STAGE_CHUNK, features)->answers[0];
  return scale(features->of[SPECPAR_FEATURE_TRIPS], specpar_trained_cores, threads) >> halvings;
}
