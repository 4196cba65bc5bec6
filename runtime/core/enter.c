/* The runtime's entry point. It decides who runs the next iterations, the team or the caller's own
 * loop, and carries on until the loop is finished or the caller has to take over. */
#include "core/config.h"
#include "core/signals.h"
#include "policy/shape.h"

#include <errno.h>
#include <fenv.h>

enum {
  WORTH_A_FORK_NS = 16 * MICROSECOND, /* some five times what a window costs */
  AFTERMATH_SHARE = 8, /* Data left in other caches slows what follows by about this share. */
  WORTH_A_TEAM_NS = 5 * MILLISECOND, /* some three times what starting the team costs */
  UNWATCHED_NS = 30 * MICROSECOND,   /* small calls that pass the inline gate for each entry */
  LONG_WAIT_NS = 1 * MILLISECOND,    /* repays asking which signals have handlers */
  LONGEST_HEAD_START_NS = 300 * MICROSECOND,
  LONGEST_SHORT_CALL_NS = 3 * MILLISECOND,
  LONGEST_WHOLE_SAMPLE_NS = 200 * MILLISECOND,
  LEAST_PATIENCE_NS = 20 * MILLISECOND,
  HEAVY_WORK = 50 * 1000 * 1000,  /* surely more than WORTH_A_TEAM_NS */
  FEW_ITERATIONS_PER_THREAD = 16, /* so few that timing one alone would cost too much */
  MOST_FORCED_TINY_CALLS = 4096,  /* Millions of them would take minutes, and show nothing new. */
  LONG_ITERATION_NS = 20 * MICROSECOND,
  JOURNAL_BYTES_PER_NS = 2, /* at the least, as a body writes them */
  REPAIR_TRIAL = 8,         /* times a window that another scheme lost to a conflict or an exit */
  INVESTED_INSPECTIONS = 5, /* in a row may lose time, since their verdicts may repay it */
  MOST_FRESH_INSPECTIONS = 16, /* in a row, before `trace` gets a turn */
};

static const struct scheme *const SCHEMES[SPECPAR_SCHEME_COUNT] = {
    [SPECPAR_STATIC] = &specpar_direct,
    [SPECPAR_RANGES] = &specpar_direct,
    [SPECPAR_WAVEFRONT] = &specpar_wavefront,
    [SPECPAR_INSPECT] = &specpar_inspect,
    [SPECPAR_TRACE] = &specpar_trace,
    [SPECPAR_REPAIR] = &specpar_repair,
    [SPECPAR_SERIAL_COMMIT] = &specpar_serial_commit,
    [SPECPAR_PIPELINED_COMMIT] = &specpar_pipelined_commit,
    [SPECPAR_IN_PLACE] = &specpar_in_place,
    [SPECPAR_FORWARD] = &specpar_forward,
    [SPECPAR_CHECK_ONLY] = &specpar_check_only,
};

static bool has_flag(const struct run *run, enum specpar_site_flags flag) {
  return run->site->flags & flag;
}

static bool has_scheme(const struct run *run, enum specpar_scheme scheme) {
  return run->site->schemes >> scheme & 1;
}

/* `check-only` has no turn of its own, but takes those of `trace`. */
static unsigned scheduled_schemes(const struct run *run) {
  return run->site->schemes & ~(1U << SPECPAR_CHECK_ONLY);
}

static const struct scheme *implementation(const struct run *run, enum specpar_scheme scheme) {
  if (scheme == SPECPAR_TRACE && has_scheme(run, SPECPAR_CHECK_ONLY) && specpar_may_check_only(run))
    return &specpar_check_only;
  return scheme == SPECPAR_INSPECT && has_flag(run, SPECPAR_SITE_UNIFORM) ? &specpar_inspect_once
                                                                          : SCHEMES[scheme];
}

static uint64_t remaining(const struct run *run) { return run->call->trips - run->done; }

static uint64_t work_of(const struct run *run, uint64_t iterations) {
  return scale(iterations, run->call->unit, 1);
}

static void set_credit(struct specpar_site *site, uint64_t credit) {
  atomic_store_explicit((_Atomic int64_t *)&site->credit, (int64_t)MIN(credit, INT64_MAX / 2),
                        memory_order_relaxed);
}

