/* The window of an ordered scheme is a sequence of short chunks. Threads claim them in order, each
 * with a ticket, run them against a journal, and commit them in turn while later ones still run. A
 * chunk that fails runs again inside the window; only an iteration that a worker cannot run ends
 * it. The scheme supplies a protocol, which says what conflicts. */
#ifndef SPECPAR_CORE_SEQUENCE_H
#define SPECPAR_CORE_SEQUENCE_H

#include "memory/heap.h"
#include "memory/journal.h"

/* All members but `chunks_per_thread` and `commit` may be null. */
struct protocol {
  unsigned chunks_per_thread; /* that may be waiting for their turn */
  bool repairs;               /* Iterations stand or fall one by one. */
  bool (*begin)(struct window *window);

  /* Inside a chunk. `fetch` hears of each new piece, and fills it if it is to be read. */
  void (*fetch)(struct worker *worker, struct specpar_entry *piece);
  void (*place)(struct worker *worker, uintptr_t address, uint64_t size, bool writes);
  void (*publish)(struct worker *worker, const char *from, const char *to);
  /* Asked now and then of a running chunk whose turn has come. */
  bool (*is_stale)(struct worker *worker);

  /* In the chunk's turn: moves `*from` past the finished iterations that stand, and writes them to
   * memory unless `writes_later`. Then that is done once the next chunk has its turn. */
  void (*commit)(struct window *window, struct chunk *chunk, char *volatile *from);
  bool writes_later;
  /* The chunk is done with its journal, of which only the entries before `from` stand. */
  void (*release)(struct window *window, struct chunk *chunk, const char *from);
};

enum stage { STAGE_TAKEN, STAGE_WAITING, STAGES };

/* Counters of tickets and the flags of chunks are sequentially consistent. */
struct sequence {
  const struct protocol *protocol;
  size_t ring_size, journal_size;
  atomic_bool stopped;     /* Nothing more will be committed. */
  atomic_bool gives_up;    /* The first squashed chunk is to end the loop's speculation. */
  atomic_bool exhausted;   /* Nothing more is to be claimed. */
  _Atomic size_t squashed; /* chunks that have that flag */

  /* For the thread that holds `claiming`. */
  _Alignas(CACHE_LINE) atomic_bool claiming;
  _Atomic uint32_t claimed;     /* the next ticket */
  uint64_t ahead_at, next, end; /* the iteration of `ahead`, the first unclaimed, and the end */
  char *ahead;                  /* the recurrences */
  uint64_t advancing_ns;

  /* For the thread whose chunk has the turn. */
  _Alignas(CACHE_LINE) _Atomic uint32_t turn;
  _Atomic uint32_t retired; /* Chunks before it are wholly in memory. */
  _Atomic uint64_t length;  /* of the next chunk */
  _Atomic unsigned lead;    /* how many chunks of one thread may be waiting */
  int exceptions;
  char *output; /* the ordered log of a loop that prints, which is left to the caller */
  size_t output_size, output_reserved, output_capacity;
  struct held_blocks held;  /* until that log has been replayed */
  struct journal committed; /* only its spans, hulls and footprint */
};

static inline struct chunk *chunk_for(const struct window *window, uint32_t ticket) {
  return &window->chunks[ticket % window->sequence->ring_size];
}

/* sequence.c. The `admit` and `run` of every ordered scheme. */
bool specpar_sequence_admit(struct run *run);
void specpar_sequence_run(struct window *window);
/* Runs the chunk against its journal, which is empty. */
void specpar_sequence_attempt(struct worker *worker, struct chunk *chunk);
/* Empties the journal, and undoes the entries from that one on. */
void specpar_sequence_release(struct window *window, struct chunk *chunk, const char *from);
/* Makes a later chunk, or all from that one on, run again; not before `not_before` has the turn. */
void specpar_squash(struct window *window, uint32_t ticket, uint32_t not_before);
void specpar_squash_from(struct window *window, uint32_t ticket, uint32_t not_before);
/* Ends the running chunk if it cannot be kept. The second also asks the protocol. */
void specpar_sequence_poll(struct worker *worker);
void specpar_sequence_checkpoint(struct worker *worker);

/* turn.c. Commits the oldest chunk, with `spare` for iterations that run again, and passes the turn
 * on unless the window stops. */
void specpar_take_turn(struct worker *worker, struct chunk *chunk, struct journal *spare);
bool specpar_starts_right(const struct window *window, const char *start);

#endif
