/* Traces are exact to the byte. */
#include "support.h"
#include "traces.h"
#include "unit.h"

#include <string.h>
#include <sys/param.h>

static const uintptr_t HIGH_PAGE = 0xffff800000000000;

static bool bit_at(const uint64_t *bits, size_t at) { return bits[at / 64] >> at % 64 & 1; }

TEST(trace, sets_exactly_the_bits_of_a_range) {
  static const size_t EDGES[] = {0, 1, 7, 8, 63, 64, 65, 127, 128, 200, 4031, 4032, 4095, 4096};
  uint64_t unless[SPECPAR_PAGE_WORDS + 1], seed = 4;
  for (size_t word = 0; word < LENGTH(unless); word++)
    unless[word] = random_word(&seed);
  for (size_t from = 0; from < LENGTH(EDGES); from++) {
    for (size_t to = from + 1; to < LENGTH(EDGES); to++) {
      uint64_t all[LENGTH(unless)] = {0}, some[LENGTH(unless)] = {0};
      specpar_bits_set(all, NULL, EDGES[from], EDGES[to]);
      specpar_bits_set(some, unless, EDGES[from], EDGES[to]);
      int wrong = 0;
      for (size_t at = 0; at < 64 * LENGTH(unless); at++) {
        const bool inside = at >= EDGES[from] && at < EDGES[to];
        wrong += bit_at(all, at) != inside || bit_at(some, at) != (inside && !bit_at(unless, at));
      }
      CHECK_EQ(wrong, 0);
    }
  }
}

TEST(trace, copies_exactly_the_marked_bytes) {
  uint64_t seed = 5;
  for (int round = 0; round < 300; round++) {
    uint64_t bits[SPECPAR_PAGE_WORDS + 1] = {0};
    unsigned char to[SPECPAR_PAGE_SIZE], from[SPECPAR_PAGE_SIZE];
    for (int run = 0; run < 30; run++) {
      const size_t first = random_between(&seed, 0, SPECPAR_PAGE_SIZE - 1);
      const size_t end = first + random_between(&seed, 1, run % 2 ? 9 : 150);
      specpar_bits_set(bits, NULL, first, MIN(end, SPECPAR_PAGE_SIZE));
    }
    for (size_t at = 0; at < SPECPAR_PAGE_SIZE; at++) {
      from[at] = random_word(&seed);
      to[at] = from[at] ^ 0xff;
    }
    specpar_bits_copy(bits, to, from);
    int wrong = 0;
    for (size_t at = 0; at < SPECPAR_PAGE_SIZE; at++)
      wrong += (to[at] ^ from[at]) != (bit_at(bits, at) ? 0 : 0xff);
    CHECK_EQ(wrong, 0);
  }
}

TEST(trace, any_byte_makes_lines_differ) {
  _Alignas(8) unsigned char first[192] = {0}, second[192] = {0};
  for (size_t at = 0; at < sizeof first; at++) {
    second[at] = 1;
    CHECK_EQ(specpar_lines_differ(first, second, 2), at < 128);
    second[at] = 0;
  }
}

TEST(trace, a_buffered_page_is_copied_once) {
  static _Alignas(SPECPAR_PAGE_SIZE) unsigned char memory[SPECPAR_PAGE_SIZE];
  struct trace trace = {0};
  struct pool pool = {0};
  memset(memory, 7, sizeof memory);
  const struct specpar_page *page = specpar_trace_page(&trace, (uintptr_t)&memory[9], true, &pool);
  CHECK(memcmp(page->copy, memory, sizeof memory) == 0);
  memory[0] = 8;
  CHECK_EQ(specpar_trace_page(&trace, (uintptr_t)memory, true, &pool), page);
  CHECK_EQ(page->copy[0], 7);
  CHECK_EQ(trace.page_count, 1);
  specpar_pool_surrender(&pool);
}

/* The smaller trace is the one that is walked, so each takes a turn at being the larger. */
TEST(trace, a_clash_needs_the_same_byte_in_the_named_planes) {
  static const enum clash CLASHES[2][2] = {{CLASH_READ_READ, CLASH_READ_WRITE},
                                           {CLASH_WRITE_READ, CLASH_WRITE_WRITE}};
  for (int variant = 0; variant < 8; variant++) {
    const enum plane first = variant & 1, second = variant >> 1 & 1;
    struct trace traces[2] = {0};
    struct pool pool = {0};
    record_bytes(&traces[variant >> 2], WRITES, 1 << 20, 1, &pool);
    record_bytes(&traces[0], first, HIGH_PAGE + 100, 3, &pool);
    record_bytes(&traces[1], second, HIGH_PAGE + 103, 3, &pool);
    CHECK(!specpar_traces_clash(&traces[0], &traces[1], CLASHES[first][second]));
    record_bytes(&traces[1], second, HIGH_PAGE + 102, 1, &pool);
    for (int asked = 0; asked < 4; asked++)
      CHECK_EQ(specpar_traces_clash(&traces[0], &traces[1], CLASHES[asked & 1][asked >> 1]),
               asked == variant % 4);
    specpar_pool_surrender(&pool);
  }
}

static bool touches(const struct trace *trace, enum plane plane, uintptr_t low, uintptr_t high) {
  return specpar_trace_touches(trace, plane, (struct specpar_span){low, high});
}

TEST(trace, a_span_includes_its_low_end_only) {
  static const size_t OFFSETS[] = {0, 63, 64, 4095}, REACHES[] = {1, 70, 20000};
  for (size_t o = 0; o < LENGTH(OFFSETS); o++) {
    const uintptr_t at = HIGH_PAGE + OFFSETS[o];
    struct trace trace = {0};
    struct pool pool = {0};
    record_bytes(&trace, WRITES, at, 1, &pool);
    for (size_t r = 0; r < LENGTH(REACHES); r++) {
      CHECK(touches(&trace, WRITES, at, at + REACHES[r]));
      CHECK(touches(&trace, WRITES, at - REACHES[r], at + 1));
      CHECK(!touches(&trace, WRITES, at - REACHES[r], at));
      CHECK(!touches(&trace, WRITES, at + 1, at + 1 + REACHES[r]));
      CHECK(!touches(&trace, READS, at, at + REACHES[r]));
    }
    specpar_pool_surrender(&pool);
  }
}

TEST(trace, merging_gives_the_union_and_leaves_the_source) {
  struct trace to = {0}, from = {0};
  struct pool pool = {0};
  record_bytes(&to, WRITES, HIGH_PAGE, 1, &pool);
  record_bytes(&from, WRITES, HIGH_PAGE + 2, 1, &pool);
  record_bytes(&from, READS, HIGH_PAGE - 1, 1, &pool);
  CHECK(specpar_trace_merge(&to, &from, &pool));
  CHECK_EQ(to.page_count, 2);
  for (int offset = -2; offset < 4; offset++) {
    const uintptr_t at = HIGH_PAGE + offset;
    CHECK_EQ(touches(&to, WRITES, at, at + 1), offset == 0 || offset == 2);
    CHECK_EQ(touches(&to, READS, at, at + 1), offset == -1);
    CHECK_EQ(touches(&from, WRITES, at, at + 1), offset == 2);
  }
  specpar_pool_surrender(&pool);
}
