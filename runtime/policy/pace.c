/* Samples, balances and back-off. */
#include "policy/pace.h"

#include "core/os.h"

enum {
  RATE_UNIT = 1 << 20,
  FIRST_STEP_WORK = 4000, /* about a microsecond */
  SHORTEST_LULL_NS = 1200 * MICROSECOND,
  CALLS_PER_LULL = 5,
  COLD_START_NS = 500 * MICROSECOND,   /* A first step that is longer counts all the same. */
  FIRST_SAMPLE_NS = 40 * MICROSECOND,  /* enough to tell whether the loop is worth a team */
  SAMPLE_NS = 250 * MICROSECOND,       /* enough for a small loop's data to return to one cache */
  FIRST_GAP_NS = 10 * MILLISECOND,     /* between samples; it doubles */
  LONGEST_GAP_NS = 1000 * MILLISECOND, /* so that a new phase is noticed */
  GAP_PER_SAMPLE = 40,                 /* A longer sample than this share of the gap is put off. */

  SAVINGS_CAP_NS = 20 * MILLISECOND, /* absorbs a worker's lost time slice, but not a new phase */
  MOST_LOSSES = 4,                   /* A rest is 4^losses times the loss. */
};

/* A short call runs slower in order while its neighbours run in parallel, because its data is then
 * in other caches. So short calls are sampled together, in a lull in which all of them run in
 * order, and only once the data has had time to come home. */
static struct {
  uint64_t warm_from, until;
} lull;

unsigned specpar_size_class(uint64_t work) { return (63 - __builtin_clzll(work | 1)) / 2; }

uint64_t specpar_pace_time(const struct pace *pace, uint64_t work) {
  return scale(work, pace->rate, RATE_UNIT);
}

uint64_t specpar_pace_work(const struct pace *pace, uint64_t ns) {
  return pace->rate ? scale(ns, RATE_UNIT, pace->rate) : 0;
}

uint64_t specpar_pace_sample_wanted(const struct pace *pace, uint64_t least, uint64_t now) {
  if (!pace->rate)
    return MAX(MAX(2 * pace->sample_work, FIRST_STEP_WORK), least);
  if (now < pace->sample_due)
    return 0;
  const uint64_t affordable_ns = (pace->sample_gap_ns + now - pace->sample_due) / GAP_PER_SAMPLE;
  if (!pace->doubted && specpar_pace_time(pace, least) > affordable_ns)
    return 0;
  return MAX(specpar_pace_work(pace, SAMPLE_NS), least);
}

enum sample specpar_pace_lull(const struct pace *pace, uint64_t work, uint64_t now) {
  const uint64_t call_ns = specpar_pace_time(pace, work),
                 length = MAX(CALLS_PER_LULL * call_ns, SHORTEST_LULL_NS);
  if (now >= pace->sample_due &&
      now >= lull.until + length * (pace->doubted ? GAP_PER_SAMPLE / 8 : GAP_PER_SAMPLE)) {
    lull.warm_from = now + length / 3;
    lull.until = now + length;
  }
  return now + call_ns > lull.until ? SAMPLE_NONE
         : now < lull.warm_from     ? SAMPLE_WARM_UP
                                    : SAMPLE_TIMED;
}

void specpar_pace_sampled(struct pace *pace, uint64_t work, uint64_t ns, uint64_t now) {
  if (!pace->warm && ns < COLD_START_NS) { /* The first step pays for page faults and cold code. */
    pace->warm = true;
    return;
  }
  pace->sample_work += work;
  pace->sample_ns += ns;
  if (pace->sample_ns < (pace->rate ? SAMPLE_NS / 3 : FIRST_SAMPLE_NS))
    return;
  uint64_t rate = MAX(scale(pace->sample_ns, RATE_UNIT, pace->sample_work), 1);
  /* Savings that were booked against too slow a sample were not real. */
  for (int scheme = 0; scheme < SPECPAR_SCHEME_COUNT && rate < pace->rate / 4 * 3; scheme++)
    pace->accounts[scheme].balance_ns = MIN(pace->accounts[scheme].balance_ns, 0);
  pace->rate = rate;
  pace->warm = true;
  pace->doubted = false;
  pace->sample_ns = pace->sample_work = 0;
  if (now >= pace->sample_due)
    pace->sample_gap_ns = MIN(MAX(2 * pace->sample_gap_ns, FIRST_GAP_NS), LONGEST_GAP_NS);
  pace->sample_due = now + pace->sample_gap_ns;
}

void specpar_pace_bound(struct pace *pace, uint64_t work, uint64_t least_ns, uint64_t most_ns) {
  pace->rate = MAX(MIN(pace->rate, scale(most_ns, RATE_UNIT, work)),
                   MAX(scale(least_ns, RATE_UNIT, work), 1));
}

void specpar_pace_conflicted(struct pace *pace, uint64_t conflicts, uint64_t iterations) {
  enum { FRACTION = 64 }; /* Both are scaled by it, so that one conflict can fade too. */
  pace->conflicts = pace->conflicts / 4 * 3 + scale(conflicts, FRACTION, 1);
  pace->speculated = pace->speculated / 4 * 3 + scale(iterations, FRACTION, 1);
}

void specpar_pace_rest(struct pace *pace, enum specpar_scheme scheme, uint64_t loss_ns,
                       bool conflicted, uint64_t now) {
  struct account *account = &pace->accounts[scheme];
  if (conflicted) /* That is no accident of timing. */
    account->losses = MAX(account->losses, MOST_LOSSES / 2);
  account->rests_until = now + (loss_ns << 2 * account->losses);
  account->losses = MIN(account->losses + 1, MOST_LOSSES);
  account->balance_ns = 0;
  account->has_failed = conflicted;
  /* The loop may have grown heavier, so the next try is judged by a new sample. */
  if (!conflicted) {
    pace->sample_due = MIN(pace->sample_due, account->rests_until);
    pace->doubted = true;
  }
}

uint64_t specpar_pace_book(struct pace *pace, enum specpar_scheme scheme, uint64_t work,
                           uint64_t elapsed_ns) {
  struct account *account = &pace->accounts[scheme];
  const int64_t gain = (int64_t)specpar_pace_time(pace, work) - (int64_t)elapsed_ns;
  account->balance_ns += gain;
  if (account->balance_ns >= SAVINGS_CAP_NS) {
    account->balance_ns = SAVINGS_CAP_NS;
    account->losses = 0;
  }
  return gain < 0 && account->balance_ns < -OVERDRAFT_NS ? (uint64_t)-account->balance_ns : 0;
}
