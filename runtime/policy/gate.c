/* Credit for the inline gate, the length of samples, and when to start the team. */
#include "policy/gate.h"

#include "core/config.h"
#include "core/team.h"
#include "policy/allowance.h"

enum {
  WORTH_A_TEAM_NS = 5 * MILLISECOND, /* some twice what starting the team costs */
  UNWATCHED_NS = 30 * MICROSECOND,   /* small calls that pass the inline gate for each entry */
  BRIEF_NS = 100 * MICROSECOND, /* A shorter call gains little, and often less than it seems. */
  BRIEF_SHARE = 8,
  LONGEST_HEAD_START_NS = 300 * MICROSECOND,
  LONGEST_SHORT_CALL_NS = 3 * MILLISECOND,
  LONGEST_WHOLE_SAMPLE_NS = 200 * MILLISECOND,
  HEAVY_WORK = 50 * 1000 * 1000,  /* surely more than WORTH_A_TEAM_NS */
  FEW_ITERATIONS_PER_THREAD = 16, /* so few that timing one alone would cost too much */
};

void specpar_set_credit(struct specpar_site *site, uint64_t credit) {
  atomic_store_explicit((_Atomic int64_t *)&site->credit, (int64_t)MIN(credit, INT64_MAX / 2),
                        memory_order_relaxed);
}

void specpar_give_credit(struct specpar_site *site, uint64_t work) {
  if (!(site->flags & SPECPAR_SITE_UNBOUNDED))
    specpar_set_credit(site, specpar_config()->statistics ? 0 : work);
}

/* Nothing tells the runtime that an unbounded loop ended in its caller's hands. So each call that
 * enters doubles the iterations that the next runs first, until a window pays. Short calls then
 * end before they enter. */
void specpar_lengthen_head_start(const struct run *run) {
  const uint64_t credit =
      atomic_load_explicit((_Atomic int64_t *)&run->site->credit, memory_order_relaxed);
  const uint64_t most = specpar_pace_work(run->call->pace, LONGEST_HEAD_START_NS) / run->call->unit;
  specpar_set_credit(run->site, MIN(2 * credit + 1, run->call->pace->rate ? most : UINT32_MAX));
}

void specpar_skip_calls(const struct run *run) {
  const uint64_t unwatched_ns = has_flag(run, SPECPAR_SITE_RISKY) ? 8 * UNWATCHED_NS : UNWATCHED_NS;
  if (run->call->entries == 1 && !run->done)
    specpar_give_credit(run->site,
                        scale(run->call->work, unwatched_ns, time_of(run, remaining(run))));
}

uint64_t specpar_sample_length(const struct run *run, uint64_t now) {
  struct specpar_call *call = run->call;
  const uint64_t work = work_of(run, remaining(run)),
                 whole_ns = specpar_pace_time(call->pace, work);
  const bool is_fresh = call->entries == 1 && !run->done;
  call->sampling = true;
  if (run->record->calls > 1 && whole_ns >= WORTH_A_FORK_NS && whole_ns <= LONGEST_SHORT_CALL_NS) {
    const enum sample sample = is_fresh ? specpar_pace_lull(call->pace, work, now) : SAMPLE_NONE;
    call->sampling = sample == SAMPLE_TIMED;
    return sample == SAMPLE_NONE ? 0 : remaining(run) - 1;
  }
  if (!call->pace->rate && has_flag(run, SPECPAR_SITE_ESTIMATED) && work > HEAVY_WORK &&
      remaining(run) < (uint64_t)FEW_ITERATIONS_PER_THREAD * specpar_team_size() &&
      (run->site->schemes & (1 << SPECPAR_STATIC | 1 << SPECPAR_RANGES) ||
       has_flag(run, SPECPAR_SITE_UNIFORM)))
    return 0;
  /* Stopping one short of the end brings the caller back, which ends the timing. */
  uint64_t least = has_flag(run, SPECPAR_SITE_VECTOR) ? work_of(run, VECTOR_STEP) : call->unit;
  /* The rest of a sampled call would fit no kept verdict, or would be timed by its lighter end. */
  if (call->pace->rate && run->record->calls > 1 && whole_ns < LONGEST_WHOLE_SAMPLE_NS &&
      ((has_scheme(run, SPECPAR_INSPECT) && !has_flag(run, SPECPAR_SITE_UNIFORM)) ||
       has_flag(run, SPECPAR_SITE_UNEVEN))) {
    if (!is_fresh)
      return 0;
    least = work;
  }
  return MIN(specpar_pace_sample_wanted(call->pace, least, now) / call->unit, remaining(run) - 1);
}

/* A first sample may be twice too slow, and a program that ends soon is to start no thread. */
bool specpar_team_is_worth_it(uint64_t expected_ns, uint64_t now) {
  static uint64_t forgone_ns;
  forgone_ns +=
      MIN(expected_ns < BRIEF_NS ? expected_ns / BRIEF_SHARE : expected_ns, WORTH_A_TEAM_NS);
  return specpar_team_started() || (forgone_ns >= WORTH_A_TEAM_NS &&
                                    specpar_age_ns(now) + expected_ns / 2 >= WORTH_A_TEAM_NS);
}
