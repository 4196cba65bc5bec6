/* Cuts a window into chunks, and commits the chunks that its scheme keeps. */
#include "core/window.h"

#include "core/polls.h"
#include "core/sequence.h"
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

struct advance {
  struct worker *worker;
  char *state;
  uint64_t from, to;
};

static enum specpar_status call_advance(void *argument) {
  const struct advance *job = argument;
  const struct run *run = job->worker->window->run;
  const uint64_t length = job->to - job->from, memory = run->site->memory;
  return run->site->advance(run->context, job->state, &job->worker->hooks,
                            job->to - (memory ? MIN(memory, length) : length), job->to);
}

enum specpar_status specpar_advance(struct worker *worker, char *state, uint64_t from,
                                    uint64_t to) {
  worker->chunk = NULL;
  specpar_polls_begin(worker);
  const enum specpar_status status =
      specpar_contain(call_advance, &(struct advance){worker, state, from, to});
  specpar_take_exceptions(worker->window);
  return status;
}

/* Works out the recurrences at the start of each chunk, and drops the chunks that have none. */
static void find_starts(struct window *window) {
  const struct specpar_site *site = window->run->site;
  struct worker *worker = specpar_team_worker(0);
  if (!site->advance)
    return;
  if (site->flags & SPECPAR_SITE_RISKY_AHEAD)
    specpar_faults_catch();
  worker->window = window;
  memcpy(window->chunks[0].start, state_of(window->run), site->recurrence_size);
  for (window->kept = 1; window->kept < window->count; window->kept++) {
    struct chunk *chunk = &window->chunks[window->kept], *before = chunk - 1;
    memcpy(chunk->start, before->start, site->recurrence_size);
    window->setback = specpar_advance(worker, chunk->start, before->first, before->last);
    if (window->setback != SPECPAR_OK)
      break;
  }
  window->count = window->kept;
}

void specpar_window_cut(struct window *window, size_t kept, enum specpar_status setback) {
  if (kept < window->kept || (kept == window->kept && kept < window->count)) {
    window->kept = kept;
    window->setback = setback;
  }
}

void specpar_window_credit(struct window *window, const struct chunk *chunk, uint64_t last) {
  struct run *run = window->run;
  if (chunk->worker) {
    count(&run->record->iterations_committed_by_workers, last - run->done);
    if (!run->call->was_parallel) {
      count(&run->record->parallel_calls, 1);
      run->call->was_parallel = true;
    }
  }
  run->done = last;
}

void specpar_window_finish(struct window *window, const char *log, size_t size, int exceptions) {
  errno = 0;
  if (size)
    window->replay(window->run->context, log, log + size);
  if (errno) /* from output that failed */
    window->run->error_number = errno;
  if (exceptions)
    fesetexcept(exceptions);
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
  specpar_window_credit(window, chunk, chunk->last);
  window->busy_ns += chunk->busy_ns;
  if (chunk->error_number)
    run->error_number = chunk->error_number;
  if (chunk->exceptions)
    fesetexcept(chunk->exceptions);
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
  const struct protocol *protocol = window->scheme->protocol;
  const uint64_t done_before = window->run->done;
  /* A sequence needs a ring of chunks, and one more for the recurrences ahead. */
  if (!lay_out(window, iterations,
               protocol ? specpar_team_size() * protocol->chunks_per_thread + 1 : count)) {
    window->setback = SPECPAR_FULL;
    window->redo = iterations;
    return;
  }
  window->replay =
      window->scheme->undoes ? window->run->site->traced_replay : window->run->site->replay;
  window->raised = fetestexcept(FE_ALL_EXCEPT);
  fegetmode(&window->mode);
  if (!protocol)
    find_starts(window);
  window->scheme->run(window);
  for (size_t c = 0; !protocol && c < window->kept; c++)
    commit(window, &window->chunks[c]);
  if (window->run->done == done_before && !window->redo)
    window->redo = protocol ? 1 : window->chunks[0].last - window->chunks[0].first;
  if (window->hazards || protocol)
    release_logs(window);
}