/* Lets calls that add up to so much work skip the runtime, unless statistics are to count them. */
static void give_credit(struct specpar_site *site, uint64_t work) {
  if (!(site->flags & SPECPAR_SITE_UNBOUNDED))
    set_credit(site, specpar_config()->statistics ? 0 : work);
}

/* Nothing tells the runtime that an unbounded loop ended in its caller's hands. So each call that
 * enters doubles the iterations that the next runs first, until a window pays. Short calls then
 * end before they enter. */
static void lengthen_head_start(const struct run *run) {
  const uint64_t credit =
      atomic_load_explicit((_Atomic int64_t *)&run->site->credit, memory_order_relaxed);
  const uint64_t most = specpar_pace_work(run->call->pace, LONGEST_HEAD_START_NS) / run->call->unit;
  set_credit(run->site, MIN(2 * credit + 1, run->call->pace->rate ? most : UINT32_MAX));
}

/* Hands the caller some iterations. It enters again after them unless they end the loop. */
static uint64_t step(struct run *run, uint64_t iterations) {
  struct specpar_call *call = run->call;
  if (iterations >= remaining(run) && call->finishes) {
    count(&run->record->iterations, remaining(run));
    return SPECPAR_TO_THE_END;
  }
  call->step = MAX(whole_vectors(run, MIN(iterations, remaining(run))), 1);
  count(&run->record->iterations, call->step);
  call->elapsed += run->done + call->step;
  return call->step;
}

static uint64_t leave_to_caller(struct run *run) {
  count(&run->record->iterations, has_flag(run, SPECPAR_SITE_UNBOUNDED) ? 0 : remaining(run));
  return SPECPAR_TO_THE_END;
}

static enum specpar_status call_prepare(void *argument) {
  const struct run *run = argument;
  return run->site->prepare(run->context) ? SPECPAR_OK : SPECPAR_DOOMED;
}

/* A pointer to the caller's errno would miss what libm sets in a worker's. */
static bool reaches_errno(const struct run *run) {
  const uintptr_t *words = (const uintptr_t *)(state_of(run) + run->site->state_size);
  for (; (const char *)words < run->context + run->site->context_size; words++)
    if (*words == (uintptr_t)&errno)
      return true;
  return false;
}

static bool prepare(struct run *run) {
  enum specpar_status status = SPECPAR_OK;
  if (has_flag(run, SPECPAR_SITE_RISKY)) {
    sigset_t mask;
    specpar_signals_hold(false, &mask);
    specpar_faults_catch();
    status = specpar_contain(call_prepare, run);
    specpar_signals_restore(&mask);
  } else {
    status = call_prepare(run);
  }
  return status == SPECPAR_OK && !(has_flag(run, SPECPAR_SITE_ERRNO) && reaches_errno(run));
}

/* When the first of the site's schemes may be tried again. */
static uint64_t end_of_rest(const struct run *run, unsigned schemes) {
  uint64_t end = UINT64_MAX;
  for (; schemes; schemes &= schemes - 1)
    end = MIN(end, run->call->pace->accounts[__builtin_ctz(schemes)].rests_until);
  return end;
}

static void back_off(struct run *run, enum specpar_scheme scheme, uint64_t loss_ns,
                     bool conflicted) {
  if (has_flag(run, SPECPAR_SITE_FORCED))
    return;
  specpar_pace_rest(run->call->pace, scheme, loss_ns, conflicted, now_ns());
  count(&run->record->backoffs, 1);
}

/* Of `candidates`, keeps the schemes that may be used in this entry, as far as the first that is
 * not resting, and returns that one. */
static int choose(struct run *run, unsigned *candidates, unsigned *admitted, uint64_t now) {
  for (unsigned left = *candidates; left; left &= left - 1) {
    const int scheme = __builtin_ctz(left);
    if (run->call->pace->accounts[scheme].rests_until > now)
      continue;
    if (*admitted >> scheme & 1)
      return scheme;
    bool passes = SCHEMES[scheme]->admit(run);
    count(&run->record->guard_failures, !passes);
    if (passes && ((SCHEMES[scheme]->undoes && !has_flag(run, SPECPAR_SITE_DEFERS_STORES)) ||
                   !specpar_program_handles_faults(has_flag(run, SPECPAR_SITE_DIVIDES)))) {
      *admitted |= 1U << scheme;
      return scheme;
    }
    *candidates &= ~(1U << scheme);
    back_off(run, scheme, now_ns() - now, true);
  }
  return -1;
}

