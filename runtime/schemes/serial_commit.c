/* Scheme `serial-commit` (Oancea and Mycroft's SpLSC): a read leaves its chunk's ticket in a shared
 * load vector, unless a higher one is there. The oldest chunk writes its buffer back, and squashes
 * all later chunks if one of them has marked what it wrote.
 *
 * A reader marks and then loads; the committer stores, fences and then looks. So either the reader
 * finds the new value or the committer finds the mark. */
#include "schemes/serial_commit.h"

#include "memory/marks.h"
#include "schemes/scheme.h"

#include <string.h>

void specpar_serial_fetch(struct worker *worker, struct specpar_entry *piece) {
  if (!(piece->flags & SPECPAR_ENTRY_READ))
    return;
  const struct hashing hashing = specpar_marks.hashing;
  const uint32_t own = read_mark(worker->chunk->ticket);
  EACH_GRANULE(granule, hashing, span_of_piece(piece)) {
    mark *load = &specpar_marks.loads[entry_for(hashing, granule)];
    /* The lowest bit says that there are other readers, and is for `in-place`. */
    for (uint32_t seen = *load;
         seen < (own | 1) && !atomic_compare_exchange_weak(load, &seen, own | 1);)
      continue;
  }
  memcpy(piece->bytes, (const void *)piece->address, piece->size);
}

static bool was_read_later(const struct specpar_entry *piece, uint32_t ticket) {
  const struct hashing hashing = specpar_marks.hashing;
  EACH_GRANULE(granule, hashing, span_of_piece(piece))
    if (specpar_marks.loads[entry_for(hashing, granule)] >= read_mark(ticket + 1))
      return true;
  return false;
}

void specpar_serial_commit_chunk(struct window *window, struct chunk *chunk, char *volatile *from) {
  const char *end = chunk->journal->settled;
  specpar_pieces_write(*from, end);
  atomic_thread_fence(memory_order_seq_cst);
  EACH_ENTRY(entry, *from, end) {
    if ((entry->flags & (SPECPAR_ENTRY_WRITTEN | SPECPAR_ENTRY_PLACED)) == SPECPAR_ENTRY_WRITTEN &&
        was_read_later(entry, chunk->ticket)) {
      count(&window->run->record->conflicts, 1);
      specpar_squash_from(window, chunk->ticket + 1, 0);
      break;
    }
  }
  *from = chunk->journal->settled;
}

static const struct protocol PROTOCOL = {.chunks_per_thread = 1,
                                         .begin = specpar_marks_begin,
                                         .fetch = specpar_serial_fetch,
                                         .commit = specpar_serial_commit_chunk};

const struct scheme specpar_serial_commit = ORDERED_SCHEME(PROTOCOL);
