/* The contract between generated code and the runtime. Changing it changes SPECPAR_ENTER's name.
 *
 * A loop that may run in parallel is a site. Each call of the loop has a context in its caller's
 * frame, laid out as
 *
 *   struct specpar_call | state | inputs and values that `prepare` derives from them
 *
 * The state is what one iteration hands to the next, followed by the values used after the loop.
 * Iterations are numbered from 0 at each entry into the runtime. */
#ifndef SPECPAR_ABI_H
#define SPECPAR_ABI_H

#include "specpar/decision.h"
#include "specpar/footprint.h"
#include "specpar/journal.h"
#include "specpar/schemes.h"

#define SPECPAR_EXPORT __attribute__((visibility("default")))

enum specpar_status {
  SPECPAR_OK,
  SPECPAR_LEFT,    /* reached an exit or a cold path in iteration `stopped` */
  SPECPAR_FAULTED, /* a fault, or an operation that would have been undefined */
  SPECPAR_DOOMED,  /* stopped because its work could not be kept */
  SPECPAR_FULL,    /* no memory left for logs */
  SPECPAR_OVERDUE, /* ran far longer than expected */
};

/* The runtime's part of a context. The caller sets `work` and `unit`, and clears `entries`. */
struct specpar_call {
  uint64_t work;     /* estimated instructions in the call; `unit` if the trip count is unknown */
  uint64_t unit;     /* and in one iteration */
  uint64_t entries;  /* how often this call has entered the runtime */
  uint64_t trips;    /* from `prepare`: iterations that the bodies may run */
  uint64_t finishes; /* from `prepare`: whether the loop ends with them */

  /* Kept by the runtime from one entry to the next. */
  struct pace *pace;
  uint64_t step, step_began; /* the iterations last handed to the caller, and when */
  uint64_t elapsed;          /* iterations in earlier entries and steps */
  uint32_t setbacks;         /* windows in a row of which nothing was kept */
  bool was_parallel, recovering, sampling;
};

/* Traces have a bit for each byte of a page. */
enum {
  SPECPAR_PAGE_SHIFT = 12,
  SPECPAR_PAGE_SIZE = 1 << SPECPAR_PAGE_SHIFT,
  SPECPAR_PAGE_WORDS = SPECPAR_PAGE_SIZE / 64,
  SPECPAR_CACHED_PAGES = 4096,
  SPECPAR_MAX_PRIVATE = 64,     /* work arrays of one loop */
  SPECPAR_MAX_WATCHED = 64,     /* spans of a journalled body */
  SPECPAR_MAX_LENT = 16,        /* locals of a body that its helpers store to */
  SPECPAR_MAX_INLINE_SIZE = 56, /* the widest access whose bits fit one unaligned word */
};

/* What an access does, and how it is recorded. */
enum specpar_kind {
  SPECPAR_READ,         /* in place */
  SPECPAR_WRITE,        /* in place, after saving the page */
  SPECPAR_BUFFER_READ,  /* from the chunk's own copy of the page */
  SPECPAR_BUFFER_WRITE, /* into it */
  SPECPAR_SLICE_READ,   /* by the inspector itself, so the loop must not write it */
  SPECPAR_SLICE_WRITE,  /* one that the inspector foresees */
  SPECPAR_PRIVATE_READ, /* of a work array, foreseen; it counts unless the chunk wrote it first */
  SPECPAR_PRIVATE_WRITE,
  SPECPAR_KINDS,
};

static inline bool specpar_kind_writes(enum specpar_kind kind) {
  return kind == SPECPAR_WRITE || kind == SPECPAR_BUFFER_WRITE || kind == SPECPAR_SLICE_WRITE ||
         kind == SPECPAR_PRIVATE_WRITE;
}

static inline bool specpar_kind_is_buffered(enum specpar_kind kind) {
  return kind == SPECPAR_BUFFER_READ || kind == SPECPAR_BUFFER_WRITE;
}

