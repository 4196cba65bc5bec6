/* Two levels: the high bits of an address are hashed to a directory, which has a slot per page. */
#include "memory/page_table.h"

#include "specpar/abi.h"

#include <string.h>

enum { DIRECTORY_PAGES = 512 };

struct page_directory {
  uintptr_t region;
  struct page_directory *next;
  page_slot slots[DIRECTORY_PAGES];
};

static uintptr_t region_of(uintptr_t address) {
  return address / SPECPAR_PAGE_SIZE / DIRECTORY_PAGES;
}

static page_slot *search(struct page_directory *directory, uintptr_t address) {
  while (directory && directory->region != region_of(address))
    directory = directory->next;
  return directory ? &directory->slots[address / SPECPAR_PAGE_SIZE % DIRECTORY_PAGES] : NULL;
}

/* The acquiring loads pair with the release of a new directory, and of a slot's contents. */
void *specpar_page_find(const struct page_table *table, uintptr_t address) {
  page_slot *slot =
      search(atomic_load_explicit(&table->buckets[region_of(address) % PAGE_TABLE_BUCKETS],
                                  memory_order_acquire),
             address);
  return slot ? atomic_load_explicit(slot, memory_order_acquire) : NULL;
}

page_slot *specpar_page_slot(struct page_table *table, uintptr_t address, struct pool *pool) {
  _Atomic(struct page_directory *) *bucket =
      &table->buckets[region_of(address) % PAGE_TABLE_BUCKETS];
  struct page_directory *head = atomic_load_explicit(bucket, memory_order_acquire), *fresh = NULL;
  for (;;) {
    page_slot *slot = search(head, address);
    if (slot)
      return slot;
    if (!fresh)
      fresh = specpar_pool_allocate(pool, sizeof *fresh);
    if (!fresh)
      return NULL;
    memset(fresh, 0, sizeof *fresh);
    fresh->region = region_of(address);
    fresh->next = head;
    if (atomic_compare_exchange_strong_explicit(bucket, &head, fresh, memory_order_acq_rel,
                                                memory_order_acquire))
      head = fresh;
  }
}
