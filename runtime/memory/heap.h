/* The heap, as speculative chunks see it: nothing is freed before its chunk commits, and a chunk
 * that is discarded gives back what it allocated. */
#ifndef SPECPAR_MEMORY_HEAP_H
#define SPECPAR_MEMORY_HEAP_H

#include "core/window.h"

/* Finds out whether `operator new` is the C++ library's, which only calls malloc. If not, chunks
 * that use it end there. */
void specpar_check_operator_new(void);
void specpar_heap_open(struct worker *worker);
void specpar_heap_settle(const struct chunk *chunk, bool kept);
/* Frees the blocks of the journal's entries that have the flag. */
void specpar_heap_free_noted(const char *from, const char *to, unsigned flag);

/* Blocks that committed iterations have released, but that work still to be replayed may use. */
struct held_blocks {
  void **blocks;
  size_t count, capacity, bytes;
};
void specpar_heap_hold_released(struct held_blocks *held, const char *from, const char *to);
void specpar_heap_free_held(struct held_blocks *held);

#endif
