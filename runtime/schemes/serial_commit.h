/* The parts of `serial-commit` that `in-place` uses for the stores that it has to buffer. */
#ifndef SPECPAR_SCHEMES_SERIAL_COMMIT_H
#define SPECPAR_SCHEMES_SERIAL_COMMIT_H

#include "core/sequence.h"

/* What a chunk's read leaves in the load vector. */
static inline uint32_t read_mark(uint32_t ticket) { return 2 * ticket; }

void specpar_serial_fetch(struct worker *worker, struct specpar_entry *piece);
void specpar_serial_commit_chunk(struct window *window, struct chunk *chunk, char *volatile *from);

#endif
