/* A snapshot notices a change to any byte that was read, and to no other. */
#include "memory/snapshot.h"
#include "support.h"
#include "traces.h"
#include "unit.h"

enum { SIZE = 3 * SPECPAR_PAGE_SIZE };

static _Alignas(SPECPAR_PAGE_SIZE) unsigned char memory[SIZE];
static _Alignas(8) char snapshot[2 * SIZE];

TEST(snapshot, holes_may_change_and_read_bytes_may_not) {
  bool was_read[SIZE] = {0};
  struct trace trace = {0};
  struct pool pool = {0};
  uint64_t seed = 6;
  for (size_t at = 0; at < SIZE; at++) {
    memory[at] = random_word(&seed);
    was_read[at] = at > 300 && at < SIZE - 300 && random_word(&seed) % 3 == 0;
    if (was_read[at] || at % 5 == 0)
      record_bytes(&trace, was_read[at] ? READS : WRITES, (uintptr_t)&memory[at], 1, &pool);
  }
  const size_t size = specpar_snapshot_size(&trace);
  if (!CHECK(size <= sizeof snapshot))
    return;
  specpar_snapshot_take(snapshot, &trace);
  specpar_pool_surrender(&pool); /* The snapshot outlives the trace. */
  CHECK(specpar_snapshot_holds(snapshot, size));
  int wrong = 0;
  for (size_t at = 0; at < SIZE; at++) {
    memory[at] ^= 1 << at / 8 % 8;
    wrong += specpar_snapshot_holds(snapshot, size) == was_read[at];
    memory[at] ^= 1 << at / 8 % 8;
  }
  CHECK_EQ(wrong, 0);
}

TEST(snapshot, is_about_as_large_as_what_was_read) {
  struct trace trace = {0};
  struct pool pool = {0};
  CHECK_EQ(specpar_snapshot_size(&trace), 0);
  CHECK(specpar_snapshot_holds(snapshot, 0));
  record_bytes(&trace, READS, (uintptr_t)&memory[2000], 4, &pool);
  CHECK(specpar_snapshot_size(&trace) <= 128);
  record_bytes(&trace, READS, (uintptr_t)memory, SIZE, &pool);
  CHECK(specpar_snapshot_size(&trace) <= SIZE + SIZE / 4);
  specpar_pool_surrender(&pool);
}
