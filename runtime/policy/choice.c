/* Picks a scheme from the tree's ranking, and learns from each window. */
#include "policy/choice.h"

#include "core/signals.h"
#include "policy/advice.h"
#include "policy/allowance.h"
#include "policy/crowd.h"
#include "policy/gate.h"

enum {
  AFTERMATH_SHARE = 8, /* Data left in other caches slows what follows by about this share. */
  LONG_ITERATION_NS = 20 * MICROSECOND,
  LEAST_RETRY_NS = 1 * MILLISECOND,
  AMPLE_NS = 100 * MILLISECOND,     /* a process that may try what the tree advises against */
  LEAST_GUARD_NS = 2 * MICROSECOND, /* with the entry that it takes to try one */
  LEAST_PATIENCE_NS = 20 * MILLISECOND,
  TRIAL_NS = 200 * MICROSECOND, /* about what the shortest window may lose */
  FIRST_TRIAL_CREDIT_NS = 1 * MILLISECOND,
  SHORT_TRIAL_CREDIT_NS =
      8 * MILLISECOND,              /* so that one scheme's bad luck does not hold up the next */
  COLD_WINDOW_NS = 1 * MILLISECOND, /* that a first window may lose to page faults */
  HOOK_INSTRUCTIONS = 32,           /* what instrumenting an indirect access costs */
  JOURNAL_BYTES_PER_NS = 2,         /* at the least, as a body writes them */
  ORDERED_TRIAL = 8,        /* times a window that another scheme lost to a conflict or an exit */
  INVESTED_INSPECTIONS = 5, /* in a row may lose time, since their verdicts may repay it */
  MOST_FRESH_INSPECTIONS = 16, /* in a row, before `trace` gets a turn */
};

struct choice specpar_choice_begin(const struct run *run) {
  /* `check-only` has no turn of its own, but takes those of `trace`. */
  unsigned schemes = run->site->schemes & ~(1U << SPECPAR_CHECK_ONLY);
  if (has_flag(run, SPECPAR_SITE_FORCED))
    return (struct choice){schemes, 0};
  if (has_flag(run, SPECPAR_SITE_DEAR_SLICE) && run->record->calls == 1)
    schemes &= ~(1U << SPECPAR_INSPECT);
  /* Trying a handful of long iterations costs as much as running them, and they seldom pass. */
  if (run->record->last_trips < SPECPAR_FEWEST_SPECULATED && time_of(run, 1) > LONG_ITERATION_NS)
    schemes &= (1U << (has_flag(run, SPECPAR_SITE_UNIFORM) ? SPECPAR_TRACE : SPECPAR_INSPECT)) - 1;
  return (struct choice){schemes, 0};
}

static void back_off(const struct run *run, enum specpar_scheme scheme, uint64_t loss_ns,
                     bool conflicted) {
  if (has_flag(run, SPECPAR_SITE_FORCED))
    return;
  specpar_pace_rest(run->call->pace, scheme, loss_ns, conflicted, now_ns());
  count(&run->record->backoffs, 1);
}

static bool admit(struct run *run, enum specpar_scheme scheme) {
  const struct scheme *its = specpar_schemes[scheme];
  const bool passes = its->admit(run);
  count(&run->record->guard_failures, !passes);
  return passes && ((its->undoes && !has_flag(run, SPECPAR_SITE_DEFERS_STORES)) ||
                    !specpar_program_handles_faults(has_flag(run, SPECPAR_SITE_DIVIDES)));
}

/* The time that the call is sure to take yet. */
static uint64_t ahead_ns(const struct run *run) {
  return has_flag(run, SPECPAR_SITE_UNBOUNDED) ? 0 : time_of(run, remaining(run));
}

/* A trial takes at least an iteration, which is lost with its instrumentation if it fails. A
 * journal's memory costs about a nanosecond a byte when it is first touched. */
