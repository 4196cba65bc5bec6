/* Samples, balances and back-off. */
#include "policy/pace.h"

#include "core/os.h"

enum {
  RATE_UNIT = 1 << 20,
  FIRST_STEP_WORK = 4000,              /* about a microsecond */
  FIRST_SAMPLE_NS = 40 * MICROSECOND,  /* enough to tell whether the loop is worth a team */
  SAMPLE_NS = 250 * MICROSECOND,       /* enough for a small loop's data to return to one cache */
  FIRST_GAP_NS = 10 * MILLISECOND,     /* between samples; it doubles */
  LONGEST_GAP_NS = 1000 * MILLISECOND, /* so that a new phase is noticed */
  GAP_PER_SAMPLE = 40,                 /* A longer sample than this share of the gap is put off. */
  OVERDRAFT_NS = 300 * MICROSECOND,    /* cold caches and a sleeping team cost about this much */
  SAVINGS_CAP_NS = 20 * MILLISECOND,   /* absorbs a worker's lost time slice, but not a new phase */
  MOST_LOSSES = 4,                     /* A rest is 4^losses times the loss. */
};

unsigned specpar_size_class(uint64_t work) { return (63 - __builtin_clzll(work | 1)) / 2; }

uint64_t specpar_pace_time(const struct pace *pace, uint64_t work) {
  return scale(work, pace->rate, RATE_UNIT);
}

uint64_t specpar_pace_work(const struct pace *pace, uint64_t ns) {
  return pace->rate ? scale(ns, RATE_UNIT, pace->rate) : 0;
}

uint64_t specpar_pace_sample_wanted(const struct pace *pace, uint64_t unit, uint64_t now) {
  if (!pace->rate)
    return MAX(MAX(2 * pace->sample_work, FIRST_STEP_WORK), unit);
  if (now < pace->sample_due ||
      specpar_pace_time(pace, unit) > (pace->sample_gap_ns + now - pace->sample_due) / GAP_PER_SAMPLE)
    return 0;
  return MAX(specpar_pace_work(pace, SAMPLE_NS), unit);
}

void specpar_pace_sampled(struct pace *pace, uint64_t work, uint64_t ns, uint64_t now) {
  pace->sample_work += work;
  pace->sample_ns += ns;
  if (pace->sample_ns < (pace->rate ? SAMPLE_NS * 3 / 4 : FIRST_SAMPLE_NS))
    return;
  uint64_t rate = MAX(scale(pace->sample_ns, RATE_UNIT, pace->sample_work), 1);
  /* Savings that were booked against too slow a sample were not real. */
  for (int scheme = 0; scheme < SPECPAR_SCHEME_COUNT && rate < pace->rate / 2; scheme++)
    pace->accounts[scheme].balance_ns = MIN(pace->accounts[scheme].balance_ns, 0);
  pace->rate = rate;
  pace->sample_ns = pace->sample_work = 0;
  pace->sample_gap_ns = MIN(MAX(2 * pace->sample_gap_ns, FIRST_GAP_NS), LONGEST_GAP_NS);
  pace->sample_due = now + pace->sample_gap_ns;
}

void specpar_pace_at_least(struct pace *pace, uint64_t work, uint64_t ns) {
  pace->rate = MAX(pace->rate, scale(ns, RATE_UNIT, work));
}

void specpar_pace_rest(struct pace *pace, enum specpar_scheme scheme, uint64_t loss_ns,
                       uint64_t now) {
  struct account *account = &pace->accounts[scheme];
  account->rests_until = now + (loss_ns << 2 * account->losses);
  account->losses = MIN(account->losses + 1, MOST_LOSSES);
  account->balance_ns = 0;
}

bool specpar_pace_book(struct pace *pace, enum specpar_scheme scheme, uint64_t work,
                       uint64_t elapsed_ns, uint64_t now) {
  struct account *account = &pace->accounts[scheme];
  account->balance_ns += (int64_t)specpar_pace_time(pace, work) - (int64_t)elapsed_ns;
  if (account->balance_ns >= SAVINGS_CAP_NS) {
    account->balance_ns = SAVINGS_CAP_NS;
    account->losses = 0;
  }
  if (account->balance_ns >= -OVERDRAFT_NS)
    return false;
  specpar_pace_rest(pace, scheme, (uint64_t)-account->balance_ns, now);
  /* The loop may have grown heavier, so the next try is judged by a new sample. */
  pace->sample_due = MIN(pace->sample_due, account->rests_until);
  return true;
}
