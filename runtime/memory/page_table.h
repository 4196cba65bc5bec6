/* Maps the pages of a whole 64-bit address space to pointers. Threads may insert concurrently. */
#ifndef SPECPAR_MEMORY_PAGE_TABLE_H
#define SPECPAR_MEMORY_PAGE_TABLE_H

#include "memory/pool.h"

#include <stdatomic.h>
#include <stdint.h>

enum { PAGE_TABLE_BUCKETS = 32 };

/* All zero is an empty table. */
struct page_table {
  _Atomic(struct page_directory *) buckets[PAGE_TABLE_BUCKETS];
};

typedef _Atomic(void *) page_slot;

/* The slot of the page that holds `address`, at first null; null if the pool is exhausted. */
page_slot *specpar_page_slot(struct page_table *table, uintptr_t address, struct pool *pool);
void *specpar_page_find(const struct page_table *table, uintptr_t address);

#endif
