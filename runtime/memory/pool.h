/* Memory for one window's logs. It comes from mmap and never from malloc, because a chunk can be
 * abandoned at any instruction, and it is bounded, so that logs do not grow with the trip count. */
#ifndef SPECPAR_MEMORY_POOL_H
#define SPECPAR_MEMORY_POOL_H

#include <stdbool.h>
#include <stddef.h>

enum { POOL_BLOCK_SIZE = 64 << 10, POOL_MAX_ALLOCATION = 60 << 10 };

/* Whole blocks, for any thread. Null once the budget is spent. */
void *specpar_block_take(void);
void specpar_block_give(void *memory);

/* One thread's share. It keeps its blocks from window to window, so they stay in its cache. */
struct pool {
  struct pool_block *first, *current;
  size_t used; /* in the current block */
  size_t blocks_in_use;
};

/* Returns uninitialised memory aligned to a cache line, or null once the budget is spent. */
void *specpar_pool_allocate(struct pool *pool, size_t size);
/* Frees everything for this pool's own reuse. */
void specpar_pool_rewind(struct pool *pool);
/* Frees everything for any pool's reuse. */
void specpar_pool_surrender(struct pool *pool);
size_t specpar_pool_bytes_in_use(const struct pool *pool);

/* The bytes that all pools together may hold. It follows the program's own peak memory. */
size_t specpar_memory_budget(void);

#endif
