/* A trace is the exact set of bytes that a chunk read and the set that it wrote. One thread builds
 * it; others read it once that thread has finished the chunk. */
#ifndef SPECPAR_MEMORY_TRACE_H
#define SPECPAR_MEMORY_TRACE_H

#include "memory/page_table.h"
#include "specpar/abi.h"

#include <sys/param.h>

enum plane { READS = 0, WRITES = 1 };

/* Which bytes of two traces must not coincide: first trace's plane, then the second's. */
enum clash {
  CLASH_READ_READ = 1,
  CLASH_READ_WRITE = 2,
  CLASH_WRITE_READ = 4,
  CLASH_WRITE_WRITE = 8,
  CLASH_DEPENDENCE = CLASH_READ_WRITE | CLASH_WRITE_READ | CLASH_WRITE_WRITE,
};

/* All zero is an empty trace. */
struct trace {
  struct page_table table;
  struct specpar_page *pages;
  size_t page_count;
};

#define EACH_PAGE(page, trace)                                                                     \
  for (struct specpar_page *page = (trace)->pages; page; page = page->next)

static inline uintptr_t page_start(uintptr_t address) {
  return address & -(uintptr_t)SPECPAR_PAGE_SIZE;
}

#define NO_SPAN ((struct specpar_span){UINTPTR_MAX, 0})

static inline struct specpar_span span_hull(struct specpar_span a, struct specpar_span b) {
  return (struct specpar_span){MIN(a.low, b.low), MAX(a.high, b.high)};
}

static inline bool spans_overlap(struct specpar_span a, struct specpar_span b) {
  return a.low < b.high && b.low < a.high;
}

/* Finds or adds the page of `address`. With `copy`, a new page holds a copy of its memory, which
 * may fault. Null if the pool is exhausted. */
struct specpar_page *specpar_trace_page(struct trace *trace, uintptr_t address, bool copy,
                                        struct pool *pool);

/* Sets the bits of bytes [from, to) of a page that are in `pattern`, which repeats in each word,
 * except those set in `unless`, which may be null. */
void specpar_bits_set_pattern(uint64_t *bits, const uint64_t *unless, uint64_t pattern, size_t from,
                              size_t to);

static inline void specpar_bits_set(uint64_t *bits, const uint64_t *unless, size_t from,
                                    size_t to) {
  specpar_bits_set_pattern(bits, unless, UINT64_MAX, from, to);
}
bool specpar_bits_all(const uint64_t *bits, size_t from, size_t to);
/* Clears the bits of the page at `address` that `trace` has as written. */
void specpar_bits_remove(uint64_t *bits, const struct trace *trace, uintptr_t address);
/* Copies the bytes of a page whose bits are set, and touches no other byte of `to`. */
void specpar_bits_copy(const uint64_t *bits, unsigned char *to, const unsigned char *from);

/* The same for the 64 bytes of one word of bits. */
void specpar_line_copy(uint64_t bits, unsigned char *to, const unsigned char *from);

/* Compares so many 64-byte lines. memcmp will not do while another thread writes: it reads a byte
 * that differs a second time, and may then report that all are equal. */
bool specpar_lines_differ(const unsigned char *first, const unsigned char *second, size_t lines);

bool specpar_traces_clash(const struct trace *first, const struct trace *second, enum clash clash);
bool specpar_trace_touches(const struct trace *trace, enum plane plane, struct specpar_span span);
/* Adds all of `from` to `to`; false if the pool is exhausted. */
bool specpar_trace_merge(struct trace *to, const struct trace *from, struct pool *pool);

#endif
