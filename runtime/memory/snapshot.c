/* A snapshot is a list of pieces, one for each page. */
#include "memory/snapshot.h"

#include <string.h>

/* Followed by 64 bytes for each word of bits, then by those words. */
struct piece {
  const unsigned char *memory;
  size_t words;
};

static size_t piece_size(struct piece piece) {
  return sizeof piece + piece.words * (64 + sizeof(uint64_t));
}

static struct piece piece_of(const struct specpar_page *page) {
  size_t first = 0, end = SPECPAR_PAGE_WORDS;
  while (first < end && !page->bits[READS][first])
    first++;
  while (first < end && !page->bits[READS][end - 1])
    end--;
  return (struct piece){(const unsigned char *)page->address + 64 * first, end - first};
}

size_t specpar_snapshot_size(const struct trace *trace) {
  size_t size = 0;
  EACH_PAGE(page, trace)
    size += piece_size(piece_of(page));
  return size;
}

/* A trace lists its newest page first. Filling from the end keeps the loop's own order, which the
 * prefetcher can follow. */
void specpar_snapshot_take(char *snapshot, const struct trace *trace) {
  char *at = snapshot + specpar_snapshot_size(trace);
  EACH_PAGE(page, trace) {
    struct piece piece = piece_of(page);
    at -= piece_size(piece);
    memcpy(at, &piece, sizeof piece);
    memcpy(at + sizeof piece, piece.memory, 64 * piece.words);
    memcpy(at + sizeof piece + 64 * piece.words,
           &page->bits[READS][((uintptr_t)piece.memory - page->address) / 64],
           piece.words * sizeof(uint64_t));
  }
}

/* Widens each of 8 bits to a byte. */
static uint64_t byte_mask(uint64_t bits) {
  uint64_t spread = bits * 0x0101010101010101 & 0x8040201008040201;
  return ((spread + 0x7f7f7f7f7f7f7f7f) >> 7 & 0x0101010101010101) * 0xff;
}

/* The bytes between those that were read may change freely. */
static bool read_bytes_match(struct piece piece, const unsigned char *copy) {
  const unsigned char *bits = copy + 64 * piece.words;
  uint64_t changed = 0;
  for (size_t unit = 0; unit < 8 * piece.words; unit++) {
    uint64_t now = 0, then = 0;
    memcpy(&now, piece.memory + 8 * unit, 8);
    memcpy(&then, copy + 8 * unit, 8);
    changed |= (now ^ then) & byte_mask(bits[unit]);
  }
  return !changed;
}

bool specpar_snapshot_holds(const char *snapshot, size_t size) {
  for (const char *at = snapshot; at < snapshot + size;) {
    struct piece piece;
    memcpy(&piece, at, sizeof piece);
    const unsigned char *copy = (const unsigned char *)at + sizeof piece;
    if (specpar_lines_differ(piece.memory, copy, piece.words) && !read_bytes_match(piece, copy))
      return false;
    at += piece_size(piece);
  }
  return true;
}
