/* Scheme `pipelined-commit` (Powell's SpLPC): each chunk hashes its writes into a store vector of
 * its own, so nothing is shared while it runs. In its turn it only compares its accesses with the
 * vectors of the chunks that were not yet in memory when it began. It then writes its buffer back
 * beside the others, which is why two writes to one place conflict too. A conflict costs that one
 * chunk. */
#include "core/sequence.h"
#include "memory/marks.h"
#include "schemes/scheme.h"

#include <limits.h>
#include <stdlib.h>

/* Written by its chunk's thread, and read by others only after that chunk's turn. */
struct vector {
  _Alignas(CACHE_LINE) uint32_t ticket;
  size_t used; /* words that are not zero */
  uint64_t *words;
  uint32_t *indices; /* of those words */
};

/* A vector is needed until the chunks that ran beside its own have had their turns. */
static struct {
  _Alignas(CACHE_LINE) struct hashing hashing;
  struct vector *all;
  size_t count, words;
} vectors;

static void clear(struct vector *vector, uint32_t ticket) {
  while (vector->used)
    vector->words[vector->indices[--vector->used]] = 0;
  vector->ticket = ticket;
}

static bool begin(struct window *window) {
  enum { WORD_BYTES = sizeof(uint64_t) + sizeof(uint32_t) };
  const size_t count = 2 * window->sequence->ring_size;
  vectors.hashing = specpar_choose_hashing(window, 2 * count);
  const size_t words = roundup(howmany((size_t)1 << vectors.hashing.bits, 64), CACHE_LINE);
  static void *memory;
  if (words > vectors.words || count != vectors.count) {
    free(memory);
    memory = calloc(count * (sizeof(struct vector) + words * WORD_BYTES) + CACHE_LINE, 1);
    vectors.all = (struct vector *)roundup((uintptr_t)memory, CACHE_LINE);
    vectors.words = memory ? words : 0;
    vectors.count = memory ? count : 0;
  }
  for (size_t v = 0; v < vectors.count; v++) {
    struct vector *vector = &vectors.all[v];
    vector->words = (uint64_t *)((char *)(vectors.all + count) + v * vectors.words * WORD_BYTES);
    vector->indices = (uint32_t *)(vector->words + vectors.words);
    clear(vector, 0);
  }
  return vectors.count;
}

static void publish(struct worker *worker, const char *from, const char *to) {
  const struct hashing hashing = vectors.hashing;
  struct vector *vector = &vectors.all[worker->chunk->ticket % vectors.count];
  if (vector->ticket != worker->chunk->ticket)
    clear(vector, worker->chunk->ticket);
  EACH_ENTRY(piece, from, to) {
    if (!(piece->flags & SPECPAR_ENTRY_WRITTEN))
      continue;
    EACH_GRANULE(granule, hashing, span_of_piece(piece)) {
      const size_t entry = entry_for(hashing, granule);
      if (!vector->words[entry / 64])
        vector->indices[vector->used++] = entry / 64;
      vector->words[entry / 64] |= (uint64_t)1 << entry % 64;
    }
  }
}

static bool meets(const struct vector *vector, const char *from, const char *to) {
  const struct hashing hashing = vectors.hashing;
  EACH_ENTRY(piece, from, to) {
    if (!(piece->flags & (SPECPAR_ENTRY_READ | SPECPAR_ENTRY_WRITTEN)))
      continue;
    EACH_GRANULE(granule, hashing, span_of_piece(piece)) {
      const size_t entry = entry_for(hashing, granule);
      if (vector->words[entry / 64] >> entry % 64 & 1)
        return true;
    }
  }
  return false;
}

static bool conflicts(const struct chunk *chunk, const char *end) {
  for (uint32_t ticket = chunk->retired_at_start; ticket < chunk->ticket; ticket++)
    if (vectors.all[ticket % vectors.count].used &&
        meets(&vectors.all[ticket % vectors.count], chunk->journal->entries, end))
      return true;
  return false;
}

static bool is_stale(struct worker *worker) {
  return conflicts(worker->chunk, worker->hooks.journal.cursor);
}

static void commit(struct window *window, struct chunk *chunk, char *volatile *from) {
  if (conflicts(chunk, chunk->journal->settled)) {
    count(&window->run->record->conflicts, 1);
    count(&window->run->record->squashed_chunks, 1);
  } else {
    *from = chunk->journal->settled;
  }
}

static const struct protocol PROTOCOL = {.chunks_per_thread = 1,
                                         .begin = begin,
                                         .publish = publish,
                                         .is_stale = is_stale,
                                         .commit = commit,
                                         .writes_later = true};

const struct scheme specpar_pipelined_commit = ORDERED_SCHEME(PROTOCOL);
