/* Hands a window's chunks to the team, and runs each as the calling thread would have. */
#include "core/config.h"
#include "core/signals.h"
#include "core/window.h"
#include "memory/check.h"
#include "memory/heap.h"
#include "memory/log.h"
#include "memory/private.h"
#include "memory/shadow.h"

#include <errno.h>
#include <fenv.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

enum { STACK_MARGIN = 96 << 10, DEEPEST_STACK = 16 << 20 };
enum { POLLS_PER_CHECKPOINT = 1 << 16 }; /* some tens of microseconds */

/* How many chunks of each worker's share have been claimed, besides its first. */
static struct {
  _Alignas(CACHE_LINE) _Atomic size_t claimed;
} shares[MAX_THREADS];

struct sweep {
  struct window *window;
  size_t count;
  bool in_order;
  void (*action)(struct worker *, struct chunk *, void *);
  void *argument;
};

/* A worker starts on its own run of chunks, which is the same in each call and so still in its
 * cache, and then helps the others. */
static void sweep_chunks(struct worker *worker, void *argument) {
  const struct sweep *sweep = argument;
  const size_t team = worker->team_size;
  for (size_t turn = 0; turn < team; turn++) {
    size_t owner = (worker->id + turn) % team;
    size_t first = howmany(sweep->count * owner, team);
    size_t end = howmany(sweep->count * (owner + 1), team);
    if (!turn && first < end)
      sweep->action(worker, &sweep->window->chunks[first], sweep->argument);
    while (first + 1 < end) {
      /* Relaxed: the counter only divides the chunks; the fork published them. */
      size_t next =
          first + 1 + atomic_fetch_add_explicit(&shares[owner].claimed, 1, memory_order_relaxed);
      if (next >= end)
        break;
      sweep->action(worker, &sweep->window->chunks[next], sweep->argument);
    }
  }
}

/* The oldest chunk that has not finished is then always running. */
static void sweep_in_order(struct worker *worker, void *argument) {
  const struct sweep *sweep = argument;
  for (size_t next = worker->id; next < sweep->count;
       next = worker->team_size +
              atomic_fetch_add_explicit(&shares[0].claimed, 1, memory_order_relaxed))
    sweep->action(worker, &sweep->window->chunks[next], sweep->argument);
}

static void run_sweep(struct sweep sweep) {
  const unsigned threads = MIN(specpar_team_size(), sweep.window->count);
  for (unsigned w = 0; w < threads; w++)
    atomic_store_explicit(&shares[w].claimed, 0, memory_order_relaxed);
  if (sweep.count)
    specpar_team_run(threads, sweep.in_order ? sweep_in_order : sweep_chunks, &sweep);
}

void specpar_window_each(struct window *window, size_t count,
                         void (*action)(struct worker *, struct chunk *, void *), void *argument) {
  run_sweep((struct sweep){window, count, false, action, argument});
}

struct execution {
  struct window *window;
  specpar_body *body;
  femode_t mode; /* the caller's rounding mode */
  int raised;    /* and exception flags */
};

struct attempt {
  const struct execution *execution;
  struct worker *worker;
};

/* A buffered store to a read-only page must fault now, in its chunk, and not during the commit. */
static void probe_buffered_stores(const struct chunk *chunk) {
  EACH_PAGE(page, &chunk->traces[ASIDE]) {
    size_t word = 0;
    while (word < SPECPAR_PAGE_WORDS && !page->bits[WRITES][word])
      word++;
    if (word == SPECPAR_PAGE_WORDS)
      continue;
    volatile _Atomic unsigned char *byte =
        (void *)(page->address + 64 * word + __builtin_ctzll(page->bits[WRITES][word]));
    unsigned char value = atomic_load_explicit(byte, memory_order_relaxed);
    while (!atomic_compare_exchange_strong(byte, &value, value))
      continue;
  }
}

static enum specpar_status call_body(void *argument) {
  const struct attempt *attempt = argument;
  struct chunk *chunk = attempt->worker->chunk;
  if (attempt->worker->window->forms)
    specpar_shadow_open(attempt->worker);
  enum specpar_status status =
      attempt->execution->body(attempt->execution->window->run->context, chunk->state,
                               &attempt->worker->hooks, chunk->first, chunk->last);
  if (status == SPECPAR_OK && attempt->worker->window->forms)
    specpar_shadow_close(attempt->worker);
  if (status == SPECPAR_OK && attempt->worker->window->contained)
    probe_buffered_stores(chunk);
  return status;
}

static void forget_cached_pages(struct worker *worker, const struct chunk *chunk) {
  for (int kind = 0; kind < SPECPAR_KINDS; kind++) {
    EACH_PAGE(page, &chunk->traces[trace_of(kind)]) {
      struct specpar_cached_page *entry = cached_page(&worker->hooks, kind, page->address);
      if (entry->page)
        *entry = (struct specpar_cached_page){0};
    }
  }
}

/* Leaves room for a frame, a hook's slow path and a fault's handler. */
static uintptr_t stack_limit(void) {
  static THREAD_LOCAL uintptr_t limit;
  pthread_attr_t attributes;
  if (!limit && pthread_getattr_np(pthread_self(), &attributes) == 0) {
    void *lowest = NULL;
    size_t size = 0;
    pthread_attr_getstack(&attributes, &lowest, &size);
    pthread_attr_destroy(&attributes);
    limit = (uintptr_t)lowest + (size - MIN(size, DEEPEST_STACK)) + STACK_MARGIN;
  }
  return limit ? limit : UINTPTR_MAX;
}

