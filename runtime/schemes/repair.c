/* Scheme `repair`: each iteration keeps the values that it read and the bytes that it changed. In
 * its turn it stands if memory still has those values, whoever stored them meanwhile, and otherwise
 * runs again alone. Threads share nothing until then. */
#include "core/sequence.h"
#include "schemes/scheme.h"

enum { LONG_ITERATION_CHECKPOINTS = 8 }; /* several times the length of a whole chunk */

/* Only a chunk's first iteration can be validated while it runs. Another may be waiting for what
 * one before it stored, so it makes way for them if it takes long. */
static bool is_stale(struct worker *worker) {
  const struct specpar_journal *journal = &worker->hooks.journal;
  if (journal->settled == worker->chunk->journal->entries)
    return !specpar_pieces_hold(journal->settled, journal->cursor);
  return journal->settled != journal->cursor && worker->checkpoints >= LONG_ITERATION_CHECKPOINTS;
}

static void commit(struct window *window, struct chunk *chunk, char *volatile *from) {
  (void)window;
  specpar_pieces_commit(from, chunk->journal->settled);
}

static const struct protocol PROTOCOL = {
    .chunks_per_thread = 16, .repairs = true, .is_stale = is_stale, .commit = commit};

const struct scheme specpar_repair = ORDERED_SCHEME(PROTOCOL);
