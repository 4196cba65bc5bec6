/* Gives each thread its state, and follows the ends of threads and forks. */
#include "profile/modules.h"
#include "profile/tracker.h"

#include <errno.h>
#include <pthread.h>
#include <sys/mman.h>

THREAD_LOCAL struct thread *specpar_own_thread;

static _Atomic(struct thread *) threads;
static pthread_key_t key;
static bool has_key;
static uint64_t start_ns;

void *specpar_map_zeros(size_t size) {
  const int saved_errno = errno;
  void *memory =
      mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  errno = saved_errno;
  return memory == MAP_FAILED ? NULL : memory;
}

struct thread *specpar_profiled_threads(void) { return threads; }

static struct thread *take_thread(void) {
  for (struct thread *thread = threads; thread; thread = thread->next)
    if (!atomic_exchange(&thread->is_taken, true))
      return thread;
  struct thread *thread = specpar_map_zeros(sizeof *thread);
  if (!thread)
    return NULL;
  thread->is_taken = true;
  thread->birth = now_ns();
  thread->next = threads;
  while (!atomic_compare_exchange_weak(&threads, &thread->next, thread)) {
  }
  return thread;
}

struct thread *specpar_adopt_thread(void) {
  static THREAD_LOCAL bool has_failed;
  struct thread *thread = has_failed ? NULL : take_thread();
  has_failed = !thread;
  specpar_own_thread = thread;
  if (thread && has_key)
    pthread_setspecific(key, thread);
  return thread;
}

static void end_thread(void *state) {
  struct thread *thread = state;
  specpar_own_thread = NULL;
  specpar_end_loops(thread, UINT64_MAX);
  thread->busy = 0;
  thread->is_taken = false;
}

/* The parent reports what has happened so far, and the child only what it does itself. */
static void start_child(void) {
  const int saved_errno = errno;
  struct thread *own = specpar_own_thread;
  if (own && own->busy) /* A signal handler has forked, and the hook below it needs its state. */
    return;
  threads = own;
  start_ns = now_ns();
  if (own && own->tracker)
    specpar_pause_burst(own);
  specpar_drop_trackers();
  if (own) {
    own->next = NULL;
    own->lost_ns = own->spent_ns[BURST_LONG] = own->spent_ns[BURST_SHORT] = own->long_events = 0;
    own->birth = start_ns;
    for (uint32_t loop = 0; loop < specpar_loop_count(); loop++)
      own->tallies[loop] = (struct tally){.running = own->tallies[loop].running};
    for (struct frame *frame = own->frames; frame < own->frames + own->depth; frame++)
      *frame = (struct frame){.position = frame->position, .start = start_ns, .loop = frame->loop};
  }
  errno = saved_errno;
}

void specpar_threads_open(void) {
  specpar_clock_open();
  start_ns = now_ns();
  has_key = pthread_key_create(&key, end_thread) == 0;
  pthread_atfork(NULL, NULL, start_child);
}

/* Threads may have lost their time side by side. The result is then too small, which only makes
 * loops look more important. */
uint64_t specpar_plain_time(void) {
  int64_t time = (int64_t)(now_ns() - start_ns);
  for (const struct thread *thread = threads; thread; thread = thread->next)
    time -= thread->lost_ns;
  return MAX(time, 1);
}
