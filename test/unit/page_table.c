/* The page table tells all pages of a 64-bit address space apart, also while threads insert. */
#include "memory/page_table.h"
#include "specpar/abi.h"
#include "support.h"
#include "unit.h"

TEST(page_table, a_page_has_one_slot) {
  struct page_table table = {0};
  struct pool pool = {0};
  const uintptr_t page = (uintptr_t)77 * SPECPAR_PAGE_SIZE;
  CHECK(!specpar_page_find(&table, page));
  page_slot *slot = specpar_page_slot(&table, page, &pool);
  CHECK(!*slot);
  *slot = &table;
  CHECK_EQ(specpar_page_slot(&table, page + SPECPAR_PAGE_SIZE - 1, &pool), slot);
  CHECK_EQ(specpar_page_find(&table, page + SPECPAR_PAGE_SIZE - 1), &table);
  CHECK(!specpar_page_find(&table, page - 1));
  CHECK(!specpar_page_find(&table, page + SPECPAR_PAGE_SIZE));
  specpar_pool_surrender(&pool);
}

TEST(page_table, every_address_bit_counts) {
  static const uintptr_t BASES[] = {0, UINTPTR_MAX};
  struct page_table table = {0};
  struct pool pool = {0};
  char marks[2][64];
  for (int b = 0; b < 2; b++)
    for (int bit = SPECPAR_PAGE_SHIFT; bit < 64; bit++)
      *specpar_page_slot(&table, BASES[b] ^ (uintptr_t)1 << bit, &pool) = &marks[b][bit];
  for (int b = 0; b < 2; b++) {
    CHECK(!specpar_page_find(&table, BASES[b]));
    for (int bit = SPECPAR_PAGE_SHIFT; bit < 64; bit++)
      CHECK_EQ(specpar_page_find(&table, BASES[b] ^ (uintptr_t)1 << bit), &marks[b][bit]);
  }
  specpar_pool_surrender(&pool);
}

enum { PAGES = 400 };

struct insertion {
  struct page_table table;
  struct pool pools[RACERS];
  page_slot *slots[RACERS][PAGES];
};

/* So far apart that each page needs a new directory, all in one bucket. */
static uintptr_t far_page(unsigned number) { return (uintptr_t)number << 40; }

static void insert_all(unsigned racer, void *argument) {
  struct insertion *self = argument;
  for (unsigned n = 0; n < PAGES; n++) {
    const unsigned page = racer % 2 ? n : n ^ 1;
    self->slots[racer][page] = specpar_page_slot(&self->table, far_page(page), &self->pools[racer]);
  }
}

TEST(page_table, racing_threads_get_the_same_slots) {
  for (int round = 0; round < 30; round++) {
    struct insertion self = {0};
    run_race(insert_all, &self);
    int wrong = 0;
    for (unsigned page = 0; page < PAGES; page++) {
      page_slot *slot = specpar_page_slot(&self.table, far_page(page), self.pools);
      for (int racer = 0; racer < RACERS; racer++)
        wrong += !slot || self.slots[racer][page] != slot;
    }
    CHECK_EQ(wrong, 0);
    for (int racer = 0; racer < RACERS; racer++)
      specpar_pool_surrender(&self.pools[racer]);
  }
}
