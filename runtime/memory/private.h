/* Private copies of work arrays. The inspector's traces say what each array spans, whether a chunk
 * reads any of it before writing, and which chunk writes each byte last. */
#ifndef SPECPAR_MEMORY_PRIVATE_H
#define SPECPAR_MEMORY_PRIVATE_H

#include "core/window.h"

struct private_run {
  uintptr_t address;
  uint32_t size, array;
};

/* One allocation from malloc. */
struct private_plan {
  struct private_array {
    struct specpar_span span;
    size_t offset; /* of the copy, in a worker's memory */
    bool copied_in;
  } arrays[SPECPAR_MAX_PRIVATE];
  size_t array_count, size, chunk_count;
  struct private_run *runs;
  size_t first_run[]; /* of the bytes that each chunk copies out, and their end */
};

/* From the first `count` chunks. Null if the copies would be too large. */
struct private_plan *specpar_private_plan(struct window *window, size_t count);
/* Around a chunk's body. If the plan has one chunk, it stands for each, and the last copies out. */
void specpar_private_copy_in(struct worker *worker);
void specpar_private_copy_out(const struct worker *worker);

#endif
