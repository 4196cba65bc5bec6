/* Scheme `trace`: every chunk runs speculatively and records exactly what it touches. Stores that
 * the program is certain to make go in place and are undone on a conflict. Stores that a stale
 * value could steer go to a buffer, and reach memory only once their chunk is known to stand. */
#include "core/inject.h"
#include "memory/check.h"
#include "memory/heap.h"
#include "memory/log.h"
#include "memory/undo.h"
#include "schemes/scheme.h"

#include <stdio.h>
#include <string.h>

static const struct hazard HAZARDS[] = {
    /* In place, a later chunk's store can spoil even the oldest chunk. */
    {PLACED, PLACED, CLASH_READ_WRITE | CLASH_WRITE_WRITE, .spoils_earlier = true},
    {PLACED, PLACED, .clash = CLASH_WRITE_READ},
    {ASIDE, ASIDE, .clash = CLASH_WRITE_READ},
    /* A read that went past the buffer misses the chunk's own stores too. */
    {ASIDE, PLACED, CLASH_WRITE_READ, .within_chunk = true},
    {.clash = 0},
};

bool specpar_library_admits(const struct run *run) {
  if (run->site->flags & SPECPAR_SITE_ALLOCATES)
    specpar_check_operator_new();
  return !(run->site->flags & SPECPAR_SITE_PRINTS && fileno(stdout) < 0);
}

bool specpar_trace_admit(struct run *run) {
  return specpar_library_admits(run) && specpar_ranges_hold(run, SPECPAR_PAIR_TRACED) &&
         (!run->site->shadow_count || specpar_ranges_apart(run));
}

/* The recurrences were computed ahead, from memory that the chunks before may then have changed. */
static void check_starts(struct window *window) {
  for (size_t c = 1; c < window->count && c <= window->kept; c++)
    if (memcmp(window->chunks[c - 1].state, window->chunks[c].start,
               window->run->site->recurrence_size) != 0)
      specpar_window_cut(window, c, SPECPAR_DOOMED);
}

/* Each byte is written by the last kept chunk that has it, so chunks can commit in any order. */
static void commit_buffer(const struct window *window, const struct chunk *chunk) {
  EACH_PAGE(page, &chunk->traces[ASIDE]) {
    uint64_t bits[SPECPAR_PAGE_WORDS];
    memcpy(bits, page->bits[WRITES], sizeof bits);
    for (const struct chunk *later = chunk + 1; later < window->chunks + window->kept; later++)
      specpar_bits_remove(bits, &later->traces[ASIDE], page->address);
    specpar_bits_copy(bits, (unsigned char *)page->address, page->copy);
  }
}

static void settle(struct worker *worker, struct chunk *chunk, void *argument) {
  (void)worker;
  const struct window *window = argument;
  if (chunk < window->chunks + window->kept)
    commit_buffer(window, chunk);
  else
    EACH_PAGE(page, &chunk->traces[PLACED])
      window->scheme->give_up ? window->scheme->give_up(page)
                              : specpar_undo_restore(&window->saved, page);
}

void specpar_trace_run(struct window *window) {
  if (window->run->site->flags & SPECPAR_SITE_ALLOCATES)
    window->heap_limit = specpar_memory_budget() / window->count;
  if (window->run->site->shadow_count)
    window->forms = specpar_ranges_forms(window->run);
  specpar_window_execute(window, window->run->site->traced_body, window->count, HAZARDS);
  if (!window->count) /* There was no memory to start with. */
    return;
  specpar_window_cut(window, specpar_check(window, window->count), SPECPAR_DOOMED);
  check_starts(window);
  window->run->record->clean_windows += window->setback == SPECPAR_OK;
  specpar_inject_into(window);

  bool unsettled = window->kept < window->count;
  for (size_t c = 0; c < window->kept; c++)
    unsettled = unsettled || window->chunks[c].traces[ASIDE].pages;
  if (unsettled)
    specpar_window_each(window, window->count, settle, window);

  for (size_t c = window->kept; c < window->count; c++) {
    specpar_log_discard(&window->chunks[c]);
    specpar_heap_settle(&window->chunks[c], false);
  }

  const struct chunk *next = &window->chunks[window->kept];
  if (window->setback == SPECPAR_DOOMED)
    count(&window->run->record->conflicts, 1);
  else if (window->setback == SPECPAR_LEFT)
    window->redo = next->stopped - next->first + 1;
}

const struct scheme specpar_trace = TRACING_SCHEME(NULL);
