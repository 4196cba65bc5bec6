/* The process has one team of libomp threads. A thread of the program takes it for the length of
 * one entry into the runtime, and with it all of the runtime's state that is not marked atomic. */
#ifndef SPECPAR_CORE_TEAM_H
#define SPECPAR_CORE_TEAM_H

#include "core/os.h"
#include "memory/pool.h"
#include "specpar/abi.h"

struct worker {
  struct specpar_worker hooks;
  unsigned id, team_size; /* 0 is the program's own thread */
  struct pool pool;
  size_t locals_size;
  char *private_memory;
  size_t private_size, scratch_used, scratch_blocks, stack_used;
  uint64_t moved_at;                         /* when it last left its caller's processor */
  uint64_t row;                              /* of a wavefront */
  uint64_t checkpoints, first_checkpoint_ns; /* in the code that it is running */
  struct window *window;
  struct chunk *chunk; /* the one that it is running; null while it runs a slice ahead */
};

/* While the thread is in a job. */
extern THREAD_LOCAL struct worker *specpar_running;

static inline struct worker *worker_of(struct specpar_worker *hooks) {
  return (struct worker *)hooks;
}

/* False if another thread has the team and `wait` is false, or if this thread is already in it. */
bool specpar_team_take(bool wait);
void specpar_team_release(void);

/* How many threads the team has, or would have. */
unsigned specpar_team_size(void);
bool specpar_team_started(void);
/* False if the calling thread cannot have a team. */
bool specpar_team_start(void);
struct worker *specpar_team_worker(unsigned id);

/* Runs `job` once on each of so many threads and waits. Asynchronous signals must be held. */
void specpar_team_run(unsigned threads, void (*job)(struct worker *, void *), void *argument);

#endif
