/* The runtime's entry point. It decides who runs the next iterations, the team or the caller's own
 * loop, and carries on until the loop is finished or the caller has to take over. */
#include "core/config.h"
#include "core/signals.h"
#include "policy/choice.h"
#include "policy/gate.h"
#include "policy/shape.h"

#include <errno.h>
#include <fenv.h>

enum {
  LONG_WAIT_NS = 1 * MILLISECOND, /* repays asking which signals have handlers */

  MOST_FORCED_TINY_CALLS = 4096, /* Millions of them would take minutes, and show nothing new. */
};

/* Hands the caller some iterations. It enters again after them unless they end the loop. */
static uint64_t step(struct run *run, uint64_t iterations) {
  struct specpar_call *call = run->call;
  /* Even a short step ends where a vector does, or all later ones would group other iterations. */
  if (has_flag(run, SPECPAR_SITE_VECTOR) && !has_flag(run, SPECPAR_SITE_FORCED) &&
      iterations < remaining(run))
    iterations =
        MAX((so_far(run) + iterations) / VECTOR_STEP, so_far(run) / VECTOR_STEP + 1) * VECTOR_STEP -
        so_far(run);
  else if (iterations < remaining(run))
    iterations = whole_vectors(run, iterations);
  if (iterations >= remaining(run) && call->finishes) {
    count(&run->record->iterations, remaining(run));
    return SPECPAR_TO_THE_END;
  }
  call->step = MAX(MIN(iterations, remaining(run)), 1);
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

/* Returns the number of iterations that the caller must run before the next window. */
static uint64_t run_window(struct run *run, enum specpar_scheme scheme) {
  struct account *account = &run->call->pace->accounts[scheme];
  struct record *record = run->record;
  struct window window = {
      .run = run, .scheme = specpar_scheme_for(run, scheme), .account = account};
  const struct shape shape = specpar_shape_next(run, window.scheme, account);
  record->threads = window.threads = account->threads;
  window.earlier_conflicts = record->conflicts;
  const uint64_t began = now_ns(), done_before = run->done;
  specpar_set_limits(&window, shape.expected_ns / shape.chunks, began);
  sigset_t mask;
  specpar_signals_hold(!shape.expected_ns || shape.expected_ns > LONG_WAIT_NS, &mask);
  specpar_window_run(&window, shape.iterations, shape.chunks);
  specpar_signals_restore(&mask);

  const uint64_t now = now_ns(), kept = run->done - done_before;
  record->kept[window.scheme == &specpar_check_only ? SPECPAR_CHECK_ONLY : scheme] += kept;
  count(&record->window_ns, now - began);
  account->serial_ns = now - began - window.team_ns + window.serial_ns;
  account->parallel_ns = window.parallel_ns;
  count(&record->serial_ns, account->serial_ns);
  count(&record->parallel_ns, account->parallel_ns);
  record->longest_run = MAX(record->longest_run, so_far(run));
  count(&record->iterations, kept);
  count(&record->cold_exits, window.setback == SPECPAR_LEFT);
  count(&record->contained, window.setback == SPECPAR_FAULTED || window.setback == SPECPAR_OVERDUE);
  record->tiny_calls += window.setback == SPECPAR_LEFT && specpar_is_tiny(run, so_far(run));
  specpar_shape_adapt(&window, shape, now - began, account);
  if (!has_flag(run, SPECPAR_SITE_FORCED))
    specpar_learn(&window, scheme, kept, now - began);

  /* A stretch that keeps failing is crossed in ever longer steps. */
  run->call->setbacks =
      window.kept > 1 || kept == shape.iterations ? 0 : MIN(run->call->setbacks + 1, 32);
  run->call->recovering = window.setback == SPECPAR_OVERDUE;
  if (run->call->setbacks > 3)
    return MAX(window.redo, shape.iterations << (run->call->setbacks - 4));
  return window.redo;
}

static uint64_t run_loop(struct run *run) {
  const bool forced = has_flag(run, SPECPAR_SITE_FORCED);
  const bool is_unbounded = has_flag(run, SPECPAR_SITE_UNBOUNDED);
  struct specpar_call *call = run->call;
  struct choice choice = specpar_choice_begin(run);
  run->record->tiny_calls += specpar_is_tiny(run, call->trips);
  if (forced && call->entries == 1 && run->record->tiny_calls > MOST_FORCED_TINY_CALLS)
    return step(run, SPECPAR_TINY_WORK / call->unit + 1);

  while (remaining(run) > 1) {
    const uint64_t now = now_ns();
    const uint64_t sample = forced ? 0 : specpar_sample_length(run, now);
    if (sample)
      return step(run, sample);
    call->sampling = false;
    /* An unbounded loop is taken to run about as long again as it has so far. */
    const uint64_t expected = is_unbounded ? so_far(run) + 1 : remaining(run);
    const bool is_timed = !forced && call->pace->rate;
    if (is_timed && time_of(run, remaining(run)) < WORTH_A_FORK_NS) {
      specpar_skip_calls(run);
      return leave_to_caller(run);
    }
    const int scheme = specpar_choose(run, &choice, now);
    if (scheme == NO_SCHEME && !choice.candidates)
      return leave_to_caller(run);
    if (scheme == NO_SCHEME)
      return step(run, specpar_pace_work(call->pace, call->pace->idle_until - now) / call->unit);
    if (is_timed && !specpar_team_is_worth_it(time_of(run, expected), now))
      return step(run, expected);
    if (fegetexcept() || !specpar_team_start())
      return leave_to_caller(run);
    const uint64_t redo = run_window(run, scheme);
    if (redo && remaining(run))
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
         now + specpar_pace_time(call->pace, work) < call->pace->idle_until;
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
      specpar_give_credit(run->site, scale(call->work, (1 << record->failed_preparations) - 2, 1));
    return SPECPAR_TO_THE_END;
  }
  record->failed_preparations = 0;
  if (call->entries == 1) {
    record->last_trips = call->trips;
    call->pace = pace_for(run, work_of(run, call->trips));
    if (has_flag(run, SPECPAR_SITE_UNBOUNDED) && !has_flag(run, SPECPAR_SITE_FORCED))
      specpar_lengthen_head_start(run);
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
    specpar_give_credit(site, 0);
  }
  call->entries++;
  if (run.record && specpar_team_take(has_flag(&run, SPECPAR_SITE_FORCED))) {
    if (specpar_config()->disabled || specpar_team_size() < 2) {
      specpar_set_credit(site, specpar_config()->statistics ? 0 : UINT64_MAX);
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
