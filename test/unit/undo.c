/* Undo brings back the bytes that chunks wrote, and no others. */
#include "memory/undo.h"
#include "support.h"
#include "traces.h"
#include "unit.h"

#include <string.h>
#include <sys/mman.h>

enum { PAGES = 32, SIZE = PAGES * SPECPAR_PAGE_SIZE, OLD = 0x11 };

static _Alignas(SPECPAR_PAGE_SIZE) unsigned char memory[SIZE];
static struct page_table saved;
static struct writer {
  struct trace trace;
  struct pool pool;
} writers[RACERS];

static void store(unsigned writer, size_t at, size_t size, unsigned char value) {
  struct writer *self = &writers[writer];
  CHECK(specpar_undo_save(&saved, (uintptr_t)&memory[at], &self->pool));
  record_bytes(&self->trace, WRITES, (uintptr_t)&memory[at], size, &self->pool);
  memset(&memory[at], value, size);
}

static void restore(unsigned writer, void *unused) {
  (void)unused;
  EACH_PAGE(page, &writers[writer].trace)
    specpar_undo_restore(&saved, page);
}

/* Frees the logs, and returns how many bytes are not as they were. */
static size_t finish(void) {
  size_t changed = 0;
  for (size_t at = 0; at < SIZE; at++)
    changed += memory[at] != OLD;
  for (int w = 0; w < RACERS; w++) {
    specpar_pool_surrender(&writers[w].pool);
    writers[w] = (struct writer){0};
  }
  saved = (struct page_table){0};
  return changed;
}

TEST(undo, two_writers_of_one_byte_in_either_order) {
  for (unsigned first = 0; first < 2; first++) {
    memset(memory, OLD, SIZE);
    store(0, 100, 8, 0xa0);
    store(1, 104, 8, 0xb0);
    restore(first, NULL);
    restore(!first, NULL);
    CHECK_EQ(finish(), 0);
  }
}

TEST(undo, leaves_neighbouring_bytes_alone) {
  memset(memory, OLD, SIZE);
  store(0, 64, 1, 0xa0); /* a chunk that stands */
  store(1, 65, 3, 0xb0);
  record_bytes(&writers[1].trace, READS, (uintptr_t)&memory[68], 1, &writers[1].pool);
  memory[68] = 0xc0; /* another thread of the program */
  restore(1, NULL);
  CHECK_EQ(memory[64], 0xa0);
  CHECK_EQ(memory[68], 0xc0);
  CHECK_EQ(finish(), 2);
}

TEST(undo, does_not_write_to_a_page_whose_store_faulted) {
  memset(memory, OLD, SIZE);
  CHECK_EQ(mprotect(memory, SPECPAR_PAGE_SIZE, PROT_READ), 0);
  CHECK(specpar_undo_save(&saved, (uintptr_t)memory, &writers[0].pool));
  record_bytes(&writers[0].trace, WRITES, (uintptr_t)memory, 8, &writers[0].pool);
  restore(0, NULL);
  CHECK_EQ(mprotect(memory, SPECPAR_PAGE_SIZE, PROT_READ | PROT_WRITE), 0);
  CHECK_EQ(finish(), 0);
}

/* On each page, all write one byte in common, and then bytes that lie side by side. */
static void scribble(unsigned writer, void *unused) {
  (void)unused;
  for (size_t page = 0; page < SIZE; page += SPECPAR_PAGE_SIZE) {
    store(writer, page, 1, 0xa0 + writer);
    for (size_t at = 8; at < SPECPAR_PAGE_SIZE; at += 512)
      store(writer, page + at + writer, 1, 0xa0 + writer);
  }
}

TEST(undo, racing_writers_and_racing_restorers) {
  for (int round = 0; round < 100; round++) {
    memset(memory, OLD, SIZE);
    run_race(scribble, NULL);
    CHECK(memory[0] != OLD);
    run_race(restore, NULL);
    CHECK_EQ(finish(), 0);
  }
}
