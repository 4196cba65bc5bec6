/* Opens the pieces that the inlined hook does not: large ones, those that overlap others, and all
 * of a scheme that has to announce them. The newest piece that has a byte has its present value. */
#include "memory/journal.h"

#include "core/sequence.h"

#include <errno.h>
#include <string.h>
#include <sys/mman.h>

enum { WRITABLE = SPECPAR_ENTRY_WRITTEN | SPECPAR_ENTRY_TWIN };

/* Untouched pages cost nothing, and chunks are cut so that they use few. */
bool specpar_journal_provide(struct journal *journal, size_t size) {
  if (journal->size > size / 2)
    return true;
  if (journal->size)
    munmap(journal->entries, 2 * journal->size);
  char *memory = mmap(NULL, 2 * size, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  journal->size = memory == MAP_FAILED ? 0 : size;
  journal->entries = memory;
  journal->log = journal->size ? memory + size : NULL;
  return journal->size;
}

void specpar_journal_begin(struct worker *worker) {
  struct specpar_journal *hooks = &worker->hooks.journal;
  struct journal *journal = worker->chunk->journal;
  hooks->horizon = (uintptr_t)hooks->cursor - hooks->origin + 1;
  hooks->origin = (uintptr_t)journal->entries - hooks->horizon;
  hooks->cursor = hooks->settled = journal->entries;
  hooks->limit = journal->entries + journal->size;
  hooks->log = journal->log;
  hooks->error_number = &errno;
  hooks->has_errors = hooks->rewrites_record = false;
  hooks->squashed = &worker->chunk->squashed;
  hooks->publishes = worker->window->sequence->protocol->publish;
  worker->hooks.log = (struct specpar_log){journal->log, journal->log + journal->size};
  journal->footprint = (struct footprint){0};
  for (size_t w = 0; w < worker->window->run->site->watch_count; w++)
    worker->hooks.watched[w] = NO_SPAN;
}

void specpar_journal_end(struct worker *worker, enum specpar_status status) {
  struct journal *journal = worker->chunk->journal;
  journal->has_errors = worker->hooks.journal.has_errors;
  journal->settled = status == SPECPAR_FAULTED && worker->hooks.journal.rewrites_record
                         ? journal->entries
                         : worker->hooks.journal.settled;
  journal->cursor = worker->hooks.journal.cursor;
  journal->logged = worker->hooks.log.cursor - journal->log;
  memcpy(journal->watched, worker->hooks.watched,
         worker->window->run->site->watch_count * sizeof *journal->watched);
}

static void require_room(const struct specpar_journal *hooks, uint64_t length) {
  if (length > (uint64_t)(hooks->limit - hooks->cursor))
    __specpar_abandon(SPECPAR_FULL);
}

struct specpar_entry *specpar_journal_append(struct worker *worker, uintptr_t address,
                                             uint64_t size, unsigned flags) {
  struct specpar_journal *hooks = &worker->hooks.journal;
  const uint64_t length = specpar_piece_length(size, flags);
  require_room(hooks, length);
  struct specpar_entry *entry = (struct specpar_entry *)hooks->cursor;
  *entry = (struct specpar_entry){length, flags, .address = address, .size = size};
  hooks->cursor += length;
  return entry;
}

void *specpar_journal_reserve(struct worker *worker, size_t size) {
  require_room(&worker->hooks.journal, size);
  return worker->hooks.journal.limit -= size;
}

void __specpar_let_go(struct specpar_worker *hooks, const char *from) {
  EACH_ENTRY(entry, from, hooks->journal.cursor)
    entry->flags &= ~SPECPAR_ENTRY_HELD;
}

void __specpar_publish(struct specpar_worker *hooks) {
  worker_of(hooks)->window->sequence->protocol->publish(worker_of(hooks), hooks->journal.settled,
                                                        hooks->journal.cursor);
}

static struct specpar_entry *newest_in(struct specpar_journal *hooks, uintptr_t line,
                                       uint64_t mask) {
  const struct specpar_journal_slot *slot = specpar_slot_of(hooks, line);
  return specpar_slot_mask(hooks, slot) & mask ? (void *)(hooks->origin + slot->position) : NULL;
}

static struct specpar_entry *next_older(struct specpar_entry *piece, uintptr_t line) {
  const uint32_t distance = *specpar_piece_link(
      piece, piece->length,
      (line / SPECPAR_LINE - piece->address / SPECPAR_LINE) % SPECPAR_JOURNAL_SLOTS);
  return distance ? (void *)((char *)piece - distance) : NULL;
}

/* A piece that goes round the table is in each slot once. */
static void enter(struct specpar_journal *hooks, struct specpar_entry *piece) {
  uint64_t index = 0;
  EACH_LINE(line, span_of_piece(piece)) {
    struct specpar_journal_slot *slot = specpar_slot_of(hooks, line);
    const uint64_t mask = line_mask(line, span_of_piece(piece));
    if (index < SPECPAR_JOURNAL_SLOTS)
      specpar_slot_add(hooks, slot, mask, piece, specpar_piece_link(piece, piece->length, index++));
    else
      slot->mask |= mask;
  }
}

struct overlaps {
  struct specpar_entry *newest;
  unsigned flags, held_flags; /* of all of them, and of those that the body still holds */
};

static struct overlaps find_overlaps(struct specpar_journal *hooks, struct specpar_span span) {
  struct overlaps found = {0};
  EACH_LINE(line, span) {
    uint64_t open = line_mask(line, span);
    for (struct specpar_entry *piece = newest_in(hooks, line, open);
         piece && (open || (char *)piece >= hooks->settled); piece = next_older(piece, line)) {
      if (!spans_overlap(span, span_of_piece(piece)))
        continue;
      open &= ~line_mask(line, span_of_piece(piece));
      found.newest = MAX(found.newest, piece);
      found.flags |= piece->flags | (piece->flags & SPECPAR_ENTRY_READ ? 0 : SPECPAR_ENTRY_WRITTEN);
      if (piece->flags & SPECPAR_ENTRY_HELD && (char *)piece >= hooks->settled)
        found.held_flags |= piece->flags;
    }
  }
  return found;
}

static void overlay(struct specpar_journal *hooks, struct specpar_entry *onto) {
  EACH_LINE(line, span_of_piece(onto)) {
    uint64_t open = line_mask(line, span_of_piece(onto));
    for (struct specpar_entry *piece = newest_in(hooks, line, open); piece && open;
         piece = next_older(piece, line)) {
      const uint64_t mask = open & line_mask(line, span_of_piece(piece));
      specpar_line_copy(mask, line_in(onto, line), line_in(piece, line));
      open &= ~mask;
    }
  }
}

static void note_footprint(struct footprint *footprint, uintptr_t address, uint64_t size,
                           unsigned flags) {
  footprint->bytes[READS] += flags & SPECPAR_ENTRY_READ ? size : 0;
  footprint->bytes[WRITES] += flags & WRITABLE ? size : 0;
  footprint->alignment |= address | size;
}

/* A piece that overlaps none that the chunk has changed, or of which it will change all. */
static struct specpar_entry *open_afresh(struct worker *worker, uintptr_t address, uint64_t size,
                                         unsigned flags, unsigned object) {
  const struct protocol *protocol = worker->window->sequence->protocol;
  struct specpar_entry *piece = specpar_journal_append(worker, address, size, flags);
  piece->object = object;
  if (protocol->fetch)
    protocol->fetch(worker, piece);
  else if (flags & SPECPAR_ENTRY_READ)
    memcpy(piece->bytes, (const void *)address, size);
  return piece;
}

/* What came from memory is kept apart, to be validated before the older pieces are written. */
static struct specpar_entry *open_over(struct worker *worker, uintptr_t address, uint64_t size,
                                       unsigned flags, unsigned object, bool is_covered) {
  const struct specpar_entry *raw =
      is_covered ? NULL : open_afresh(worker, address, size, SPECPAR_ENTRY_READ, object);
  struct specpar_entry *piece =
      open_afresh(worker, address, size, flags & ~SPECPAR_ENTRY_READ, object);
  if (raw)
    memcpy(piece->bytes, raw->bytes, size);
  overlay(&worker->hooks.journal, piece);
  return piece;
}

void *__specpar_open(struct specpar_worker *hooks, char *pointer, uint64_t size, uint32_t flags,
                     uint32_t grain, uint32_t object) {
  struct worker *worker = worker_of(hooks);
  const uintptr_t address = (uintptr_t)pointer;
  if (!size)
    return pointer;
  if ((intptr_t)address < 0) /* It is the kernel's, and a walk over its lines might wrap round. */
    __specpar_abandon(SPECPAR_FAULTED);
  if (size > worker->chunk->journal->size)
    __specpar_abandon(SPECPAR_FULL);
  note_footprint(&worker->chunk->journal->footprint, address, size, flags);
  if (flags & SPECPAR_ENTRY_PLACED) {
    worker->window->sequence->protocol->place(worker, address, size, flags & SPECPAR_ENTRY_WRITTEN);
    return pointer;
  }

  const struct overlaps overlaps =
      find_overlaps(&hooks->journal, (struct specpar_span){address, address + size});
  const bool lasts = flags & (SPECPAR_ENTRY_WRITTEN | SPECPAR_ENTRY_HELD);
  /* The pieces of a finished iteration stay as they are, in case this one is given up. */
  void *found = overlaps.newest && (!lasts || (char *)overlaps.newest >= hooks->journal.settled)
                    ? specpar_piece_reuse(overlaps.newest, address, size, flags, grain)
                    : NULL;
  if (found)
    return found;
  /* Two copies of a byte would be in use at once. The program's own loop must run the iteration. */
  if (overlaps.held_flags && lasts && (flags | overlaps.held_flags) & WRITABLE)
    __specpar_abandon(SPECPAR_FAULTED);

  const bool is_covered =
      overlaps.newest && specpar_piece_reuse(overlaps.newest, address, size, 0, 0);
  struct specpar_entry *piece =
      flags & SPECPAR_ENTRY_READ && (is_covered || overlaps.flags & SPECPAR_ENTRY_WRITTEN)
          ? open_over(worker, address, size, flags, object, is_covered)
          : open_afresh(worker, address, size, flags, object);
  piece->grain = grain;
  if (flags & SPECPAR_ENTRY_TWIN)
    memcpy(piece->bytes + specpar_padded(size), piece->bytes, size);
  if (lasts || !overlaps.held_flags) /* Otherwise it is out of date after the next store. */
    enter(&hooks->journal, piece);
  return piece->bytes;
}
