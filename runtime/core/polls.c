/* Limits the time and the stack of code that may have read a stale value. */
#include "core/polls.h"

#include "core/sequence.h"
#include "memory/check.h"

#include <pthread.h>

enum { STACK_MARGIN = 96 << 10, DEEPEST_STACK = 16 << 20 };
enum { POLLS_PER_CHECKPOINT = 1 << 16 }; /* some tens of microseconds */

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

void specpar_polls_begin(struct worker *worker) {
  if (worker->window->run->site->flags & SPECPAR_SITE_RECURSES)
    worker->hooks.stack_limit = stack_limit();
  worker->checkpoints = 0;
  worker->hooks.polls_left = POLLS_PER_CHECKPOINT;
}

/* A chunk that read a stale value may never end by itself. It is stopped if an earlier chunk has
 * failed, if a finished one conflicts with it, or at last if it has run for too long. */
void __specpar_checkpoint(struct specpar_worker *hooks) {
  struct worker *worker = worker_of(hooks);
  struct window *window = worker->window;
  hooks->polls_left = POLLS_PER_CHECKPOINT;
  const uint64_t now = read_clock(CLOCK_THREAD_CPUTIME_ID);
  if (!worker->checkpoints++)
    worker->first_checkpoint_ns = now;
  if (now - worker->first_checkpoint_ns > window->patience_ns)
    __specpar_abandon(SPECPAR_OVERDUE);
  if (window->sequence)
    specpar_sequence_checkpoint(worker);
  /* Comparing traces is dear, so the time between comparisons doubles. */
  else if (worker->chunk && (window->first_failed < (size_t)(worker->chunk - window->chunks) ||
                             (worker->checkpoints >= 2 && powerof2(worker->checkpoints) &&
                              specpar_check_running(window, worker->chunk))))
    __specpar_abandon(SPECPAR_DOOMED);
}
