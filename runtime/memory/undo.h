/* Undo for stores in place. A log per thread would be wrong where two threads write one byte: the
 * "old" value of the second may be speculative. So the first writer of a page saves it for all. */
#ifndef SPECPAR_MEMORY_UNDO_H
#define SPECPAR_MEMORY_UNDO_H

#include "memory/trace.h"

/* Returns once the page of `address` is saved; false if the pool is exhausted. May fault. */
bool specpar_undo_save(struct page_table *saved, uintptr_t address, struct pool *pool);
/* Restores the bytes that `page` has as written, and no others: they may be another thread's. */
void specpar_undo_restore(const struct page_table *saved, const struct specpar_page *page);

#endif
