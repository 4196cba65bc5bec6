/* A journal is what a chunk of an ordered scheme has instead of memory: a list of entries, in the
 * order in which it made them. Most are pieces, private copies of a few bytes of the program's,
 * and a record ends each iteration. The inlined hooks and the runtime both write it.
 *
 * A table finds the pieces that overlap an address. It is never cleared: every entry of a thread
 * has a position that only grows, and those before the horizon do not count. */
#ifndef SPECPAR_JOURNAL_H
#define SPECPAR_JOURNAL_H

#include <stdatomic.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { SPECPAR_LINE = 64, SPECPAR_JOURNAL_SLOTS = 1024, SPECPAR_JOURNAL_OBJECTS = 16 };

enum specpar_entry_flags {
  SPECPAR_ENTRY_READ = 1,    /* its bytes came from memory, which must not change before commit */
  SPECPAR_ENTRY_WRITTEN = 2, /* all of it or, with a twin, where the two differ */
  SPECPAR_ENTRY_TWIN = 4,    /* its first contents follow it */
  SPECPAR_ENTRY_HELD = 8,    /* the body goes on using it while it opens other pieces */
  SPECPAR_ENTRY_PLACED = 16, /* the body uses memory itself; the bytes are for undo */
  SPECPAR_ENTRY_RECORD = 32, /* the bytes are the state after an iteration */
  SPECPAR_ENTRY_ALLOCATED = 64, /* the address is a heap block's */
  SPECPAR_ENTRY_RELEASED = 128,
  SPECPAR_ENTRY_MEASURED = 0, /* the bytes are the size that the block had */
};

/* A piece ends with a link for each of its lines: how far back that slot's last piece is, or 0. */
struct specpar_entry {
  uint32_t length;
  uint8_t flags;
  uint8_t grain;  /* its lowest bit divides the offset and size of every store */
  uint8_t object; /* which of the loop's, modulo SPECPAR_JOURNAL_OBJECTS */
  union {
    struct {
      uintptr_t address;
      uint64_t size;
    };
    struct {
      uint64_t last;   /* the iteration after the record's */
      uint32_t logged; /* the bytes in the ordered log so far */
      int32_t error_number;
    };
  };
  unsigned char bytes[];
};

struct specpar_journal_slot {
  uint64_t position; /* of the newest piece in any line of this slot */
  uint64_t mask;     /* the bytes of those lines that pieces cover */
};

/* The running chunk's journal, as its thread writes it. */
struct specpar_journal {
  char *cursor, *limit;
  char *settled;    /* the end of the last record */
  uintptr_t origin; /* an entry's address minus its position */
  uint64_t horizon;
  const char *log;
  int *error_number;
  const atomic_bool *squashed;
  bool has_errors;      /* A record may have set errno. */
  bool rewrites_record; /* which a fault may interrupt */
  bool publishes;       /* The scheme wants to hear of each iteration's end. */
  struct specpar_journal_slot slots[SPECPAR_JOURNAL_SLOTS];
};

static inline uint64_t specpar_padded(uint64_t size) { return (size + 7) / 8 * 8; }

static inline uint64_t specpar_piece_length(uint64_t size, unsigned flags) {
  return sizeof(struct specpar_entry) +
         specpar_padded(size) * (flags & SPECPAR_ENTRY_TWIN ? 2 : 1) +
         specpar_padded((size + 2 * SPECPAR_LINE - 2) / SPECPAR_LINE * sizeof(uint32_t));
}

static inline uint32_t *specpar_piece_link(struct specpar_entry *piece, uint64_t length,
                                           uint64_t line) {
  return (uint32_t *)((char *)piece + length) - 1 - line;
}

static inline struct specpar_journal_slot *specpar_slot_of(struct specpar_journal *journal,
                                                           uintptr_t address) {
  return &journal->slots[address / SPECPAR_LINE % SPECPAR_JOURNAL_SLOTS];
}

static inline uint64_t specpar_slot_mask(const struct specpar_journal *journal,
                                         const struct specpar_journal_slot *slot) {
  return slot->position >= journal->horizon ? slot->mask : 0;
}

/* Makes the piece the slot's newest. */
static inline void specpar_slot_add(const struct specpar_journal *journal,
                                    struct specpar_journal_slot *slot, uint64_t mask,
                                    const struct specpar_entry *piece, uint32_t *link) {
  const uint64_t position = (uintptr_t)piece - journal->origin;
  *link = slot->position >= journal->horizon ? (uint32_t)(position - slot->position) : 0;
  *slot = (struct specpar_journal_slot){position, specpar_slot_mask(journal, slot) | mask};
}

/* Lets an access use a piece of its own iteration, if that has all of its bytes and can take its
 * stores. Returns where it finds them, or null. */
static inline void *specpar_piece_reuse(struct specpar_entry *piece, uintptr_t address,
                                        uint64_t size, unsigned flags, unsigned grain) {
  const uint64_t offset = address - piece->address;
  if (offset > piece->size || size > piece->size - offset ||
      (flags & SPECPAR_ENTRY_WRITTEN &&
       !(piece->flags & (SPECPAR_ENTRY_TWIN | SPECPAR_ENTRY_WRITTEN))))
    return NULL;
  piece->flags |= flags & (SPECPAR_ENTRY_WRITTEN | SPECPAR_ENTRY_HELD);
  if (flags & SPECPAR_ENTRY_WRITTEN)
    piece->grain |= grain | offset;
  return piece->bytes + offset;
}

#endif