/* The team starts once the loops that could have used it add up to more than it costs. */
static bool team_is_worth_it(uint64_t expected_ns) {
  static uint64_t forgone_ns;
  forgone_ns += MIN(expected_ns, WORTH_A_TEAM_NS);
  return specpar_team_started() || forgone_ns >= WORTH_A_TEAM_NS;
}

static void learn(struct run *run, enum specpar_scheme scheme, const struct window *window,
                  uint64_t kept, uint64_t elapsed_ns) {
  struct pace *pace = run->call->pace;
  /* A sample may have met page faults, or only the light end of a triangular nest. The threads' own
   * time limits it from above, and from below too if it is free of instrumentation and waiting. */
  const bool is_instrumented = window->scheme->undoes || window->scheme->protocol;
  const bool is_plain = window->scheme->protocol ? has_flag(run, SPECPAR_SITE_FEW_PIECES)
                                                 : !is_instrumented && scheme != SPECPAR_WAVEFRONT;
  const bool may_be_low = is_plain && (has_flag(run, SPECPAR_SITE_UNEVEN) || !pace->rate);
  const uint64_t plain_ns =
      window->busy_ns - MIN(window->busy_ns, window->journal_bytes / JOURNAL_BYTES_PER_NS);
  if (kept && (pace->rate || may_be_low))
    specpar_pace_bound(pace, work_of(run, kept), may_be_low ? plain_ns / 4 * 3 : 0,
                       2 * window->busy_ns);
  const unsigned fresh = scheme == SPECPAR_INSPECT ? run->record->fresh_inspections : 0;
  struct account *account = &pace->accounts[scheme];
  if (account->investing && !fresh) /* A verdict is being reused, so what it cost is sunk. */
    account->balance_ns = MAX(account->balance_ns, 0);
  account->investing = fresh;
  const uint64_t debt_ns = specpar_pace_book(pace, scheme, work_of(run, kept),
                                             elapsed_ns + elapsed_ns / AFTERMATH_SHARE);
  if (has_flag(run, SPECPAR_SITE_UNBOUNDED) &&
      elapsed_ns < specpar_pace_time(pace, work_of(run, kept)))
    set_credit(run->site, 0);
  if (window->setback != SPECPAR_OK) {
    /* What stopped this scheme would stop the dearer ones too, but for `repair`, which loses far
     * less to it. */
    const bool repairs =
        scheme < SPECPAR_REPAIR && has_scheme(run, SPECPAR_REPAIR) &&
        pace->accounts[SPECPAR_REPAIR].rests_until < now_ns() &&
        (window->setback == SPECPAR_DOOMED || (window->setback == SPECPAR_LEFT && is_instrumented));
    const uint64_t loss_ns = repairs ? MAX(debt_ns, REPAIR_TRIAL * elapsed_ns) : debt_ns;
    for (int next = scheme; loss_ns && next < SPECPAR_SCHEME_COUNT; next++)
      if (has_scheme(run, next) &&
          (next == (int)scheme || (window->setback == SPECPAR_DOOMED && next < SPECPAR_REPAIR)))
        back_off(run, next, loss_ns, true);
  } else if (fresh >= MOST_FRESH_INSPECTIONS && has_scheme(run, SPECPAR_TRACE)) {
    run->record->fresh_inspections = 0;
    back_off(run, scheme, elapsed_ns * MOST_FRESH_INSPECTIONS, true);
  } else if (debt_ns && !(fresh && fresh <= INVESTED_INSPECTIONS && run->record->calls > 1)) {
    if (is_instrumented) /* Its overhead is no accident of timing either. */
      account->losses = MAX(account->losses, 1);
    /* Until the site is called again, an inspection that lost would lose again. */
    back_off(run, scheme, debt_ns, fresh && run->record->calls == 1);
    /* Where running without a guard does not pay, nothing does. */
    for (int next = scheme + 1; scheme == SPECPAR_RANGES && next < SPECPAR_SCHEME_COUNT; next++)
      pace->accounts[next].rests_until =
          MAX(pace->accounts[next].rests_until, pace->accounts[scheme].rests_until);
  }
}