struct specpar_page {
  /* Reads and writes. The last word of each is spare, so that a hook may update a whole word. */
  uint64_t bits[2][SPECPAR_PAGE_WORDS + 1];
  uintptr_t address;
  struct specpar_page *next;
  _Alignas(64) unsigned char copy[]; /* only in a write buffer */
};

struct specpar_cached_page {
  uintptr_t address;
  struct specpar_page *page;
};

struct specpar_span {
  uintptr_t low, high;
};

/* An array that a traced body has a copy of. */
struct specpar_shadow {
  struct specpar_span span;
  uint64_t bytes_written;
  bool complete; /* The chunk has written all of it, so nothing more need be recorded. */
};

struct specpar_log {
  char *cursor, *end;
};

/* The part of a thread's state that inlined hooks use. Only that thread touches it. */
struct specpar_worker {
  uint64_t stopped; /* set by a body that returns SPECPAR_LEFT, unless it keeps records */
  int64_t polls_left;
  char *locals;  /* the body's large local arrays */
  char *scratch; /* heap blocks that an iteration keeps to itself */
  size_t scratch_size;
  uintptr_t stack_limit;
  struct specpar_log log;
  uintptr_t shifts[SPECPAR_MAX_PRIVATE]; /* from each work array to this thread's copy */
  struct specpar_shadow shadows[SPECPAR_MAX_PRIVATE];
  const char *lent[SPECPAR_MAX_LENT];
  struct specpar_span watched[SPECPAR_MAX_WATCHED];
  struct specpar_journal journal;
  /* Stands in for a buffered access that crosses pages. */
  _Alignas(64) unsigned char bounce[SPECPAR_MAX_INLINE_SIZE];
  struct specpar_cached_page cache[SPECPAR_KINDS][SPECPAR_CACHED_PAGES];
};

/* Runs iterations first to last - 1. `state` holds the recurrences on entry, and on return all
 * that the iterations hand on; a journalled body leaves that in its records instead. */
typedef enum specpar_status specpar_body(const char *context, char *state,
                                         struct specpar_worker *worker, uint64_t first,
                                         uint64_t last);

/* Performs the deferred work that the log holds between two addresses. */
typedef void specpar_replay(char *context, const char *begin, const char *end);

enum specpar_pair_flags {
  SPECPAR_PAIR_STRICT =
      1, /* one is hoisted, deferred or private: not even one iteration may share */
  SPECPAR_PAIR_LOOSE = 2,       /* the footprints may be too wide, and the inspector knows more */
  SPECPAR_PAIR_APART = 4,       /* `body_apart` needs them not to meet even within an iteration */
  SPECPAR_PAIR_TRACED = 8,      /* the traced body records both, so it can run even if they meet */
  SPECPAR_PAIR_JOURNALLED = 16, /* and so can the journalled body */
};

/* Two footprints, each the node of an address and a size, of which at least one is written. */
struct specpar_pair {
  uint32_t first, first_size, second, second_size;
  uint16_t flags;
  uint8_t first_place, second_place; /* for a wavefront */
};

/* A footprint within the array of that number that a traced body copies. */
struct specpar_bound {
  uint32_t node, size, array;
};

struct specpar_slot {
  uint32_t offset, size;
};