static uint64_t risk_ns(const struct run *run, enum specpar_scheme scheme) {
  const uint64_t *of = run->record->features.of;
  const uint64_t instrumented = of[SPECPAR_FEATURE_INSTRUCTIONS] + of[SPECPAR_FEATURE_ACCESSES] +
                                HOOK_INSTRUCTIONS * (of[SPECPAR_FEATURE_INDIRECT_READS] +
                                                     of[SPECPAR_FEATURE_INDIRECT_WRITES]);
  if (!specpar_scheme_speculates(scheme))
    return TRIAL_NS;
  return TRIAL_NS + scale(time_of(run, 1), instrumented, of[SPECPAR_FEATURE_INSTRUCTIONS]) +
         (specpar_scheme_is_ordered(scheme)
              ? scale(of[SPECPAR_FEATURE_FOOTPRINT], 1, of[SPECPAR_FEATURE_TRIPS])
              : 0);
}

/* A scheme that has not been gaining waits until the process can afford its loss. An inspection
 * that passed need not, once the loop is called again: only reusing a verdict can repay it. */
static void await_allowance(const struct run *run, enum specpar_scheme scheme, uint64_t now) {
  struct account *account = &run->call->pace->accounts[scheme];
  const bool is_first = !account->losses;
  if (has_flag(run, SPECPAR_SITE_FORCED) || account->rests_until > now || account->balance_ns ||
      (is_first && !specpar_scheme_speculates(scheme)) ||
      (account->investing && run->record->calls > 1))
    return;
  const int64_t risk = (int64_t)risk_ns(run, scheme);
  const int64_t credit = !is_first                      ? 0
                         : risk < 2 * (int64_t)TRIAL_NS ? SHORT_TRIAL_CREDIT_NS
                                                        : FIRST_TRIAL_CREDIT_NS;
  const int64_t missing_ns = risk - specpar_allowance(now, ahead_ns(run)) - credit;
  if (missing_ns > 0)
    account->rests_until = now + specpar_allowance_wait(missing_ns);
}

/* One that has just failed does not count, unless it is the last or is due to be tried again. */
static unsigned cheapest_guard(const struct run *run, unsigned candidates, uint64_t now) {
  for (; candidates & (candidates - 1); candidates &= candidates - 1) {
    const struct account *account = &run->call->pace->accounts[__builtin_ctz(candidates)];
    if (!account->has_failed || account->rests_until <= now)
      break;
  }
  return candidates ? __builtin_ctz(candidates) : 0;
}

static struct ranking rank(const struct run *run, unsigned candidates, uint64_t now) {
  specpar_advice_update(run);
  run->record->features.of[SPECPAR_FEATURE_GUARD] = cheapest_guard(run, candidates, now);
  if (has_flag(run, SPECPAR_SITE_FORCED))
    return (struct ranking){candidates != 0, {__builtin_ffs((int)candidates) - 1}};
  struct ranking ranking = specpar_advise_schemes(&run->record->features, candidates);
  const bool is_ample = specpar_age_ns(now) + ahead_ns(run) >= AMPLE_NS;
  /* The loop may be unlike any that the tree has seen. */
  for (unsigned r = 0; r < ranking.count; r++)
    candidates &= ~(1U << ranking.schemes[r]);
  for (; candidates; candidates &= candidates - 1)
    if (is_ample || run->call->pace->accounts[__builtin_ctz(candidates)].balance_ns)
      ranking.schemes[ranking.count++] = __builtin_ctz(candidates);
  return ranking;
}