/* Returns the number of iterations that the caller must run before the next window. */
static uint64_t run_window(struct run *run, enum specpar_scheme scheme) {
  struct account *account = &run->call->pace->accounts[scheme];
  struct record *record = run->record;
  struct window window = {.run = run, .scheme = implementation(run, scheme), .account = account};
  const struct shape shape = specpar_shape_next(run, window.scheme, account);
  window.patience_ns =
      LEAST_PATIENCE_NS + 16 * MAX(shape.expected_ns / shape.chunks, record->recovery_ns);
  const uint64_t began = now_ns(), done_before = run->done;
  sigset_t mask;
  specpar_signals_hold(!shape.expected_ns || shape.expected_ns > LONG_WAIT_NS, &mask);
  specpar_window_run(&window, shape.iterations, shape.chunks);
  specpar_signals_restore(&mask);

  const uint64_t now = now_ns(), kept = run->done - done_before;
  record->kept[window.scheme == &specpar_check_only ? SPECPAR_CHECK_ONLY : scheme] += kept;
  count(&record->window_ns, now - began);
  count(&record->serial_ns, now - began - window.team_ns + window.serial_ns);
  count(&record->parallel_ns, window.parallel_ns);
  count(&record->iterations, kept);
  count(&record->cold_exits, window.setback == SPECPAR_LEFT);
  count(&record->contained, window.setback == SPECPAR_FAULTED || window.setback == SPECPAR_OVERDUE);
  record->tiny_calls +=
      window.setback == SPECPAR_LEFT && specpar_is_tiny(run, run->call->elapsed + run->done);
  specpar_shape_adapt(&window, shape, now - began, account);
  if (!has_flag(run, SPECPAR_SITE_FORCED))
    learn(run, scheme, &window, kept, now - began);

  /* A stretch that keeps failing is crossed in ever longer steps. */
  run->call->setbacks = window.kept > 1 ? 0 : MIN(run->call->setbacks + 1, 32);
  run->call->recovering = window.setback == SPECPAR_OVERDUE;
  if (run->call->setbacks > 3)
    return MAX(window.redo, shape.iterations << (run->call->setbacks - 4));
  return window.redo;
}