enum specpar_site_flags {
  SPECPAR_SITE_FORCED = 1,           /* no profitability test and no back-off */
  SPECPAR_SITE_UNEVEN = 2,           /* iterations differ in length */
  SPECPAR_SITE_RISKY = 4,            /* `prepare` loads what the loop might not have */
  SPECPAR_SITE_COUNTED = 8,          /* `work` includes the trip count */
  SPECPAR_SITE_ESTIMATED = 16,       /* `unit` rests on no guessed trip count */
  SPECPAR_SITE_ERRNO = 32,           /* calls functions that may set errno */
  SPECPAR_SITE_DIVIDES = 64,         /* may raise SIGFPE */
  SPECPAR_SITE_UNIFORM = 512,        /* the inspector would find the same in every iteration */
  SPECPAR_SITE_DEFERS_STORES = 1024, /* so a real fault would come too late */
  SPECPAR_SITE_PRINTS = 2048,
  SPECPAR_SITE_ALLOCATES = 4096,
  SPECPAR_SITE_RECURSES = 8192,
  SPECPAR_SITE_DEAR_SLICE = 16384,   /* inspection pays only if its verdict is used again */
  SPECPAR_SITE_VECTOR = 256,         /* the original loop may be vectorised */
  SPECPAR_SITE_RISKY_AHEAD = 128,    /* `advance` loads what the loop might not have */
  SPECPAR_SITE_UNBOUNDED = 1 << 15,  /* only leaving ends it, and `trips` is merely large */
  SPECPAR_SITE_REDUCES = 1 << 16,    /* so every record's state counts, not only the last */
  SPECPAR_SITE_STRICT = 1 << 17,     /* exception flags must be exact */
  SPECPAR_SITE_FEW_PIECES = 1 << 19, /* the journalled body has no hook inside a loop or a helper */
  SPECPAR_SITE_READS_APART = 1 << 18, /* the journalled body needs different arrays to be apart */
};

/* Every member is 8 bytes wide: the plugin emits a site as a list of words. */
struct specpar_site {
  /* The loop enters the runtime when subtracting its work makes this negative or, if it is
   * unbounded, after one iteration more than this. */
  int64_t credit;
  void *record; /* the runtime's own */
  const char *file, *function;
  uint64_t line, flags;
  uint64_t schemes; /* a bit for each scheme that the site has the code for */
  uint64_t features[SPECPAR_FIXED_FEATURE_COUNT];
  uint64_t context_size, state_size, locals_size;

  /* Derives values and the trip count; false if something that the bodies assume does not hold. */
  bool (*prepare)(char *context);
  /* Folds a chunk's final state into the context's. */
  void (*merge)(char *context, const char *state);
  /* Computes only the recurrences, which are the first `recurrence_size` bytes of the state. If
   * `memory` is not 0, they depend on only that many earlier iterations. */
  specpar_body *advance;
  uint64_t recurrence_size, memory;

  specpar_body *body, *body_apart, *wavefront_body, *inspector, *traced_body, *journalled_body;
  specpar_replay *replay, *traced_replay;
  uint64_t private_count, shadow_count, bound_count;
  uint64_t watch_count, steady_watches, deferred_watches; /* the last two have a bit for each */
  const struct specpar_bound *bounds;
  uint64_t wavefront_loop,
      wavefront_last; /* its number in the nodes, and its last iteration's node */

  const struct specpar_node *nodes;
  const struct specpar_pair *pairs;
  const struct specpar_slot *key; /* what the inspector reads of the context and of the state */
  uint64_t node_count, pair_count, key_count;
};

#define SPECPAR_FINISHED ((uint64_t)0)
#define SPECPAR_TO_THE_END UINT64_MAX
#define SPECPAR_ENTER __specpar_enter_v1

/* Runs as much of the loop as is worthwhile and leaves its state in the context. Returns
 * SPECPAR_FINISHED, or how many iterations the caller must run itself before entering again. */
SPECPAR_EXPORT uint64_t SPECPAR_ENTER(struct specpar_site *site, char *context);

/* The hooks' slow paths. Any of them may end the chunk instead of returning. */

/* Records one access and returns the address at which to perform it. */
SPECPAR_EXPORT void *__specpar_miss(struct specpar_worker *worker, enum specpar_kind kind,
                                    char *address, uint64_t size, bool may_cross);
/* Records `size` bytes at address + i * stride + j * outer_stride, for i and j from 0 to their
 * `last`.  */
SPECPAR_EXPORT void __specpar_range(struct specpar_worker *worker, enum specpar_kind kind,
                                    const char *address, uint64_t size, int64_t stride,
                                    uint64_t last, int64_t outer_stride, uint64_t outer_last);
