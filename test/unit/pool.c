/* Pools hand out separate, aligned memory within one budget, and say when it is spent. */
#include "core/os.h"
#include "memory/undo.h"
#include "support.h"
#include "unit.h"

#include <string.h>

TEST(pool, allocations_are_aligned_and_separate) {
  enum { COUNT = 200 };
  struct pool pool = {0};
  unsigned char *blocks[COUNT];
  size_t sizes[COUNT];
  uint64_t seed = 7;
  for (int b = 0; b < COUNT; b++) {
    sizes[b] = b % 50 ? random_between(&seed, 1, 5000) : POOL_MAX_ALLOCATION;
    blocks[b] = specpar_pool_allocate(&pool, sizes[b]);
    CHECK_EQ((uintptr_t)blocks[b] % CACHE_LINE, 0);
    memset(blocks[b], b, sizes[b]);
  }
  int overwritten = 0;
  for (int b = 0; b < COUNT; b++)
    for (size_t at = 0; at < sizes[b]; at++)
      overwritten += blocks[b][at] != b;
  CHECK_EQ(overwritten, 0);
  specpar_pool_surrender(&pool);
}

TEST(pool, rewinding_reuses_the_same_memory) {
  struct pool pool = {0};
  void *blocks[4];
  for (size_t b = 0; b < LENGTH(blocks); b++)
    blocks[b] = specpar_pool_allocate(&pool, POOL_MAX_ALLOCATION);
  CHECK(specpar_pool_bytes_in_use(&pool) >= LENGTH(blocks) * POOL_MAX_ALLOCATION);
  specpar_pool_rewind(&pool);
  CHECK_EQ(specpar_pool_bytes_in_use(&pool), 0);
  for (size_t b = 0; b < LENGTH(blocks); b++)
    CHECK_EQ(specpar_pool_allocate(&pool, POOL_MAX_ALLOCATION), blocks[b]);
  specpar_pool_surrender(&pool);
}

TEST(pool, all_pools_share_one_budget) {
  struct pool greedy = {0}, other = {0};
  const size_t budget = specpar_memory_budget();
  while (specpar_pool_bytes_in_use(&greedy) < 2 * budget &&
         specpar_pool_allocate(&greedy, POOL_MAX_ALLOCATION))
    continue;
  CHECK(specpar_pool_bytes_in_use(&greedy) > budget / 2);
  CHECK(specpar_pool_bytes_in_use(&greedy) <= budget + budget / 8); /* It follows peak memory. */
  CHECK(!specpar_pool_allocate(&other, 1));

  struct trace trace = {0};
  struct page_table saved = {0};
  CHECK(!specpar_trace_page(&trace, (uintptr_t)&trace, false, &other));
  CHECK(!specpar_undo_save(&saved, (uintptr_t)&trace, &other));

  specpar_pool_surrender(&greedy);
  CHECK(specpar_pool_allocate(&other, 1) != NULL);
  specpar_pool_surrender(&other);
}