/* How many iterations to time sequentially now, if any. */
static uint64_t sample_length(const struct run *run, uint64_t now) {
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

static unsigned promising_schemes(const struct run *run) {
  const struct specpar_call *call = run->call;
  unsigned schemes = scheduled_schemes(run);
  if (has_flag(run, SPECPAR_SITE_DEAR_SLICE) && run->record->calls == 1)
    schemes &= ~(1U << SPECPAR_INSPECT);
  /* Trying a handful of long iterations costs as much as running them, and they seldom pass. */
  if (run->record->last_trips < SPECPAR_FEWEST_SPECULATED &&
      specpar_pace_time(call->pace, call->unit) > LONG_ITERATION_NS)
    schemes &= ~(1U << SPECPAR_TRACE | 1U << SPECPAR_REPAIR |
                 !has_flag(run, SPECPAR_SITE_UNIFORM) << SPECPAR_INSPECT);
  return schemes;
}

static uint64_t run_loop(struct run *run) {
  const bool forced = has_flag(run, SPECPAR_SITE_FORCED);
  struct specpar_call *call = run->call;
  unsigned candidates = forced ? scheduled_schemes(run) : promising_schemes(run), admitted = 0;
  run->record->tiny_calls += specpar_is_tiny(run, call->trips);
  if (forced && call->entries == 1 && run->record->tiny_calls > MOST_FORCED_TINY_CALLS)
    return step(run, SPECPAR_TINY_WORK / call->unit + 1);

  while (remaining(run) > 1) {
    const uint64_t now = now_ns();
    const uint64_t expected_ns = specpar_pace_time(call->pace, work_of(run, remaining(run)));
    const uint64_t sample = forced ? 0 : sample_length(run, now);
    if (sample)
      return step(run, sample);
    call->sampling = false;
    if (!forced && call->pace->rate && expected_ns < WORTH_A_FORK_NS) {
      uint64_t unwatched_ns = has_flag(run, SPECPAR_SITE_RISKY) ? 8 * UNWATCHED_NS : UNWATCHED_NS;
      if (call->entries == 1 && !run->done)
        give_credit(run->site, scale(call->work, unwatched_ns, expected_ns));
      return leave_to_caller(run);
    }
    const int scheme = choose(run, &candidates, &admitted, now);
    if (scheme < 0 && candidates)
      return step(run,
                  specpar_pace_work(call->pace, end_of_rest(run, candidates) - now) / call->unit);
    /* An unbounded loop is taken to run about as long again as it has so far. */
    const uint64_t so_far = call->elapsed + run->done + 1;
    const bool is_unbounded = has_flag(run, SPECPAR_SITE_UNBOUNDED);
    if (scheme >= 0 && !forced && is_unbounded &&
        !team_is_worth_it(specpar_pace_time(call->pace, work_of(run, so_far))))
      return step(run, so_far);
    if (scheme < 0 ||
        (!forced && !is_unbounded && call->pace->rate && !team_is_worth_it(expected_ns)) ||
        fegetexcept() || !specpar_team_start())
      return leave_to_caller(run);
    const uint64_t redo = run_window(run, scheme);
    if (redo)
      return step(run, redo);
  }
  return call->finishes && !remaining(run) ? SPECPAR_FINISHED : step(run, remaining(run) + 1);
}

static struct pace *pace_for(const struct run *run, uint64_t work) {
  return &run->record->paces[specpar_size_class(work)];
}

/* Whether a call like the last would be over before any scheme has finished resting. */
static bool still_resting(struct run *run, uint64_t now) {
  struct specpar_call *call = run->call;
  uint64_t work =
      has_flag(run, SPECPAR_SITE_COUNTED) ? call->work : work_of(run, run->record->last_trips);
  call->pace = pace_for(run, work);
  return now < call->pace->sample_due &&
         now + specpar_pace_time(call->pace, work) < end_of_rest(run, scheduled_schemes(run));
}

static uint64_t enter(struct run *run, uint64_t now) {
  struct specpar_call *call = run->call;
  struct record *record = run->record;
  if (call->entries > 1) {
    if (call->recovering)
      record->recovery_ns = now - call->step_began;
    else if (call->sampling)
      specpar_pace_sampled(call->pace, work_of(run, call->step), now - call->step_began, now);
    call->recovering = call->sampling = false;
  } else if (!has_flag(run, SPECPAR_SITE_UNBOUNDED) && still_resting(run, now)) {
    return leave_to_caller(run);
  }
  if (!prepare(run)) {
    count(&record->guard_failures, 1);
    record->failed_preparations = MIN(record->failed_preparations + 1, 12);
    if (!has_flag(run, SPECPAR_SITE_FORCED))
      give_credit(run->site, scale(call->work, (1 << record->failed_preparations) - 2, 1));
    return SPECPAR_TO_THE_END;
  }
  record->failed_preparations = 0;
  if (call->entries == 1) {
    record->last_trips = call->trips;
    call->pace = pace_for(run, work_of(run, call->trips));
    if (has_flag(run, SPECPAR_SITE_UNBOUNDED) && !has_flag(run, SPECPAR_SITE_FORCED))
      lengthen_head_start(run);
  }
  return run_loop(run);
}

uint64_t SPECPAR_ENTER(struct specpar_site *site, char *context) {
  const uint64_t now = now_ns();
  struct specpar_call *call = (struct specpar_call *)context;
  struct run run = {.site = site, .context = context, .call = call, .error_number = errno};
  run.record = specpar_record_of(site);
  uint64_t answer = SPECPAR_TO_THE_END;
  if (run.record && !call->entries) {
    *call = (struct specpar_call){call->work, MAX(call->unit, 1), .trips = 0};
    call->trips = has_flag(&run, SPECPAR_SITE_COUNTED) ? call->work / call->unit : 0;
    count(&run.record->calls, 1);
    give_credit(site, 0);
  }
  call->entries++;
  if (run.record && specpar_team_take(has_flag(&run, SPECPAR_SITE_FORCED))) {
    if (specpar_config()->disabled || specpar_team_size() < 2) {
      set_credit(site, specpar_config()->statistics ? 0 : UINT64_MAX);
      answer = leave_to_caller(&run);
    } else {
      answer = enter(&run, now);
    }
    specpar_faults_release();
    specpar_team_release();
  }
  if (answer != SPECPAR_TO_THE_END && answer != SPECPAR_FINISHED)
    call->step_began = now_ns();
  errno = run.error_number;
  return answer;
}
