/* Starts, runs and ends the team on libomp, and keeps it out of the program's way. */
#include "core/team.h"

#include "core/config.h"
#include "core/os.h"
#include "core/signals.h"
#include "policy/allowance.h"

#include <omp.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

/* libomp's interface for compilers, from its kmp.h. */
struct kmp_location {
  int32_t reserved_1, flags, reserved_2, reserved_3;
  const char *source;
};
typedef void kmp_microtask(int32_t *global_id, int32_t *team_id, void *argument);
void __kmpc_fork_call(const struct kmp_location *, int32_t count, kmp_microtask *, ...);
void __kmpc_push_num_threads(const struct kmp_location *, int32_t global_id, int32_t threads);
int32_t __kmpc_global_thread_num(const struct kmp_location *);
int32_t __kmpc_global_num_threads(const struct kmp_location *);

static const struct kmp_location LOCATION = {.flags = 2, .source = ";specpar;team;0;0;;"};
enum {
  IDLE_SPIN_MS = 2,          /* libomp's 200 would burn a core through every sequential phase */
  MOVE_GAP_NS = MILLISECOND, /* some 50 times what moving a worker costs */
  UNLIMITED_STACK = 1 << 28, /* a worker's stack if the program's has no limit */
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static unsigned size;    /* 0 until first asked for */
static unsigned callers; /* live threads of the program that libomp has made a team for */
static struct worker *workers;
static pthread_key_t caller_key;
static THREAD_LOCAL bool inside, is_caller, signals_blocked;

THREAD_LOCAL struct worker *specpar_running;

bool specpar_team_take(bool wait) {
  if (inside)
    return false;
  inside = true;
  if (wait ? pthread_mutex_lock(&lock) : pthread_mutex_trylock(&lock))
    inside = false;
  return inside;
}

void specpar_team_release(void) {
  pthread_mutex_unlock(&lock);
  inside = false;
}

unsigned specpar_team_size(void) {
  if (!size)
    size = specpar_config()->threads ? specpar_config()->threads : specpar_available_processors();
  return size;
}

bool specpar_team_started(void) { return is_caller; }

struct worker *specpar_team_worker(unsigned id) { return &workers[id]; }

struct task {
  void (*job)(struct worker *, void *);
  void *argument;
  int processor; /* the caller's */
};

/* Linux may start or wake a worker on its caller's processor, and leave it there for 40 ms. */
static void make_way(struct worker *worker, int processor) {
  if (!worker->id || sched_getcpu() != processor || now_ns() < worker->moved_at + MOVE_GAP_NS)
    return;
  worker->moved_at = now_ns();
  specpar_leave_processor(processor, worker->id, worker->team_size);
}

static void run_task(int32_t *global_id, int32_t *team_id, void *argument) {
  (void)global_id;
  const struct task *task = argument;
  struct worker *worker = &workers[*team_id];
  if (*team_id && !signals_blocked) { /* The program's own OpenMP may have made this thread. */
    sigset_t previous;
    specpar_signals_hold(false, &previous);
    signals_blocked = true;
  }
  bool was_inside = inside;
  inside = true;
  specpar_running = worker;
  worker->id = (unsigned)*team_id;
  worker->team_size = (unsigned)omp_get_num_threads();
  make_way(worker, task->processor);
  task->job(worker, task->argument);
  inside = was_inside;
}

void specpar_team_run(unsigned threads, void (*job)(struct worker *, void *), void *argument) {
  struct task task = {job, argument, sched_getcpu()};
  __kmpc_push_num_threads(&LOCATION, __kmpc_global_thread_num(&LOCATION), (int32_t)threads);
  __kmpc_fork_call(&LOCATION, 1, run_task, &task);
}

/* Idle workers would keep the process alive after its last thread has called pthread_exit. They
 * are ended unless libomp has threads that are not ours, which the program's OpenMP then owns. */
static void on_caller_exit(void *team_size) {
  pthread_mutex_lock(&lock);
  static unsigned threads_made;
  threads_made += (unsigned)(uintptr_t)team_size;
  if (--callers == 0 && (unsigned)__kmpc_global_num_threads(&LOCATION) <= threads_made) {
    omp_pause_resource_all(omp_pause_hard);
    threads_made = 0;
  }
  is_caller = false;
  pthread_mutex_unlock(&lock);
}

static void in_forked_child(void) {
  pthread_mutex_init(&lock, NULL);
  specpar_faults_release();
  pthread_setspecific(caller_key, NULL);
  callers = 0;
  is_caller = false;
}

/* The key is made before libomp's, so its destructor runs while libomp still knows the thread. */
__attribute__((constructor)) static void watch_process(void) {
  pthread_key_create(&caller_key, on_caller_exit);
  pthread_atfork(NULL, NULL, in_forked_child);
}

static size_t stack_size(void) {
  struct rlimit limit;
  return getrlimit(RLIMIT_STACK, &limit) ? UNLIMITED_STACK : MIN(limit.rlim_cur, UNLIMITED_STACK);
}

static void *wait_at_gate(void *gate) {
  pthread_mutex_lock(gate);
  pthread_mutex_unlock(gate);
  return NULL;
}

/* libomp aborts the process if it cannot create a thread, so find out first how many can be. */
static unsigned probe_threads(unsigned wanted, size_t stack) {
  static pthread_t threads[MAX_THREADS];
  pthread_mutex_t gate = PTHREAD_MUTEX_INITIALIZER;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, stack + (1 << 20)); /* and room for libomp's own needs */
  pthread_mutex_lock(&gate);
  unsigned made = 0;
  while (made < wanted && !pthread_create(&threads[made], &attributes, wait_at_gate, &gate))
    made++;
  pthread_mutex_unlock(&gate);
  for (unsigned t = 0; t < made; t++)
    pthread_join(threads[t], NULL);
  pthread_attr_destroy(&attributes);
  return made;
}