int specpar_choose(struct run *run, struct choice *choice, uint64_t now) {
  struct pace *pace = run->call->pace;
  uint64_t crowded_until = 0;
  if (!has_flag(run, SPECPAR_SITE_FORCED) && specpar_free_cores(now, &crowded_until) < 2) {
    pace->idle_until = crowded_until;
    return NO_SCHEME;
  }
  const struct ranking ranking = rank(run, choice->candidates, now);
  /* Only a new sample can change the tree's mind, or an unbounded loop that goes on. */
  uint64_t idle_until =
      ranking.count == (unsigned)__builtin_popcount(choice->candidates) ? UINT64_MAX
      : has_flag(run, SPECPAR_SITE_UNBOUNDED) ? now + time_of(run, so_far(run))
                                              : MAX(pace->sample_due, now + LEAST_RETRY_NS);
  for (unsigned r = 0; r < ranking.count; r++) {
    const int scheme = ranking.schemes[r];
    await_allowance(run, scheme, now);
    if (pace->accounts[scheme].rests_until > now) {
      idle_until = MIN(idle_until, pace->accounts[scheme].rests_until);
    } else if (choice->admitted >> scheme & 1 || admit(run, scheme)) {
      choice->admitted |= 1U << scheme;
      run->record->features.of[SPECPAR_FEATURE_SCHEME] = scheme;
      return scheme;
    } else {
      back_off(run, scheme, MAX(now_ns() - now, LEAST_GUARD_NS), true);
      choice->candidates &= ~(1U << scheme);
      /* With a dearer guard the tree may answer otherwise. */
      const int next = specpar_choose(run, choice, now);
      pace->idle_until = MIN(pace->idle_until, MAX(pace->accounts[scheme].rests_until, now + 1));
      return next;
    }
  }
  pace->idle_until = idle_until;
  return NO_SCHEME;
}

static bool is_instrumented(const struct window *window) {
  return window->scheme->undoes || window->scheme->protocol;
}

void specpar_set_limits(struct window *window, uint64_t chunk_ns, uint64_t now) {
  const struct run *run = window->run;
  const int64_t balance_ns = window->account->balance_ns;
  const bool is_timed = run->call->pace->rate;
  chunk_ns = MAX(chunk_ns, run->record->recovery_ns);
  /* A trial whose chunks take longer than all of them would in order has failed. */
  window->patience_ns =
      is_timed && balance_ns <= 0 && is_instrumented(window)
          ? MAX(specpar_allowance(now, ahead_ns(run)), LEAST_RETRY_NS) + chunk_ns * window->threads
          : LEAST_PATIENCE_NS + 16 * chunk_ns;
  window->losing_at = is_timed ? now + MAX(balance_ns, 0) + OVERDRAFT_NS : UINT64_MAX;
}

/* A sample may have met page faults, or only the light end of a triangular nest. The threads' own
 * time limits it from above, and from below too if it is free of instrumentation and waiting. */
static void bound_rate(const struct window *window, enum specpar_scheme scheme, uint64_t kept) {
  const struct run *run = window->run;
  struct pace *pace = run->call->pace;
  const bool is_plain = window->scheme->protocol
                            ? has_flag(run, SPECPAR_SITE_FEW_PIECES) && window->account->is_warm
                            : !is_instrumented(window) && scheme != SPECPAR_WAVEFRONT;
  const bool may_be_low = is_plain && (has_flag(run, SPECPAR_SITE_UNEVEN) || !pace->rate);
  const uint64_t plain_ns =
      window->busy_ns - MIN(window->busy_ns, window->journal_bytes / JOURNAL_BYTES_PER_NS);
  if (kept && (pace->rate || may_be_low))
    specpar_pace_bound(pace, work_of(run, kept), may_be_low ? plain_ns / 4 * 3 : 0,
                       2 * window->busy_ns);
}

/* A window that a conflict cut short counts as one, in the chunks up to it. */
static void note_conflicts(const struct window *window, uint64_t kept) {
  struct pace *pace = window->run->call->pace;
  uint64_t conflicts = window->run->record->conflicts - window->earlier_conflicts;
  if (!window->scheme->protocol && window->setback == SPECPAR_DOOMED) {
    conflicts = 1;
    kept += window->chunks->last - window->chunks->first;
  }
  specpar_pace_conflicted(pace, conflicts, kept);
}

/* What stopped this scheme would stop the dearer ones too, but for an ordered one, which loses far
 * less to it. */
