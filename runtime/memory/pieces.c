/* Validates pieces by value, and writes them to memory. This is the serial part of a commit. */
#include "memory/journal.h"

#include <malloc.h>
#include <string.h>

/* Compares in steps of `width` bytes, of which the last may overlap the one before. */
static inline bool differs(const unsigned char *first, const unsigned char *second, size_t size,
                           size_t width) {
  uint64_t changes = 0;
  for (size_t at = 0;; at += width) {
    const size_t from = MIN(at, size - width);
    uint64_t a = 0, b = 0;
    memcpy(&a, first + from, width);
    memcpy(&b, second + from, width);
    changes |= a ^ b;
    if (at + width >= size)
      return changes;
  }
}

static inline bool holds(const struct specpar_entry *piece) {
  const unsigned char *memory = (const unsigned char *)piece->address, *old = first_contents(piece);
  const size_t lines =
      piece->size > (size_t)2 * SPECPAR_LINE ? (piece->size - 8) / SPECPAR_LINE : 0;
  const size_t rest = lines * SPECPAR_LINE;
  if (lines && specpar_lines_differ(memory, old, lines))
    return false;
  return !(piece->size >= 8   ? differs(memory + rest, old + rest, piece->size - rest, 8)
           : piece->size >= 4 ? differs(memory, old, piece->size, 4)
                              : differs(memory, old, piece->size, 1));
}

static bool has_its_size(const struct specpar_entry *entry) {
  const size_t size = malloc_usable_size((void *)entry->address);
  return memcmp(&size, entry->bytes, sizeof size) == 0;
}

static inline unsigned grain_of(const struct specpar_entry *piece) {
  return 1U << __builtin_ctz(piece->grain | 8);
}

/* A grain that has changed was stored to, and so was all of it. */
static inline void write_changes(const struct specpar_entry *piece, size_t grain) {
  unsigned char *memory = (unsigned char *)piece->address;
  const unsigned char *old = first_contents(piece);
  for (size_t at = 0, size = piece->size; at + grain <= size; at += grain)
    if (differs(piece->bytes + at, old + at, grain, grain))
      memcpy(memory + at, piece->bytes + at, grain);
}

static inline void write_piece(const struct specpar_entry *piece) {
  void *memory = (void *)piece->address;
  if (piece->flags & SPECPAR_ENTRY_TWIN) {
    const unsigned grain = grain_of(piece);
    grain == 8   ? write_changes(piece, 8)
    : grain == 4 ? write_changes(piece, 4)
                 : write_changes(piece, 1);
  } else if (piece->size == 8) {
    memcpy(memory, piece->bytes, 8);
  } else if (piece->size == 4) {
    memcpy(memory, piece->bytes, 4);
  } else {
    memcpy(memory, piece->bytes, piece->size);
  }
}

bool specpar_pieces_hold(const char *from, const char *to) {
  EACH_ENTRY(entry, from, to)
    if (entry->flags & SPECPAR_ENTRY_READ && !holds(entry))
      return false;
  return true;
}

static inline void write_all(const char *from, const char *to) {
  EACH_ENTRY(entry, from, to)
    if ((entry->flags & (SPECPAR_ENTRY_WRITTEN | SPECPAR_ENTRY_PLACED)) == SPECPAR_ENTRY_WRITTEN)
      write_piece(entry);
}

void specpar_pieces_write(const char *from, const char *to) { write_all(from, to); }

void specpar_pieces_commit(char *volatile *from, const char *to) {
  const char *iteration = *from;
  EACH_ENTRY(entry, iteration, to) {
    if (entry->flags & SPECPAR_ENTRY_READ
            ? !holds(entry)
            : entry->flags == SPECPAR_ENTRY_MEASURED && !has_its_size(entry))
      return;
    if (entry->flags & SPECPAR_ENTRY_RECORD) {
      write_all(iteration, (char *)entry);
      iteration = *from = end_of(entry);
    }
  }
}

uint64_t specpar_piece_changes(const struct specpar_entry *piece, uintptr_t line) {
  uint64_t mask = line_mask(line, span_of_piece(piece));
  for (uint64_t left = piece->flags & SPECPAR_ENTRY_TWIN ? mask : 0; left; left &= left - 1) {
    const size_t at = line + __builtin_ctzll(left) - piece->address;
    if (piece->bytes[at] == first_contents(piece)[at])
      mask ^= left & -left;
  }
  return mask;
}
