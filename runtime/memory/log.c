/* Blocks of the log, and whose turn it is to replay. */
#include "memory/log.h"

struct log_block {
  struct log_block *next;
  char *end;
  _Alignas(CACHE_LINE) char entries[POOL_BLOCK_SIZE - CACHE_LINE];
};

/* For the oldest chunk, which must get on even when no memory is left. */
static struct log_block reserve;

void specpar_log_open(struct worker *worker) {
  worker->hooks.log = (struct specpar_log){0};
  worker->chunk->log = worker->chunk->log_tail = NULL;
  worker->chunk->logged_bytes = 0;
}

static void seal(struct chunk *chunk, char *cursor) {
  if (chunk->log_tail) {
    chunk->log_tail->end = cursor;
    chunk->logged_bytes += cursor - chunk->log_tail->entries;
  }
}

void specpar_log_close(struct worker *worker) { seal(worker->chunk, worker->hooks.log.cursor); }

void specpar_log_discard(struct chunk *chunk) {
  for (struct log_block *block = chunk->log, *next = NULL; block; block = next) {
    next = block->next;
    if (block != &reserve)
      specpar_block_give(block);
  }
  chunk->log = chunk->log_tail = NULL;
}

void specpar_log_replay(struct window *window, struct chunk *chunk) {
  for (const struct log_block *block = chunk->log; block; block = block->next)
    window->replay(window->run->context, block->entries, block->end);
  specpar_log_discard(chunk);
}

/* `replaying` is a lock, whose exchanges order one replay after another. A chunk that finishes just
 * as it is released is left for the next worker, or for the commit. */
void specpar_log_retire(struct window *window) {
  if (atomic_exchange(&window->replaying, true))
    return;
  /* Acquire: pairs with the end of the chunk, which publishes its log. */
  while (window->retired < window->running_count &&
         atomic_load_explicit(&window->chunks[window->retired].finished, memory_order_acquire)) {
    specpar_log_replay(window, &window->chunks[window->retired]);
    window->retired++;
  }
  window->replaying = false;
}

/* The oldest chunk replays its own log as it goes. Any other needs a new block, or waits to become
 * the oldest: chunks are claimed in order, so the oldest is always running. */
static struct log_block *next_block(struct window *window, struct chunk *chunk) {
  for (unsigned spins = 0;; relax(&spins)) {
    const bool oldest = !window->contained && &window->chunks[window->retired] == chunk;
    if (oldest)
      specpar_log_replay(window, chunk);
    struct log_block *block = specpar_block_take();
    if (block || oldest)
      return block ? block : &reserve;
    if (window->contained)
      __specpar_abandon(SPECPAR_FULL);
    specpar_log_retire(window);
  }
}

void __specpar_log_more(struct specpar_worker *hooks, char *cursor) {
  struct chunk *chunk = worker_of(hooks)->chunk;
  if (worker_of(hooks)->window->sequence) /* A journal's log is one block. */
    __specpar_abandon(SPECPAR_FULL);
  seal(chunk, cursor);
  hooks->log = (struct specpar_log){0};
  struct log_block *block = next_block(worker_of(hooks)->window, chunk);
  block->next = NULL;
  *(chunk->log_tail ? &chunk->log_tail->next : &chunk->log) = block;
  chunk->log_tail = block;
  hooks->log = (struct specpar_log){block->entries, block->entries + sizeof block->entries};
}
