/* Hands a window's chunks to the team, and runs each as the calling thread would have. */
#include "core/config.h"

#include "core/polls.h"
#include "core/signals.h"
#include "core/window.h"
#include "memory/check.h"
#include "memory/heap.h"
#include "memory/journal.h"
#include "memory/log.h"
#include "memory/private.h"
#include "memory/shadow.h"

#include <errno.h>
#include <fenv.h>

#include <stdlib.h>
#include <string.h>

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
  const unsigned threads = MIN(sweep.window->threads, sweep.window->count);
  for (unsigned w = 0; w < threads; w++)
    atomic_store_explicit(&shares[w].claimed, 0, memory_order_relaxed);
  const uint64_t began = now_ns();
  if (sweep.count)
    specpar_team_run(threads, sweep.in_order ? sweep_in_order : sweep_chunks, &sweep);
  const uint64_t elapsed_ns = now_ns() - began;
  sweep.window->team_ns += elapsed_ns;
  sweep.window->parallel_ns += threads * elapsed_ns;
}

void specpar_window_each(struct window *window, size_t count,
                         void (*action)(struct worker *, struct chunk *, void *), void *argument) {
  run_sweep((struct sweep){window, count, false, action, argument});
}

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
  struct worker *worker = argument;
  const struct window *window = worker->window;
  struct chunk *chunk = worker->chunk;
  if (window->forms)
    specpar_shadow_open(worker);
  enum specpar_status status =
      window->body(window->run->context, window->sequence ? chunk->start : chunk->state,
                   &worker->hooks, chunk->first, chunk->last);
  if (status == SPECPAR_OK && window->forms)
    specpar_shadow_close(worker);
  if (status == SPECPAR_OK && window->contained && !window->sequence)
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

static enum specpar_status run_direct(struct worker *worker) {
  if (worker->window->private_plan)
    specpar_private_copy_in(worker);
  call_body(worker);
  if (worker->window->private_plan)
    specpar_private_copy_out(worker);
  return SPECPAR_OK;
}

static enum specpar_status run_contained(struct worker *worker) {
  specpar_heap_open(worker);
  specpar_polls_begin(worker);
  const enum specpar_status status = specpar_contain(call_body, worker);
  worker->chunk->stopped = worker->hooks.stopped;
  return status;
}

static enum specpar_status run_journalled(struct worker *worker) {
  specpar_journal_begin(worker);
  const enum specpar_status status = run_contained(worker);
  specpar_journal_end(worker, status);
  return status;
}

static enum specpar_status run_traced(struct worker *worker) {
  struct window *window = worker->window;
  struct chunk *chunk = worker->chunk;
  size_t index = chunk - window->chunks;
  memset(chunk->traces, 0, sizeof chunk->traces);
  chunk->watches = NULL;
  chunk->private_spans = NULL;
  chunk->allocated = NULL;
  enum specpar_status status =
      window->first_failed < index ? SPECPAR_DOOMED : run_contained(worker);
  forget_cached_pages(worker, chunk);
  if (status != SPECPAR_OK)
    lower_to(&window->first_failed, index);
  return status;
}

static enum specpar_status run_logged(struct worker *worker) {
  struct chunk *chunk = worker->chunk;
  memcpy(chunk->state, chunk->start, worker->window->run->site->recurrence_size);
  specpar_log_open(worker);
  const enum specpar_status status =
      worker->window->contained ? run_traced(worker) : run_direct(worker);
  specpar_log_close(worker);
  return status;
}

/* Only flags that the caller lacks matter, and clearing is slow. */
int specpar_take_exceptions(const struct window *window) {
  const int news = fetestexcept(FE_ALL_EXCEPT & ~window->raised);
  if (news)
    feclearexcept(news);
  return news;
}

void specpar_stand_in(const struct worker *worker, const struct window *window) {
  if (worker->id) {
    fesetmode(&window->mode);
    specpar_take_exceptions(window);
  }
}

void specpar_chunk_run(struct worker *worker, struct chunk *chunk, void *argument) {
  struct window *window = worker->window = argument;
  worker->chunk = chunk;
  if (!window->sequence)
    specpar_stand_in(worker, window);
  uint64_t began = now_ns();
  errno = 0;
  chunk->status = window->sequence ? run_journalled(worker) : run_logged(worker);
  chunk->error_number = window->run->site->flags & SPECPAR_SITE_ERRNO ? errno : 0;
  chunk->busy_ns = now_ns() - began;
  /* Release: publishes the traces to other chunks' checkpoints, and the log to its replayer. */
  atomic_store_explicit(&chunk->finished, true, memory_order_release);
  if (window->replay && !window->contained)
    specpar_log_retire(window);
  atomic_store_explicit(&chunk->worker, worker->id, memory_order_relaxed);
  chunk->exceptions = specpar_take_exceptions(window);
}

static bool provide(char **memory, size_t *size, size_t wanted) {
  if (*size < wanted) {
    free(*memory);
    *memory = aligned_alloc(SPECPAR_PAGE_SIZE, roundup(wanted, SPECPAR_PAGE_SIZE));
    *size = *memory ? wanted : 0;
  }
  return *size >= wanted;
}

bool specpar_window_equip(struct window *window, specpar_body *body) {
  window->body = body;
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
  if (!specpar_window_equip(window, body)) {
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
  run_sweep((struct sweep){window, count, window->replay && !hazards, specpar_chunk_run, window});
  size_t failed = window->first_failed;
  if (failed < count)
    specpar_window_cut(window, failed, window->chunks[failed].status);
  return failed;
}