static void answer_setback(const struct window *window, enum specpar_scheme scheme,
                           uint64_t debt_ns, uint64_t elapsed_ns) {
  const struct run *run = window->run;
  const bool is_doomed = window->setback == SPECPAR_DOOMED;
  const struct ranking ordered = rank(run, run->site->schemes & SPECPAR_ORDERED_SCHEMES, now_ns());
  const bool makes_way =
      !window->scheme->protocol && ordered.count &&
      run->call->pace->accounts[ordered.schemes[0]].rests_until < now_ns() &&
      (is_doomed || (window->setback == SPECPAR_LEFT && is_instrumented(window)));
  const uint64_t loss_ns = makes_way ? MAX(debt_ns, ORDERED_TRIAL * elapsed_ns) : debt_ns;
  /* A conflict that a trace has shown would stop the inspector too. */
  if (is_doomed && scheme == SPECPAR_TRACE)
    run->call->pace->accounts[SPECPAR_INSPECT].investing = false;
  for (int next = scheme; loss_ns && next < SPECPAR_SCHEME_COUNT; next++)
    if (has_scheme(run, next) && (next == (int)scheme || (is_doomed && next <= SPECPAR_TRACE)))
      back_off(run, next, loss_ns, true);
}

static void answer_debt(const struct window *window, enum specpar_scheme scheme, uint64_t debt_ns,
                        unsigned fresh_inspections) {
  const struct run *run = window->run;
  struct account *accounts = run->call->pace->accounts;
  if (is_instrumented(window)) /* Its overhead is no accident of timing either. */
    accounts[scheme].losses = MAX(accounts[scheme].losses, 1);
  /* Until the site is called again, an inspection that lost would lose again. */
  back_off(run, scheme, debt_ns, fresh_inspections && run->record->calls == 1);
  /* Where running without a guard does not pay, nothing does. */
  for (int next = scheme + 1; scheme == SPECPAR_RANGES && next < SPECPAR_SCHEME_COUNT; next++)
    accounts[next].rests_until = MAX(accounts[next].rests_until, accounts[scheme].rests_until);
}

void specpar_learn(const struct window *window, enum specpar_scheme scheme, uint64_t kept,
                   uint64_t elapsed_ns) {
  const struct run *run = window->run;
  struct account *account = window->account;
  specpar_crowd_note(elapsed_ns, window->threads, now_ns());
  bound_rate(window, scheme, kept);
  note_conflicts(window, kept);
  const unsigned fresh = scheme == SPECPAR_INSPECT ? run->record->fresh_inspections : 0;
  if (account->investing && !fresh) /* A verdict is being reused, so what it cost is sunk. */
    account->balance_ns = MAX(account->balance_ns, 0);
  account->investing = fresh && window->setback != SPECPAR_DOOMED;
  /* Page faults excuse a first window, but conflicts do not. */
  const bool was_cold =
      !account->is_warm && 16 * (run->record->conflicts - window->earlier_conflicts) < kept;
  account->is_warm = true;
  const int64_t gain_ns = (int64_t)time_of(run, kept) - (int64_t)elapsed_ns;
  /* An investment is outside the allowance, or one that failed would bar every other scheme. */
  specpar_allowance_book(fresh && run->record->calls > 1 ? MAX(gain_ns, -TRIAL_NS) : gain_ns);
  const uint64_t debt_ns = specpar_pace_book(run->call->pace, scheme, work_of(run, kept),
                                             elapsed_ns + elapsed_ns / AFTERMATH_SHARE);
  if (has_flag(run, SPECPAR_SITE_UNBOUNDED) && elapsed_ns < time_of(run, kept))
    specpar_set_credit(run->site, 0);
  if (window->setback != SPECPAR_OK) {
    answer_setback(window, scheme, debt_ns, elapsed_ns);
  } else if (fresh >= MOST_FRESH_INSPECTIONS && has_scheme(run, SPECPAR_TRACE)) {
    run->record->fresh_inspections = 0;
    back_off(run, scheme, elapsed_ns * MOST_FRESH_INSPECTIONS, true);
  } else if (was_cold && debt_ns && debt_ns < COLD_WINDOW_NS) {
    account->balance_ns = -OVERDRAFT_NS / 2;
  } else if (debt_ns && !(fresh && fresh <= INVESTED_INSPECTIONS && run->record->calls > 1)) {
    answer_debt(window, scheme, debt_ns, fresh);
  }
}
