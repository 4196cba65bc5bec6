/* The fast paths of a journalled body. Like hooks.c, they are inlined from bitcode with constant
 * flags, and touch only their own thread's worker and journal. */
#include "specpar/abi.h"

#define HOOK __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Memory is read exactly once for both copies, since another thread may be committing to it. */
#define COPY_IN(at, width)                                                                         \
  do {                                                                                             \
    typedef char unit __attribute__((vector_size(width), aligned(1)));                             \
    const unit bytes = *(const volatile unit *)(from + (at));                                      \
    *(unit *)(to + (at)) = bytes;                                                                  \
    if (has_twin)                                                                                  \
      *(unit *)(to + specpar_padded(size) + (at)) = bytes;                                         \
  } while (0)

#define COPY_BOTH_ENDS(width)                                                                      \
  do {                                                                                             \
    COPY_IN(0, width);                                                                             \
    if (size > (width))                                                                            \
      COPY_IN(size - (width), width);                                                              \
  } while (0)

/* For up to a line, without a call. The last step may overlap the one before. */
HOOK static void fill(unsigned char *to, bool has_twin, const char *from, uint64_t size) {
  if (size > 32) {
    COPY_IN(16, 16);
    COPY_IN(size - 32, 16);
  }
  if (size >= 16)
    COPY_BOTH_ENDS(16);
  else if (size >= 8)
    COPY_BOTH_ENDS(8);
  else if (size >= 4)
    COPY_BOTH_ENDS(4);
  else if (size >= 2)
    COPY_BOTH_ENDS(2);
  else
    COPY_IN(0, 1);
}

/* Returns where the body finds `size` bytes of the program's. Inline, it handles a piece of up to a
 * line that is new to the iteration, or lies in the last one that touched its lines. */
HOOK void *hook_open(struct specpar_worker *worker, char *address, uint64_t size, uint32_t flags,
                     uint32_t grain, uint32_t object, uint64_t alignment) {
  struct specpar_journal *journal = &worker->journal;
  const uintptr_t at = (uintptr_t)address, offset = at % SPECPAR_LINE;
  const bool may_cross = size > alignment;
  if (UNLIKELY(size - 1 >= SPECPAR_LINE || (!may_cross && offset + size > SPECPAR_LINE)))
    return __specpar_open(worker, address, size, flags, grain, object);

  const uint64_t bits = UINT64_MAX >> (SPECPAR_LINE - size);
  const uint64_t mask = bits << offset, spill = may_cross ? bits >> 1 >> (63 - offset) : 0;
  struct specpar_journal_slot *slot = specpar_slot_of(journal, at);
  struct specpar_journal_slot *next = specpar_slot_of(journal, at + SPECPAR_LINE);
  if ((specpar_slot_mask(journal, slot) & mask) | (specpar_slot_mask(journal, next) & spill)) {
    void *found = slot->position >= journal->horizon &&
                          slot->position == specpar_slot_of(journal, at + size - 1)->position
                      ? specpar_piece_reuse((void *)(journal->origin + slot->position), at, size,
                                            flags, grain)
                      : NULL;
    return UNLIKELY(!found) ? __specpar_open(worker, address, size, flags, grain, object) : found;
  }

  const uint64_t length = specpar_piece_length(size, flags);
  struct specpar_entry *piece = (struct specpar_entry *)journal->cursor;
  if (UNLIKELY((uintptr_t)piece + length > (uintptr_t)journal->limit))
    __specpar_abandon(SPECPAR_FULL);
  *piece = (struct specpar_entry){length, flags, grain, object, .address = at, .size = size};
  if (flags & SPECPAR_ENTRY_READ)
    fill(piece->bytes, flags & SPECPAR_ENTRY_TWIN, address, size);
  journal->cursor = (char *)piece + length;
  specpar_slot_add(journal, slot, mask, piece, specpar_piece_link(piece, length, 0));
  if (may_cross) { /* without a branch, which rows of any alignment would mispredict */
    struct specpar_journal_slot unused = {0};
    specpar_slot_add(journal, spill ? next : &unused, spill, piece,
                     specpar_piece_link(piece, length, 1));
  }
  return piece->bytes;
}

/* One copy for a body with many pieces. */
void *shared_open(struct specpar_worker *worker, char *address, uint64_t size, uint32_t flags,
                  uint32_t grain, uint32_t object) {
  return hook_open(worker, address, size, flags, grain, object, 0);
}

/* Returns room for the state at the end of an iteration. */
HOOK void *hook_record(struct specpar_worker *worker, uint64_t last, uint64_t state_size,
                       bool sets_errno, bool logs) {
  struct specpar_journal *journal = &worker->journal;
  struct specpar_entry *record = (struct specpar_entry *)journal->cursor;
  const uint64_t length = sizeof *record + state_size;
  if (UNLIKELY((uintptr_t)record + length > (uintptr_t)journal->limit))
    __specpar_abandon(SPECPAR_FULL);
  *record = (struct specpar_entry){length, SPECPAR_ENTRY_RECORD, .last = last,
                                   .logged = logs ? worker->log.cursor - journal->log : 0};
  if (sets_errno && UNLIKELY(*journal->error_number)) {
    record->error_number = *journal->error_number;
    *journal->error_number = 0;
    journal->has_errors = true;
  }
  journal->cursor = (char *)record + length;
  return record->bytes;
}

/* A body that opens no piece keeps one record up to date instead. */
HOOK void *hook_record_over(struct specpar_worker *worker, struct specpar_entry *record,
                            uint64_t last, bool sets_errno) {
  record->last = last;
  if (sets_errno)
    record->error_number = *worker->journal.error_number;
  return record->bytes;
}

/* Begins that record, as one of no iterations. */
HOOK void *hook_only_record(struct specpar_worker *worker, uint64_t first, uint64_t state_size) {
  struct specpar_journal *journal = &worker->journal;
  hook_record(worker, first, state_size, false, false);
  journal->rewrites_record = true;
  const char *record = journal->settled;
  journal->settled = journal->cursor;
  return (void *)record;
}

/* Ends the chunk from inside a helper. Its records say where. */
HOOK void hook_leave(void) { __specpar_abandon(SPECPAR_LEFT); }

/* If iterations are `isolated`, none sees the pieces of another. */
HOOK void hook_recorded(struct specpar_worker *worker, bool isolated) {
  struct specpar_journal *journal = &worker->journal;
  if (isolated)
    journal->horizon = (uintptr_t)journal->cursor - journal->origin;
  else if (journal->publishes)
    __specpar_publish(worker);
  journal->settled = journal->cursor;
  if (!isolated && UNLIKELY(atomic_load_explicit(journal->squashed, memory_order_relaxed)))
    __specpar_abandon(SPECPAR_DOOMED);
}

/* Notes bytes that the body uses without a piece. A gather soon stops widening its span. */
HOOK void hook_watch(struct specpar_worker *worker, uint32_t number, const char *address,
                     uint64_t size) {
  struct specpar_span *span = &worker->watched[number];
  if (UNLIKELY((uintptr_t)address < span->low))
    span->low = (uintptr_t)address;
  if (UNLIKELY((uintptr_t)address + size > span->high))
    span->high = (uintptr_t)address + size;
}
