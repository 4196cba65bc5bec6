/* The hashed access tables of the published schemes. Addresses that share an entry conflict
 * falsely, so each window's tables are sized from what the loop's chunks opened in the last. */
#ifndef SPECPAR_MEMORY_MARKS_H
#define SPECPAR_MEMORY_MARKS_H

#include "memory/journal.h"

struct hashing {
  unsigned shift; /* an entry stands for 2^shift bytes */
  unsigned bits;  /* and there are 2^bits */
};

#define EACH_GRANULE(granule, hashing, span)                                                       \
  for (uintptr_t granule = (span).low >> (hashing).shift;                                          \
       granule <= ((span).high - 1) >> (hashing).shift; granule++)

/* Neighbours stay neighbours, so a sweep over an array is one over the table. The high bits turn
 * it, or arrays at a round distance would collide all the way. */
static inline size_t entry_for(struct hashing hashing, uintptr_t granule) {
  return (granule + ((granule >> hashing.bits) * 0x9e3779b97f4a7c15 >> 32)) &
         (((size_t)1 << hashing.bits) - 1);
}

/* For tables that together take so many bits for an entry. */
struct hashing specpar_choose_hashing(const struct window *window, size_t bits_per_entry);

/* The shared tables, whose entries hold tickets: the load vector, and after it the store vector. An
 * old window's tickets are below any of this one, so nothing is cleared. */
typedef _Atomic uint32_t mark;
extern struct marks {
  _Alignas(CACHE_LINE) struct hashing hashing;
  mark *loads, *stores;
} specpar_marks;

/* False if there is no memory. */
bool specpar_marks_begin(struct window *window);

#endif
