/* Cuts a window into chunks, and commits the chunks that its scheme keeps. */
#include "core/window.h"

#include "core/signals.h"
#include "memory/heap.h"
#include "memory/log.h"
#include "schemes/scheme.h"

#include <errno.h>
#include <fenv.h>
#include <stdlib.h>
#include <string.h>

/* Storage for the chunks and their states, reused by every window. */
static void *storage;
static size_t storage_size;

static bool lay_out(struct window *window, uint64_t iterations, size_t count) {
  const struct run *run = window->run;
  size_t state_size = roundup(run->site->state_size, CACHE_LINE);
  size_t size = count * (sizeof(struct chunk) + 2 * state_size);
  if (size > storage_size) {
    free(storage);
    storage = aligned_alloc(CACHE_LINE, size);
    storage_size = storage ? size : 0;
  }
  if (!storage)
    return false;
  window->chunks = storage;
  window->count = window->kept = count;
  char *states = (char *)(window->chunks + count);
  for (size_t c = 0; c < count; c++) {
    struct chunk *chunk = &window->chunks[c];
    const uint64_t end = run->done + iterations;
    chunk->first = c ? chunk[-1].last : run->done;
    chunk->last =
        c + 1 < count ? chunk->first + whole_vectors(run, (end - chunk->first) / (count - c)) : end;
    chunk->start = states + 2 * c * state_size;
    chunk->state = chunk->start + state_size;
  }
  return true;
}

/* Works out the recurrences at the start of each chunk, and counts the chunks that have them. */
static enum specpar_status advance(void *argument) {
  struct window *window = argument;
  const struct specpar_site *site = window->run->site;
  memcpy(window->chunks[0].start, state_of(window->run), site->recurrence_size);
  for (window->kept = 1; window->kept < window->count; window->kept++) {
    struct chunk *chunk = &window->chunks[window->kept], *before = chunk - 1;
    uint64_t length = before->last - before->first;
    memcpy(chunk->start, before->start, site->recurrence_size);
    site->advance(window->run->context, chunk->start, &specpar_team_worker(0)->hooks,
                  before->last - (site->memory ? MIN(site->memory, length) : length), before->last);
    atomic_signal_fence(memory_order_seq_cst); /* A fault must find `kept` up to date. */
  }
  return SPECPAR_OK;
}

static void find_starts(struct window *window) {
  const struct specpar_site *site = window->run->site;
  if (!site->advance)
    return;
  if (site->flags & SPECPAR_SITE_RISKY_AHEAD)
    specpar_faults_catch();
  int raised = fetestexcept(FE_ALL_EXCEPT);
  window->setback = specpar_contain(advance, window);
  if (fetestexcept(FE_ALL_EXCEPT & ~raised))
    feclearexcept(FE_ALL_EXCEPT & ~raised);
  window->count = window->kept;
}

void specpar_window_cut(struct window *window, size_t kept, enum specpar_status setback) {
  if (kept < window->kept || (kept == window->kept && kept < window->count)) {
    window->kept = kept;
    window->setback = setback;
  }
}

static void commit(struct window *window, struct chunk *chunk) {
  struct run *run = window->run;
  errno = 0;
  specpar_log_replay(window, chunk);
  if (errno) /* from output that failed */
    chunk->error_number = errno;
  if (window->contained)
    specpar_heap_settle(chunk, true);
  window->logged_bytes += chunk->logged_bytes;
  run->site->merge(run->context, chunk->state);
  run->done = chunk->last;
  window->busy_ns += chunk->busy_ns;
  if (chunk->error_number)
    run->error_number = chunk->error_number;
  if (chunk->exceptions)
    fesetexcept(chunk->exceptions);
  if (chunk->worker) {
    count(&run->record->iterations_committed_by_workers, chunk->last - chunk->first);
    count(&run->record->parallel_calls, !run->call->was_parallel);
    run->call->was_parallel = true;
  }
}

static void release_logs(struct window *window) {
  for (unsigned w = 0; w < specpar_team_size(); w++) {
    struct pool *pool = &specpar_team_worker(w)->pool;
    window->log_bytes += specpar_pool_bytes_in_use(pool);
    /* The ordered log takes its blocks from the same budget. */
    if (window->setback == SPECPAR_FULL || (window->replay && !window->contained))
      specpar_pool_surrender(pool);
    else if (pool->current)
      specpar_pool_rewind(pool);
  }
}

void specpar_window_run(struct window *window, uint64_t iterations, size_t count) {
  if (!lay_out(window, iterations, count)) {
    window->setback = SPECPAR_FULL;
    window->redo = iterations;
    return;
  }
  window->replay =
      window->scheme->undoes ? window->run->site->traced_replay : window->run->site->replay;
  find_starts(window);
  window->scheme->run(window);
  for (size_t c = 0; c < window->kept; c++)
    commit(window, &window->chunks[c]);
  if (!window->kept && !window->redo)
    window->redo = window->chunks[0].last - window->chunks[0].first;
  if (window->hazards)
    release_logs(window);
}
