/* The ordered log of deferred work. Each chunk fills a list of blocks, which the site's own
 * function replays once all earlier chunks have been. */
#ifndef SPECPAR_MEMORY_LOG_H
#define SPECPAR_MEMORY_LOG_H

#include "core/window.h"

/* For the worker that runs the chunk, before and after its body. */
void specpar_log_open(struct worker *worker);
void specpar_log_close(struct worker *worker);

/* Replays and frees the chunk's log, or only frees it. */
void specpar_log_replay(struct window *window, struct chunk *chunk);
void specpar_log_discard(struct chunk *chunk);

/* Where no chunk can fail, workers replay finished chunks as they go, beside the others' work. */
void specpar_log_retire(struct window *window);

#endif
