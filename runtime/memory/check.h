/* Compares the traces of a window's chunks. */
#ifndef SPECPAR_MEMORY_CHECK_H
#define SPECPAR_MEMORY_CHECK_H

#include "core/window.h"

/* Bytes that an earlier and a later chunk must not share. A list ends with a zero clash. */
struct hazard {
  enum trace_id earlier, later;
  enum clash clash;
  bool spoils_earlier; /* and not only the later chunk */
  bool within_chunk;   /* a chunk can also clash with itself */
};

static inline enum trace_id trace_of(enum specpar_kind kind) {
  if (kind == SPECPAR_PRIVATE_READ || kind == SPECPAR_PRIVATE_WRITE)
    return PRIVATE;
  return specpar_kind_is_buffered(kind) || kind == SPECPAR_SLICE_READ ? ASIDE : PLACED;
}

static inline struct specpar_cached_page *cached_page(struct specpar_worker *hooks,
                                                      enum specpar_kind kind, uintptr_t address) {
  return &hooks->cache[kind][address / SPECPAR_PAGE_SIZE % SPECPAR_CACHED_PAGES];
}

static inline void lower_to(_Atomic size_t *least, size_t value) {
  size_t seen = *least;
  while (value < seen && !atomic_compare_exchange_weak(least, &seen, value))
    continue;
}

/* Each returns the number of leading chunks, of the first `count`, that no hazard and no written
 * watch spoils. The first picks between the other two. */
size_t specpar_check(struct window *window, size_t count);
size_t specpar_check_pairwise(struct window *window, size_t count);
size_t specpar_check_tree(struct window *window, size_t count);

/* Whether the chunk, which the calling thread is running, is spoilt already. */
bool specpar_check_running(const struct window *window, const struct chunk *chunk);

#endif
