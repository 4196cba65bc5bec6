/* A journalled body makes some accesses without a piece: hoisted loads, reads of arrays that it
 * does not mean to write, and deferred work. It watches their spans instead, at one check for each
 * chunk. No piece may write to a span, or touch one that deferred work goes to. */
#ifndef SPECPAR_MEMORY_WATCH_H
#define SPECPAR_MEMORY_WATCH_H

#include "memory/journal.h"

/* After the body: cuts the chunk off before the first iteration that meets its own spans. */
void specpar_watch_screen(const struct specpar_site *site, struct chunk *chunk);
/* In the chunk's turn: adds it to `earlier`, the window's chunks so far. False if it meets them. */
bool specpar_watch_admit(const struct specpar_site *site, const struct journal *journal,
                         struct journal *earlier);
/* Whether a piece of the first journal may meet a span of the second. */
bool specpar_watch_meets(const struct specpar_site *site, const struct journal *journal,
                         const struct journal *watcher);
void specpar_watch_clear(struct journal *journal);

#endif
