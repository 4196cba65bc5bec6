/* Set operations on traces. */
#include "memory/trace.h"

#include <string.h>
#include <sys/param.h>

struct specpar_page *specpar_trace_page(struct trace *trace, uintptr_t address, bool copy,
                                        struct pool *pool) {
  page_slot *slot = specpar_page_slot(&trace->table, address, pool);
  struct specpar_page *page = slot ? atomic_load_explicit(slot, memory_order_relaxed) : NULL;
  if (page || !slot)
    return page;
  page = specpar_pool_allocate(pool, sizeof *page + (copy ? SPECPAR_PAGE_SIZE : 0));
  if (!page)
    return NULL;
  *page = (struct specpar_page){.address = page_start(address), .next = trace->pages};
  if (copy)
    memcpy(page->copy, (const void *)page->address, SPECPAR_PAGE_SIZE);
  /* Relaxed: the end of the chunk publishes the whole trace. */
  atomic_store_explicit(slot, page, memory_order_relaxed);
  trace->pages = page;
  trace->page_count++;
  return page;
}

/* The bits of word `word` that lie in [from, to). */
static uint64_t mask_within(size_t word, size_t from, size_t to) {
  uint64_t mask = ~(uint64_t)0;
  if (word == from / 64)
    mask <<= from % 64;
  if (word == to / 64)
    mask &= ((uint64_t)1 << to % 64) - 1;
  return mask;
}

void specpar_bits_set_pattern(uint64_t *bits, const uint64_t *unless, uint64_t pattern, size_t from,
                              size_t to) {
  size_t first = from / 64, last = (to - 1) / 64;
  bits[first] |= pattern & mask_within(first, from, to) & ~(unless ? unless[first] : 0);
  for (size_t word = first + 1; word < last; word++)
    bits[word] |= pattern & ~(unless ? unless[word] : 0);
  bits[last] |= pattern & mask_within(last, from, to) & ~(unless ? unless[last] : 0);
}

bool specpar_bits_all(const uint64_t *bits, size_t from, size_t to) {
  for (size_t word = from / 64; word * 64 < to; word++)
    if (~bits[word] & mask_within(word, from, to))
      return false;
  return true;
}

void specpar_bits_remove(uint64_t *bits, const struct trace *trace, uintptr_t address) {
  const struct specpar_page *page = specpar_page_find(&trace->table, address);
  for (size_t word = 0; page && word < SPECPAR_PAGE_WORDS; word++)
    bits[word] &= ~page->bits[WRITES][word];
}

void specpar_line_copy(uint64_t bits, unsigned char *to, const unsigned char *from) {
  while (bits) {
    unsigned at = (unsigned)__builtin_ctzll(bits), size = 1;
    if ((bits >> at & 0xff) == 0xff) {
      size = 8;
      memcpy(to + at, from + at, 8);
    } else if ((bits >> at & 0xf) == 0xf) {
      size = 4;
      memcpy(to + at, from + at, 4);
    } else {
      to[at] = from[at];
    }
    bits &= ~((((uint64_t)1 << size) - 1) << at);
  }
}

void specpar_bits_copy(const uint64_t *bits, unsigned char *to, const unsigned char *from) {
  for (size_t word = 0; word < SPECPAR_PAGE_WORDS; word++) {
    if (bits[word] == ~(uint64_t)0)
      memcpy(to + 64 * word, from + 64 * word, 64);
    else
      specpar_line_copy(bits[word], to + 64 * word, from + 64 * word);
  }
}

__attribute__((target_clones("avx2", "default"))) static bool
any_line_differs(const unsigned char *first, const unsigned char *second, size_t lines) {
  typedef uint64_t line __attribute__((vector_size(64), aligned(8), may_alias));
  line changes = {0};
  for (size_t at = 0; at < lines; at++)
    changes |= ((const line *)first)[at] ^ ((const line *)second)[at];
  return __builtin_reduce_or(changes);
}

bool specpar_lines_differ(const unsigned char *first, const unsigned char *second, size_t lines) {
  return any_line_differs(first, second, lines);
}

static bool pages_clash(const struct specpar_page *first, const struct specpar_page *second,
                        enum clash clash) {
  uint64_t common = 0;
  for (unsigned planes = 0; planes < 4; planes++)
    if (clash >> planes & 1)
      for (size_t word = 0; word < SPECPAR_PAGE_WORDS; word++)
        common |= first->bits[planes / 2][word] & second->bits[planes % 2][word];
  return common;
}

bool specpar_traces_clash(const struct trace *first, const struct trace *second, enum clash clash) {
  bool walk_first = first->page_count <= second->page_count;
  EACH_PAGE(page, walk_first ? first : second) {
    const struct specpar_page *other =
        specpar_page_find(walk_first ? &second->table : &first->table, page->address);
    if (other && (walk_first ? pages_clash(page, other, clash) : pages_clash(other, page, clash)))
      return true;
  }
  return false;
}

static bool page_touches(const struct specpar_page *page, enum plane plane,
                         struct specpar_span span) {
  if (!page || span.high <= page->address || page_start(span.low) > page->address)
    return false;
  size_t from = MAX(span.low, page->address) - page->address;
  size_t to = MIN(span.high - page->address, SPECPAR_PAGE_SIZE);
  for (size_t word = from / 64; word * 64 < to; word++)
    if (page->bits[plane][word] & mask_within(word, from, to))
      return true;
  return false;
}

bool specpar_trace_touches(const struct trace *trace, enum plane plane, struct specpar_span span) {
  if (page_start(span.low) == page_start(span.high - 1))
    return page_touches(specpar_page_find(&trace->table, span.low), plane, span);
  EACH_PAGE(page, trace)
    if (page_touches(page, plane, span))
      return true;
  return false;
}

bool specpar_trace_merge(struct trace *to, const struct trace *from, struct pool *pool) {
  EACH_PAGE(page, from) {
    struct specpar_page *merged = specpar_trace_page(to, page->address, false, pool);
    if (!merged)
      return false;
    for (int plane = READS; plane <= WRITES; plane++)
      for (size_t word = 0; word < SPECPAR_PAGE_WORDS; word++)
        merged->bits[plane][word] |= page->bits[plane][word];
  }
  return true;
}
