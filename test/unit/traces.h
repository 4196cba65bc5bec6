/* Builds traces by hand. */
#ifndef SPECPAR_TEST_TRACES_H
#define SPECPAR_TEST_TRACES_H

#include "memory/trace.h"

static inline void record_bytes(struct trace *trace, enum plane plane, uintptr_t address,
                                size_t size, struct pool *pool) {
  for (uintptr_t at = address; at < address + size; at++) {
    struct specpar_page *page = specpar_trace_page(trace, at, false, pool);
    specpar_bits_set(page->bits[plane], NULL, at - page->address, at - page->address + 1);
  }
}

#endif
