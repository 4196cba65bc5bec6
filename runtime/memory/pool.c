/* Carves slabs into blocks, and blocks into allocations. */
#include "memory/pool.h"

#include "core/os.h"

#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum {
  SLAB_SIZE = 2 << 20,   /* a huge page: one fault instead of 512 */
  SMALL_PAGES = 8 << 20, /* In a virtual machine that fault can take 5 ms, too much for a trial. */
  BASE_BUDGET = 14 << 20,
  PEAK_SHARE = 5, /* The budget adds this fraction of the program's peak memory. */
};

struct pool_block {
  struct pool_block *next;
};

static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static struct pool_block *spare;
static size_t mapped;

size_t specpar_memory_budget(void) {
  struct rusage usage;
  size_t peak = getrusage(RUSAGE_SELF, &usage) ? 0 : (size_t)usage.ru_maxrss << 10;
  return BASE_BUDGET + (peak - MIN(peak, mapped)) / PEAK_SHARE;
}

static void map_slab(void) {
  if (mapped + SLAB_SIZE > specpar_memory_budget())
    return;
  char *area =
      mmap(NULL, (size_t)2 * SLAB_SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (area == MAP_FAILED)
    return;
  char *slab = area + -(uintptr_t)area % SLAB_SIZE;
  if (mapped >= SMALL_PAGES)
    madvise(slab, SLAB_SIZE, MADV_HUGEPAGE);
  mapped += SLAB_SIZE;
  for (size_t end = SLAB_SIZE; end; end -= POOL_BLOCK_SIZE) {
    struct pool_block *block = (struct pool_block *)(slab + end - POOL_BLOCK_SIZE);
    block->next = spare;
    spare = block;
  }
}

void specpar_block_give(void *memory) {
  struct pool_block *block = memory;
  pthread_mutex_lock(&lock);
  block->next = spare;
  spare = block;
  pthread_mutex_unlock(&lock);
}

void *specpar_block_take(void) {
  pthread_mutex_lock(&lock);
  if (!spare)
    map_slab();
  struct pool_block *block = spare;
  if (block) {
    spare = block->next;
    block->next = NULL;
  }
  pthread_mutex_unlock(&lock);
  return block;
}

void *specpar_pool_allocate(struct pool *pool, size_t size) {
  size = roundup(size, CACHE_LINE);
  if (!pool->current || pool->used + size > POOL_BLOCK_SIZE) {
    struct pool_block **link = pool->current ? &pool->current->next : &pool->first;
    if (!*link)
      *link = specpar_block_take();
    if (!*link)
      return NULL;
    pool->current = *link;
    pool->used = CACHE_LINE;
    pool->blocks_in_use++;
  }
  pool->used += size;
  return (char *)pool->current + pool->used - size;
}

void specpar_pool_rewind(struct pool *pool) { *pool = (struct pool){.first = pool->first}; }

void specpar_pool_surrender(struct pool *pool) {
  for (struct pool_block *block = pool->first, *next = NULL; block; block = next) {
    next = block->next;
    specpar_block_give(block);
  }
  *pool = (struct pool){0};
}

size_t specpar_pool_bytes_in_use(const struct pool *pool) {
  return pool->blocks_in_use * POOL_BLOCK_SIZE;
}
