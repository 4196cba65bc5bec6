/* The runtime's side of journals: their memory, the pieces that the hooks leave to it, and what a
 * commit does with them. A journal belongs to whichever thread has its chunk. */
#ifndef SPECPAR_MEMORY_JOURNAL_H
#define SPECPAR_MEMORY_JOURNAL_H

#include "core/window.h"

struct journal {
  _Alignas(CACHE_LINE) atomic_bool in_use;
  char *entries, *log; /* each has `size` bytes */
  size_t size, logged;
  bool has_errors;
  char *settled; /* the end of the iterations that the chunk finished */
  char *cursor;  /* and of all that it began */
  void *own;     /* the scheme's */
  struct footprint footprint;
  struct specpar_span watched[SPECPAR_MAX_WATCHED];
  struct specpar_span hulls[2][SPECPAR_JOURNAL_OBJECTS]; /* of its pieces, by plane and object */
};

#define EACH_ENTRY(entry, from, to)                                                                \
  for (struct specpar_entry *entry = (struct specpar_entry *)(from); (char *)entry < (to);         \
       entry = (struct specpar_entry *)end_of(entry))

static inline char *end_of(const struct specpar_entry *entry) {
  return (char *)entry + entry->length;
}

static inline struct specpar_span span_of_piece(const struct specpar_entry *piece) {
  return (struct specpar_span){piece->address, piece->address + piece->size};
}

/* What the piece held when it was opened. */
static inline const unsigned char *first_contents(const struct specpar_entry *piece) {
  return piece->bytes + (piece->flags & SPECPAR_ENTRY_TWIN ? specpar_padded(piece->size) : 0);
}

#define EACH_LINE(line, span)                                                                      \
  for (uintptr_t line = (span).low & -(uintptr_t)SPECPAR_LINE; line < (span).high;                 \
       line += SPECPAR_LINE)

/* The bytes of the line that lie in the span. */
static inline uint64_t line_mask(uintptr_t line, struct specpar_span span) {
  const uintptr_t from = MAX(span.low, line), to = MIN(span.high, line + SPECPAR_LINE);
  return from < to ? UINT64_MAX >> (SPECPAR_LINE - (to - from)) << (from - line) : 0;
}

/* Where the line's first byte would be in the piece. */
static inline unsigned char *line_in(const struct specpar_entry *piece, uintptr_t line) {
  return (unsigned char *)((uintptr_t)piece->bytes + line - piece->address);
}

/* journal.c. Gives an idle journal memory of about that size; false if there is none. */
bool specpar_journal_provide(struct journal *journal, size_t size);
/* For the worker that runs the chunk, before and after its body. */
void specpar_journal_begin(struct worker *worker);
void specpar_journal_end(struct worker *worker, enum specpar_status status);
/* These run inside the chunk, and end it if the journal is full. The second is for the scheme. */
struct specpar_entry *specpar_journal_append(struct worker *worker, uintptr_t address,
                                             uint64_t size, unsigned flags);
void *specpar_journal_reserve(struct worker *worker, size_t size);

/* pieces.c. Whether memory still has what the pieces between the two addresses read. May fault. */
bool specpar_pieces_hold(const char *from, const char *to);
/* Stores what they wrote, and no other byte. */
void specpar_pieces_write(const char *from, const char *to);
/* Does both for one iteration after another, and moves `*from` past each, until one does not hold.
 */
void specpar_pieces_commit(char *volatile *from, const char *to);
/* The bytes of the line that the piece wrote. */
uint64_t specpar_piece_changes(const struct specpar_entry *piece, uintptr_t line);

#endif
