/* Scheme `in-place` (Oancea, Mycroft and Harris's SpLIP): stores go straight to memory with an undo
 * log, and every access checks a shared load vector and store vector as it happens. An access that
 * finds a later chunk's mark squashes all later chunks. Stores that a stale value could steer are
 * buffered, as under `serial-commit`.
 *
 * An access that finds the mark of an earlier chunk waits for that to commit. So no two chunks have
 * stores to one byte outstanding, and each can be undone alone, without the paper's stamps. Readers
 * and writers each mark their own vector before they look at the other. */
#include "memory/marks.h"
#include "schemes/scheme.h"
#include "schemes/serial_commit.h"

#include <string.h>

/* They wait for this chunk's commit, or they might take the same bytes first again. */
static void squash_later(struct window *window, uint32_t ticket) {
  count(&window->run->record->conflicts, !chunk_for(window, ticket + 1)->squashed);
  specpar_squash_from(window, ticket + 1, ticket + 1);
}

static void pause_chunk(struct worker *worker, unsigned *spins) {
  specpar_sequence_poll(worker);
  relax_shared(spins);
}

/* Returns once no other chunk has a store outstanding there, with the mark that it found. */
static uint32_t await_writer(struct worker *worker, const mark *store) {
  const uint32_t ticket = worker->chunk->ticket;
  for (unsigned spins = 0;; pause_chunk(worker, &spins)) {
    const uint32_t writer = *store;
    if (writer == ticket || writer < worker->chunk->retired_at_start ||
        writer < worker->window->sequence->retired)
      return writer;
    if (writer > ticket && !chunk_for(worker->window, writer)->squashed)
      squash_later(worker->window, ticket);
  }
}

/* A mark is the highest ticket, and has its lowest bit set if it may hide a reader that is live. */
static void mark_read(struct worker *worker, size_t entry) {
  const uint32_t own = read_mark(worker->chunk->ticket);
  const uint32_t live = read_mark(worker->chunk->retired_at_start);
  mark *load = &specpar_marks.loads[entry];
  for (uint32_t seen = *load, wanted = 0;
       seen != own && (wanted = seen < live ? own : MAX(seen, own) | 1) != seen &&
       !atomic_compare_exchange_weak(load, &seen, wanted);)
    continue;
  await_writer(worker, &specpar_marks.stores[entry]);
}

static void mark_write(struct worker *worker, size_t entry) {
  const struct sequence *sequence = worker->window->sequence;
  const uint32_t ticket = worker->chunk->ticket;
  mark *store = &specpar_marks.stores[entry];
  uint32_t writer = 0;
  do {
    writer = await_writer(worker, store);
    if (writer == ticket)
      return;
  } while (!atomic_compare_exchange_strong(store, &writer, ticket));

  const uint32_t load = specpar_marks.loads[entry], reader = load / 2;
  if (reader > ticket)
    squash_later(worker->window, ticket);
  /* An earlier reader may not have made its load yet. */
  const uint32_t last_reader = load & 1 || reader < ticket ? MIN(reader, ticket - 1) : 0;
  for (unsigned spins = 0;
       last_reader >= worker->chunk->retired_at_start && last_reader >= sequence->retired;)
    pause_chunk(worker, &spins);
}

/* The undo log is a list of entries, newest first, through their first links. */
static void place(struct worker *worker, uintptr_t address, uint64_t size, bool writes) {
  const struct hashing hashing = specpar_marks.hashing;
  const struct specpar_span span = {address, address + size};
  if (!writes) {
    EACH_GRANULE(granule, hashing, span)
      mark_read(worker, entry_for(hashing, granule));
    return;
  }
  struct journal *journal = worker->chunk->journal;
  struct specpar_entry *undo = specpar_journal_append(worker, address, size, SPECPAR_ENTRY_PLACED);
  *specpar_piece_link(undo, undo->length, 0) =
      journal->own ? (char *)undo - (char *)journal->own : 0;
  journal->own = undo;
  EACH_GRANULE(granule, hashing, span)
    mark_write(worker, entry_for(hashing, granule));
  memcpy(undo->bytes, (const void *)address, size);
  undo->flags |= SPECPAR_ENTRY_WRITTEN;
}

static struct specpar_entry *older(struct specpar_entry *undo) {
  const uint32_t distance = *specpar_piece_link(undo, undo->length, 0);
  return distance ? (void *)((char *)undo - distance) : NULL;
}

/* Bytes that are unchanged may be read-only, with a store to them logged before it faulted. */
static void release(struct window *window, struct chunk *chunk, const char *from) {
  (void)window;
  const struct hashing hashing = specpar_marks.hashing;
  struct specpar_entry *newest = chunk->journal->own;
  chunk->journal->own = NULL;
  for (struct specpar_entry *undo = newest; undo && (char *)undo >= from; undo = older(undo))
    if (undo->flags & SPECPAR_ENTRY_WRITTEN &&
        memcmp((void *)undo->address, undo->bytes, undo->size) != 0)
      memcpy((void *)undo->address, undo->bytes, undo->size);
  for (struct specpar_entry *undo = newest; undo && (char *)undo >= from; undo = older(undo)) {
    EACH_GRANULE(granule, hashing, span_of_piece(undo)) {
      mark *store = &specpar_marks.stores[entry_for(hashing, granule)];
      if (*store == chunk->ticket)
        *store = 0;
    }
  }
}

static const struct protocol PROTOCOL = {.chunks_per_thread = 1,
                                         .begin = specpar_marks_begin,
                                         .fetch = specpar_serial_fetch,
                                         .place = place,
                                         .commit = specpar_serial_commit_chunk,
                                         .release = release};

const struct scheme specpar_in_place = ORDERED_SCHEME(PROTOCOL);
