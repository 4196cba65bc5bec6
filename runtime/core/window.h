/* A loop runs as a series of windows. A window is cut into chunks, which the team runs at once; the
 * scheme then says how many leading chunks stand, and the driver commits those in order. */
#ifndef SPECPAR_CORE_WINDOW_H
#define SPECPAR_CORE_WINDOW_H

#include "core/os.h"
#include "core/run.h"
#include "core/team.h"
#include "memory/trace.h"

#include <fenv.h>

/* A chunk has three traces: of what it does in place; of what it keeps aside, which is its write
 * buffer or the inspector's own reads; and of its work arrays. */
enum trace_id { PLACED, ASIDE, PRIVATE, TRACE_COUNT };

struct watch {
  struct specpar_span span;
  bool deferred;
  struct watch *next;
};

/* Belongs to the worker that claims it until `finished` is set. */
struct chunk {
  _Alignas(CACHE_LINE) uint64_t first, last;
  uint64_t stopped, busy_ns;
  enum specpar_status status;
  _Atomic unsigned worker;
  int error_number, exceptions;
  atomic_bool finished;
  char *start; /* the state at `first` */
  char *state; /* and at `last` */
  struct log_block *log, *log_tail;
  uint64_t logged_bytes;
  struct block_list *allocated, *released;
  size_t heap_bytes;
  struct specpar_span *private_spans;
  struct watch *watches;
  struct trace traces[TRACE_COUNT];

  /* In a sequence. */
  _Alignas(CACHE_LINE) _Atomic uint64_t stage;
  uint32_t ticket, retired_at_start;
  struct journal *journal;
  bool is_released;
  _Alignas(CACHE_LINE) atomic_bool squashed; /* Other threads set these two. */
  _Atomic uint32_t not_before;
};

struct window {
  struct run *run;
  const struct scheme *scheme;
  struct account *account;
  struct sequence *sequence; /* of an ordered scheme, while it runs */
  specpar_body *body;
  femode_t mode; /* the caller's rounding mode */
  int raised;    /* and exception flags */
  struct chunk *chunks;
  size_t count;
  unsigned threads;
  _Alignas(CACHE_LINE) size_t kept; /* leading chunks that stand */
  enum specpar_status setback;      /* why the next chunk does not; DOOMED means a conflict */
  uint64_t redo;                    /* its iterations that the caller should run, if any */
  uint64_t patience_ns;             /* the processor time after which a chunk is given up */
  uint64_t busy_ns, log_bytes;      /* totals over the kept chunks, and over the pools */
  uint64_t journal_bytes;
  uint64_t losing_at; /* when a sequence ends; each committed iteration adds its sequential time */
  uint64_t earlier_conflicts;      /* the site's, before this window */
  uint64_t team_ns;                /* the wall time for which the team ran */
  uint64_t serial_ns, parallel_ns; /* threads' time in that, for the statistics */
  _Alignas(CACHE_LINE) const
      struct hazard *hazards; /* what the running chunks' traces must not show */
  bool contained;             /* the chunks that are running now may be abandoned */
  size_t running_count;
  specpar_replay *replay;
  uint64_t logged_bytes;
  size_t heap_limit; /* for each chunk */
  const struct private_plan *private_plan;
  const struct specpar_form *forms; /* of the call's footprints, if chunks copy arrays by them */
  _Alignas(CACHE_LINE) atomic_bool replaying;
  _Atomic size_t retired; /* leading chunks whose logs have been replayed */
  _Alignas(CACHE_LINE) struct page_table saved;
  _Alignas(CACHE_LINE) _Atomic size_t first_failed;
};

/* Runs the next `iterations` in `count` chunks, and commits what stands. */
void specpar_window_run(struct window *window, uint64_t iterations, size_t count);

/* For schemes. Runs `body` on the first `count` chunks. With `hazards`, it records traces and is
 * contained. Returns the number of leading chunks that ran to their end. */
size_t specpar_window_execute(struct window *window, specpar_body *body, size_t count,
                              const struct hazard *hazards);
/* The parts of that. Gives the workers the memory that the body needs; false if there is none. */
bool specpar_window_equip(struct window *window, specpar_body *body);
/* Gives the worker's thread the caller's floating-point state. */
void specpar_stand_in(const struct worker *worker, const struct window *window);
/* Clears and returns the thread's exception flags that the caller lacks. */
int specpar_take_exceptions(const struct window *window);
/* The argument is the window. */
void specpar_chunk_run(struct worker *worker, struct chunk *chunk, void *argument);
/* Takes the recurrences in `state` from one iteration to a later one. */
enum specpar_status specpar_advance(struct worker *worker, char *state, uint64_t from, uint64_t to);
/* Notes that the chunk's iterations before `last` are committed. */
void specpar_window_credit(struct window *window, const struct chunk *chunk, uint64_t last);
/* On the caller's thread: replays what is left of the ordered log, and raises the flags. */
void specpar_window_finish(struct window *window, const char *log, size_t size, int exceptions);

/* Calls `action` on the team for each of the first `count` chunks. */
void specpar_window_each(struct window *window, size_t count,
                         void (*action)(struct worker *, struct chunk *, void *), void *argument);
/* Notes that only `kept` chunks stand, unless even fewer do. */
void specpar_window_cut(struct window *window, size_t kept, enum specpar_status setback);

#endif
