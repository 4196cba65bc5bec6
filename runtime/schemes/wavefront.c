/* Scheme `wavefront`: a nest whose iterations depend on each other only at nearby positions of
 * their inner loop runs as a pipeline. Threads take one iteration at a time, and each stays a fixed
 * lag behind the iteration before it. No work is speculative. */
#include "core/config.h"
#include "core/inject.h"
#include "schemes/scheme.h"

enum {
  STRETCH_WORK = 1500, /* between two looks at the iteration before; a look is a cache miss */
  LEAST_STRETCHES = 4, /* in an iteration, for each thread, or the pipeline cannot fill */
  POSITION_BITS = 32,
  RING = 2 * MAX_THREADS,
};
static const uint64_t END = ((uint64_t)1 << POSITION_BITS) - 1;

/* Each iteration in flight publishes its number above the count of its finished inner iterations.
 */
static struct {
  _Alignas(CACHE_LINE) _Atomic uint64_t progress;
} ring[RING];
static _Alignas(CACHE_LINE) _Atomic uint64_t next_row;
static struct {
  _Alignas(CACHE_LINE) uint64_t lag, stretch;
  size_t ring_size;
} pipeline;

static bool admit(struct run *run) {
  uint64_t length = 0;
  if (!specpar_wavefront_lag(run, &pipeline.lag, &length) || length >= END / 2)
    return false;
  const uint64_t by_work = scale(length, STRETCH_WORK, run->call->unit);
  pipeline.stretch =
      MAX(MIN(MAX(by_work, length / 32), length / LEAST_STRETCHES / specpar_team_size()), 1);
  pipeline.ring_size = 2 * (size_t)specpar_team_size();
  return true;
}

/* Acquire and release carry one iteration's stores to the next. Rows are numbered from 1. */
static void await(uint64_t row, uint64_t position) {
  const uint64_t wanted = row << POSITION_BITS | position;
  for (unsigned spins = 0; row && atomic_load_explicit(&ring[row % pipeline.ring_size].progress,
                                                       memory_order_acquire) < wanted;)
    relax(&spins);
}

static void publish(uint64_t row, uint64_t position) {
  atomic_store_explicit(&ring[row % pipeline.ring_size].progress, row << POSITION_BITS | position,
                        memory_order_release);
}

uint64_t __specpar_keep_pace(struct specpar_worker *hooks, uint64_t position) {
  const uint64_t row = worker_of(hooks)->row;
  if (position)
    publish(row, position);
  await(row - 1, position + pipeline.stretch + pipeline.lag);
  return position + pipeline.stretch;
}

/* Stands in for a body. Only the window's last iteration leaves its state where it is committed. */
static enum specpar_status run_rows(const char *context, char *state, struct specpar_worker *hooks,
                                    uint64_t first, uint64_t last) {
  struct worker *worker = worker_of(hooks);
  const struct window *window = worker->window;
  const struct chunk *final = &window->chunks[window->count - 1];
  first = window->chunks[0].first;
  last = final->last;
  while ((worker->row = ++next_row) <= last - first) {
    const uint64_t iteration = first + worker->row - 1;
    state = iteration + 1 == last ? final->state : worker->chunk->start;
    window->run->site->wavefront_body(context, state, hooks, iteration, iteration + 1);
    await(worker->row - 1, END);
    publish(worker->row, END);
  }
  return SPECPAR_OK;
}

static void run(struct window *window) {
  for (size_t slot = 0; slot < pipeline.ring_size; slot++)
    atomic_store_explicit(&ring[slot].progress, 0, memory_order_relaxed);
  next_row = 0;
  specpar_inject_into(window);
  window->count = window->kept;
  specpar_window_execute(window, run_rows, window->count, NULL);
}

const struct scheme specpar_wavefront = {
    .admit = admit, .run = run, .chunks_per_thread = {1, 1}, .window_ns = 8 * MILLISECOND};
