/* Sizes the hashed tables, and keeps the memory of the shared ones. */
#include "memory/marks.h"

#include "core/config.h"
#include "core/sequence.h"

#include <limits.h>
#include <stdlib.h>

enum {
  FEWEST_BITS = 12,
  CHUNKS_PER_FALSE_CONFLICT = 128,
};

struct marks specpar_marks;

static unsigned floor_log2(uint64_t value) { return 63 - __builtin_clzll(value | 1); }

/* With n entries, a chunk's w writes meet one of the r reads of another with probability wr/n. */
struct hashing specpar_choose_hashing(const struct window *window, size_t bits_per_entry) {
  const struct footprint *footprint = &window->account->footprint;
  struct hashing hashing = {
      __builtin_ctzll((footprint->alignment ? footprint->alignment : 4) | SPECPAR_LINE), 0};
  const uint64_t writes = footprint->bytes[WRITES] >> hashing.shift;
  const uint64_t accesses = MAX(footprint->bytes[READS] >> hashing.shift, writes);
  const uint64_t wanted =
      scale(writes * accesses, (uint64_t)CHUNKS_PER_FALSE_CONFLICT * (specpar_team_size() - 1), 1);
  const uint64_t affordable = specpar_memory_budget() * CHAR_BIT / bits_per_entry;
  hashing.bits = specpar_config()->table_size
                     ? floor_log2(specpar_config()->table_size)
                     : MAX(floor_log2(MIN(2 * wanted, affordable)), FEWEST_BITS);
  window->run->record->table_size = (uint64_t)1 << hashing.bits;
  return hashing;
}

bool specpar_marks_begin(struct window *window) {
  static size_t capacity;
  static uint32_t last_ticket;
  specpar_marks.hashing = specpar_choose_hashing(window, 2 * sizeof(mark) * CHAR_BIT);
  const size_t size = (size_t)1 << specpar_marks.hashing.bits;
  if (size > capacity || window->sequence->claimed < last_ticket) { /* Tickets have begun anew. */
    free((void *)specpar_marks.loads);
    specpar_marks.loads = calloc(2 * size, sizeof(mark));
    capacity = specpar_marks.loads ? size : 0;
    specpar_marks.stores = capacity ? specpar_marks.loads + capacity : NULL;
  }
  last_ticket = window->sequence->claimed;
  return capacity;
}