/* The same for an access of work array number `owner`, counting from 1, or of none if that is 0. */
SPECPAR_EXPORT void __specpar_private_range(struct specpar_worker *worker, enum specpar_kind kind,
                                            const char *address, uint64_t size, int64_t stride,
                                            uint64_t last, int64_t outer_stride,
                                            uint64_t outer_last, uint32_t owner);
/* Moves the bounce buffer's bytes into the write buffer. */
SPECPAR_EXPORT void __specpar_flush(struct specpar_worker *worker, char *address, uint64_t size);
/* memmove and memset, where either side may be buffered. */
SPECPAR_EXPORT void __specpar_move(struct specpar_worker *worker, char *to, bool to_buffer,
                                   const char *from, bool from_buffer, uint64_t size);
SPECPAR_EXPORT void __specpar_fill(struct specpar_worker *worker, char *to, unsigned char value,
                                   uint64_t size);
/* Notes that the chunk relies on no iteration writing between the two addresses or, if deferred
 * work goes there, on no iteration touching them. */
SPECPAR_EXPORT void __specpar_watch(struct specpar_worker *worker, uintptr_t low, uintptr_t high,
                                    bool deferred);
/* Ends the log's block at `cursor`, and leaves a new one in the worker. */
SPECPAR_EXPORT void __specpar_log_more(struct specpar_worker *worker, char *cursor);
/* Waits until a wavefront's iteration may go on from this inner iteration, and says how far. */
SPECPAR_EXPORT uint64_t __specpar_keep_pace(struct specpar_worker *worker, uint64_t position);
/* Returns where a journalled body finds the bytes. The rest is as in a specpar_entry. */
SPECPAR_EXPORT void *__specpar_open(struct specpar_worker *worker, char *address, uint64_t size,
                                    uint32_t flags, uint32_t grain, uint32_t object);
/* Notes that the body no longer holds the pieces from that one on. */
SPECPAR_EXPORT void __specpar_let_go(struct specpar_worker *worker, const char *from);
/* Tells the scheme of the entries since `settled`. */
SPECPAR_EXPORT void __specpar_publish(struct specpar_worker *worker);
SPECPAR_EXPORT void __specpar_checkpoint(struct specpar_worker *worker);
SPECPAR_EXPORT _Noreturn void __specpar_abandon(enum specpar_status status);

/* The library of traced bodies. */
#define SPECPAR_ALLOCATOR SPECPAR_EXPORT __attribute__((malloc, returns_nonnull))
typedef int specpar_comparison(const void *, const void *);

SPECPAR_ALLOCATOR void *__specpar_allocate(size_t size);
SPECPAR_EXPORT void __specpar_release(void *block);
SPECPAR_EXPORT size_t __specpar_block_size(void *block);
/* For a block that its iteration keeps to itself. */
SPECPAR_ALLOCATOR void *__specpar_scratch(size_t size);
SPECPAR_EXPORT void __specpar_unscratch(void *block);
/* For a variable-length array, which lasts until an earlier mark is restored. */
SPECPAR_ALLOCATOR void *__specpar_scratch_on_stack(size_t count, size_t size);
SPECPAR_EXPORT size_t __specpar_stack_save(void);
/* Does nothing, but shows LLVM where the array's contents are lost. */
SPECPAR_EXPORT void __specpar_stack_end(void *array);
SPECPAR_EXPORT void __specpar_stack_restore(size_t mark);
/* For a copy that deferred work will read. */
SPECPAR_ALLOCATOR void *__specpar_keep(size_t size);
SPECPAR_EXPORT void __specpar_sort(void *array, size_t count, size_t size,
                                   specpar_comparison *compare);
SPECPAR_EXPORT void __specpar_check_new(void);
SPECPAR_EXPORT void __specpar_check_stream(void *stream);

#endif
