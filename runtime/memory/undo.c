/* Saves pages before their first speculative store, and restores written bytes. */
#include "memory/undo.h"

#include <string.h>

/* Threads may copy a page at the same time, and the first to publish its copy wins. Nobody stores
 * to the page before a copy is published, so the winner's holds no speculative byte. A thread that
 * faults while copying leaves nobody waiting. */
bool specpar_undo_save(struct page_table *saved, uintptr_t address, struct pool *pool) {
  page_slot *slot = specpar_page_slot(saved, address, pool);
  if (!slot)
    return false;
  /* Acquire: the winner's reads of the page come before this thread's stores to it. */
  if (atomic_load_explicit(slot, memory_order_acquire))
    return true;
  void *copy = specpar_pool_allocate(pool, SPECPAR_PAGE_SIZE), *none = NULL;
  if (!copy)
    return false;
  memcpy(copy, (const void *)page_start(address), SPECPAR_PAGE_SIZE);
  atomic_compare_exchange_strong_explicit(slot, &none, copy, memory_order_acq_rel,
                                          memory_order_acquire);
  return true;
}

void specpar_undo_restore(const struct page_table *saved, const struct specpar_page *page) {
  const unsigned char *old = specpar_page_find(saved, page->address);
  unsigned char *memory = (unsigned char *)page->address;
  /* A page that is unchanged may be read-only, with a store to it recorded before it faulted. */
  if (old && specpar_lines_differ(memory, old, SPECPAR_PAGE_WORDS))
    specpar_bits_copy(page->bits[WRITES], memory, old);
}
