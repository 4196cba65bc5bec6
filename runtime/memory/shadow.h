/* Copies of arrays for a traced body, which records in its write buffer what it does to them and
 * fills in the bytes when the chunk ends. */
#ifndef SPECPAR_MEMORY_SHADOW_H
#define SPECPAR_MEMORY_SHADOW_H

#include "core/window.h"

/* The memory that a worker needs for any of the window's chunks; SIZE_MAX if that is too much or
 * two arrays overlap. */
size_t specpar_shadow_size(const struct window *window);
/* Inside the chunk, around its body. */
void specpar_shadow_open(struct worker *worker);
void specpar_shadow_close(struct worker *worker);
/* Notes that the chunk has just recorded writes of so many bytes to the array. */
void specpar_shadow_wrote(struct worker *worker, size_t array, uint64_t bytes);

#endif
