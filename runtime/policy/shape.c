/* Windows grow while they succeed, because each has a fixed cost, and shrink when work is lost.
 * They stay short enough for the logs to fit and for held signals to be delivered soon. */
#include "policy/shape.h"

#include "core/config.h"
#include "policy/advice.h"
#include "policy/crowd.h"

enum {
  UNTIMED_WINDOW = 1 << 20, /* iterations, for a site that has not been timed */
  UNTIMED_SEQUENCE =
      256, /* the same for each thread of an ordered scheme, whose tables are not yet sized */
  LOG_PER_CHUNK = 256 << 10, /* bytes */
  SHORT_WINDOW_NS = 200 * MICROSECOND,
  LONGEST_WINDOW_NS = 64 * MILLISECOND,
  SHORTEST_CHUNK_NS = 12 * MICROSECOND, /* some 30 times what handing one out costs */
  SHORTEST_CHUNK_WORK = 40000,          /* the same, without a timing */
  LONGEST_CHUNK_NS = 750 * MICROSECOND, /* A longer one would keep the others waiting. */
  LONGEST_ORDERED_CHUNK_NS = 40 * MICROSECOND,
};

static uint64_t power_of_two_below(uint64_t value) {
  return (uint64_t)1 << (63 - __builtin_clzll(value | 1));
}

static uint64_t shortest_chunk(const struct specpar_call *call) {
  uint64_t work = specpar_pace_work(call->pace, SHORTEST_CHUNK_NS);
  return MAX((work ? work : SHORTEST_CHUNK_WORK) / call->unit, 1);
}

static unsigned most_chunks_per_thread(const struct run *run, const struct scheme *scheme) {
  /* Small chunks also let a log be replayed while it is still in the cache. */
  return scheme->chunks_per_thread[run->site->flags & SPECPAR_SITE_UNEVEN || run->site->replay];
}

bool specpar_is_tiny(const struct run *run, uint64_t iterations) {
  return scale(iterations, run->call->unit, 1) < SPECPAR_TINY_WORK;
}

static unsigned choose_threads(const struct run *run, const struct account *account) {
  uint64_t until = 0;
  if (has_flag(run, SPECPAR_SITE_FORCED))
    return specpar_team_size();
  return MIN(
      specpar_advise_threads(&run->record->features, account->serial_ns, account->parallel_ns),
      specpar_free_cores(now_ns(), &until));
}

static uint64_t first_chunk(const struct run *run, const struct scheme *scheme, unsigned threads) {
  const uint64_t shortest = shortest_chunk(run->call);
  if (specpar_config()->chunk)
    return specpar_config()->chunk;
  /* A log is replayed while later chunks run, which the training's loops have too little of. */
  if (has_flag(run, SPECPAR_SITE_FORCED) || run->site->replay)
    return scheme->protocol ? 1 : shortest;
  struct specpar_features features = run->record->features;
  if (scheme == &specpar_inspect_once) /* Its chunks have no traces. */
    features.of[SPECPAR_FEATURE_SCHEME] = SPECPAR_RANGES;
  const uint64_t longest =
      specpar_pace_work(run->call->pace,
                        scheme->protocol ? LONGEST_ORDERED_CHUNK_NS : LONGEST_CHUNK_NS) /
      run->call->unit;
  return MAX(MIN(specpar_advise_chunk(&features, threads), longest),
             scheme->protocol ? 1 : shortest);
}

static uint64_t first_window(const struct run *run, const struct scheme *scheme,
                             const struct account *account) {
  const struct specpar_call *call = run->call;
  const uint64_t threads = account->threads, chunks = threads * most_chunks_per_thread(run, scheme);
  if (!call->pace->rate)
    return MAX(scheme->protocol ? UNTIMED_SEQUENCE * threads : UNTIMED_WINDOW, chunks);
  /* A trial of long iterations has no more than it needs. */
  const bool speculates = scheme->undoes || scheme->protocol;
  const uint64_t least = speculates && time_of(run, chunks) > MILLISECOND ? threads : chunks;
  /* A nest that always conflicts shows it in a few iterations, whatever the later ones cost. */
  if (scheme->keeps_logs && !account->window && has_flag(run, SPECPAR_SITE_UNEVEN))
    return MAX(least, 4 * threads * shortest_chunk(call));
  const uint64_t ns = scheme->window_ns * threads / (account->tentative ? 128 : 2);
  const uint64_t timed = specpar_pace_work(call->pace, ns) / call->unit;
  return MAX(scheme->undoes ? MIN(timed, chunks * account->chunk) : timed, least);
}