static enum specpar_status run_direct(struct attempt *attempt) {
  struct worker *worker = attempt->worker;
  if (worker->window->private_plan)
    specpar_private_copy_in(worker);
  call_body(attempt);
  if (worker->window->private_plan)
    specpar_private_copy_out(worker);
  return SPECPAR_OK;
}

static enum specpar_status run_contained(struct attempt *attempt, struct chunk *chunk) {
  struct window *window = attempt->execution->window;
  size_t index = chunk - window->chunks;
  memset(chunk->traces, 0, sizeof chunk->traces);
  chunk->watches = NULL;
  chunk->private_spans = NULL;
  specpar_heap_open(attempt->worker);
  if (window->run->site->flags & SPECPAR_SITE_RECURSES)
    attempt->worker->hooks.stack_limit = stack_limit();
  chunk->checkpoints = 0;
  attempt->worker->hooks.polls_left = POLLS_PER_CHECKPOINT;
  enum specpar_status status =
      window->first_failed < index ? SPECPAR_DOOMED : specpar_contain(call_body, attempt);
  forget_cached_pages(attempt->worker, chunk);
  chunk->stopped = attempt->worker->hooks.stopped;
  if (status != SPECPAR_OK)
    lower_to(&window->first_failed, index);
  return status;
}

static void run_chunk(struct worker *worker, struct chunk *chunk, void *argument) {
  const struct execution *execution = argument;
  const struct specpar_site *site = execution->window->run->site;
  struct attempt attempt = {execution, worker};
  /* Only flags that the caller lacks matter, and clearing is slow. */
  const int news = FE_ALL_EXCEPT & ~execution->raised;
  if (worker->id) {
    fesetmode(&execution->mode);
    if (fetestexcept(news))
      feclearexcept(news);
  }
  worker->window = execution->window;
  worker->chunk = chunk;
  memcpy(chunk->state, chunk->start, site->recurrence_size);
  uint64_t began = now_ns();
  errno = 0;
  specpar_log_open(worker);
  chunk->status = worker->window->contained ? run_contained(&attempt, chunk) : run_direct(&attempt);
  specpar_log_close(worker);
  chunk->error_number = site->flags & SPECPAR_SITE_ERRNO ? errno : 0;
  chunk->busy_ns = now_ns() - began;
  /* Release: publishes the traces to other chunks' checkpoints, and the log to its replayer. */
  atomic_store_explicit(&chunk->finished, true, memory_order_release);
  if (worker->window->replay && !worker->window->contained)
    specpar_log_retire(worker->window);
  chunk->worker = worker->id;
  chunk->exceptions = fetestexcept(news);
  if (chunk->exceptions)
    feclearexcept(news);
}

static bool provide(char **memory, size_t *size, size_t wanted) {
  if (*size < wanted) {
    free(*memory);
    *memory = aligned_alloc(SPECPAR_PAGE_SIZE, roundup(wanted, SPECPAR_PAGE_SIZE));
    *size = *memory ? wanted : 0;
  }
  return *size >= wanted;
}

static bool provide_memory(const struct window *window) {
  const size_t locals = window->run->site->locals_size;
  const size_t copies = window->private_plan ? window->private_plan->size
                        : window->forms      ? specpar_shadow_size(window)
                                             : 0;
  if (copies == SIZE_MAX)
    return false;
  for (unsigned w = 0; (locals || copies) && w < specpar_team_size(); w++) {
    struct worker *worker = specpar_team_worker(w);
    if (!provide(&worker->hooks.locals, &worker->locals_size, locals) ||
        !provide(&worker->private_memory, &worker->private_size, copies))
      return false;
  }
  return true;
}

size_t specpar_window_execute(struct window *window, specpar_body *body, size_t count,
                              const struct hazard *hazards) {
  struct execution execution = {window, body, .raised = fetestexcept(FE_ALL_EXCEPT)};
  fegetmode(&execution.mode);
  if (!provide_memory(window)) {
    window->count = window->kept = 0;
    window->setback = SPECPAR_FULL;
    return 0;
  }
  window->first_failed = window->running_count = count;
  window->contained = hazards;
  for (size_t c = 0; c < count; c++)
    atomic_store_explicit(&window->chunks[c].finished, false, memory_order_relaxed);
  if (hazards) {
    window->hazards = hazards;
    specpar_faults_catch();
  }
  run_sweep((struct sweep){window, count, window->replay && !hazards, run_chunk, &execution});
  size_t failed = window->first_failed;
  if (failed < count)
    specpar_window_cut(window, failed, window->chunks[failed].status);
  return failed;
}

/* A chunk that read a stale value may never end by itself. It is stopped if an earlier chunk has
 * failed, if a finished one conflicts with it, or at last if it has run for too long. */
void __specpar_checkpoint(struct specpar_worker *hooks) {
  struct window *window = worker_of(hooks)->window;
  struct chunk *chunk = worker_of(hooks)->chunk;
  hooks->polls_left = POLLS_PER_CHECKPOINT;
  if (window->first_failed < (size_t)(chunk - window->chunks))
    __specpar_abandon(SPECPAR_DOOMED);
  uint64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (!chunk->checkpoints++)
    chunk->first_checkpoint_ns = now;
  if (now - chunk->first_checkpoint_ns > window->patience_ns)
    __specpar_abandon(SPECPAR_OVERDUE);
  /* Comparing traces is dear, so the time between comparisons doubles. */
  if (chunk->checkpoints >= 2 && powerof2(chunk->checkpoints) &&
      specpar_check_running(window, chunk))
    __specpar_abandon(SPECPAR_DOOMED);
}