static void do_nothing(struct worker *worker, void *argument) {
  (void)worker;
  (void)argument;
}

static bool allocate_workers(void) {
  void *memory = mmap(NULL, size * sizeof *workers, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  workers = memory == MAP_FAILED ? NULL : memory;
  return workers;
}

/* Threads inherit the caller's signal mask, which must be held. */
static void create_threads(void) {
  size = workers || allocate_workers() ? 1 + probe_threads(size - 1, stack_size()) : 1;
  if (size < 2)
    return;

  if (kmp_get_stacksize_s() < stack_size())
    kmp_set_stacksize_s(stack_size());
  if (!getenv("KMP_BLOCKTIME") && !getenv("OMP_WAIT_POLICY"))
    kmp_set_blocktime(IDLE_SPIN_MS);
  specpar_team_run(size, do_nothing, NULL);
  size = workers[0].team_size; /* OMP_THREAD_LIMIT may allow fewer. */
  callers++;
  is_caller = true;
  pthread_setspecific(caller_key, (void *)(uintptr_t)size);
}

/* libomp warns about a bad OMP_NUM_THREADS, which has had its one line, and aborts on some. */
static void initialise_libomp(void) {
  static const char NAME[] = "OMP_NUM_THREADS";
  static bool initialised;
  const char *value = initialised || specpar_config()->threads ? NULL : getenv(NAME);
  char *bad = value ? strdup(value) : NULL;
  initialised = true;
  if (!bad)
    return;
  unsetenv(NAME);
  __kmpc_global_thread_num(&LOCATION);
  setenv(NAME, bad, true);
  free(bad);
}

bool specpar_team_start(void) {
  if (specpar_team_size() < 2)
    return false;
  const uint64_t began = is_caller ? 0 : now_ns();
  initialise_libomp();
  if (omp_get_level() > 0)
    return false;
  if (!is_caller) {
    sigset_t previous;
    specpar_signals_hold(false, &previous);
    create_threads();
    specpar_signals_restore(&previous);
    specpar_allowance_book(-(int64_t)(now_ns() - began));
  }
  return size > 1;
}