struct shape specpar_shape_next(const struct run *run, const struct scheme *scheme,
                                struct account *account) {
  /* A kept verdict fits only the same cut, so that must not follow the timing. */
  if (!account->window || !scheme->repeats_windows)
    account->threads = choose_threads(run, account);
  if (!account->window || !(scheme->repeats_windows || scheme->protocol))
    account->chunk = first_chunk(run, scheme, account->threads);
  /* A first call may be the only one, and then an inspection is no investment: start it small. */
  const bool tentative = scheme->repeats_windows && run->record->calls == 1;
  if (!account->window || (account->tentative && !tentative && account->investing)) {
    account->tentative = tentative;
    account->window = first_window(run, scheme, account);
  }
  const uint64_t threads = account->threads, most = most_chunks_per_thread(run, scheme);
  if (scheme->keeps_logs && specpar_config()->chunk)
    account->window = threads * most * account->chunk;
  if (account->logged_bytes && !scheme->keeps_logs)
    account->window =
        MIN(account->window, threads * most * MAX(LOG_PER_CHUNK / account->logged_bytes, 1));
  /* Equal windows leave no stump at the end. */
  const uint64_t left = remaining(run), windows = (left - 1) / account->window + 1;
  struct shape shape = {
      .iterations = windows == 1 ? left : MAX(whole_vectors(run, (left - 1) / windows + 1), 2)};
  shape.expected_ns = time_of(run, shape.iterations);
  shape.chunks =
      threads * MIN(power_of_two_below(howmany(shape.iterations, threads * account->chunk)), most);
  /* Only a forced scheme comes here with so little work. Waking the whole team would dwarf it. */
  const bool is_tiny =
      has_flag(run, SPECPAR_SITE_ESTIMATED) && specpar_is_tiny(run, run->call->trips);
  shape.chunks = MIN(shape.chunks, is_tiny ? 2 : shape.iterations);
  return shape;
}

void specpar_shape_adapt(const struct window *window, struct shape shape, uint64_t elapsed_ns,
                         struct account *account) {
  const struct scheme *scheme = window->scheme;
  const uint64_t threads = account->threads;
  account->logged_bytes = window->logged_bytes / shape.iterations;
  const uint64_t log_bytes = window->log_bytes + window->logged_bytes;
  /* An inspector that finds an exit has lost little. */
  bool lost = window->setback != SPECPAR_OK && (scheme->undoes || window->setback != SPECPAR_LEFT);
  /* A sequence stops where it has to, so its length costs nothing. */
  if (scheme->protocol && window->setback != SPECPAR_OK)
    return;
  if (lost) {
    uint64_t least = window->setback == SPECPAR_FULL ? 1 : shortest_chunk(window->run->call);
    /* Filling the logs is dear, and says little about how many iterations would have fitted. */
    const unsigned shrink = window->setback == SPECPAR_FULL && !window->kept ? 32 : 4;
    account->window = MAX(shape.iterations / shrink, threads * least);
  } else if (elapsed_ns > (uint64_t)4 * LONGEST_WINDOW_NS) {
    account->window =
        MAX(shape.iterations / 2, threads * most_chunks_per_thread(window->run, scheme));
  } else if (2 * shape.iterations > account->window && elapsed_ns < LONGEST_WINDOW_NS / 4 &&
             (!scheme->keeps_logs ||
              (window->hazards && log_bytes < specpar_memory_budget() / 3))) {
    account->window *= elapsed_ns < SHORT_WINDOW_NS ? 8 : 2;
  }
}
