/* What each thread does in the window of an ordered scheme: run squashed chunks again, commit the
 * oldest, or claim the next. A chunk belongs to the thread that last made its stage STAGE_TAKEN. */
#include "core/sequence.h"

#include "core/config.h"
#include "core/signals.h"
#include "memory/heap.h"
#include "memory/watch.h"
#include "schemes/scheme.h"

#include <stdlib.h>
#include <string.h>

enum {
  MOST_JOURNALS = 16,          /* of a thread, besides its spare */
  LARGE_JOURNALS = 2,          /* of a thread, whose full size the budget allows for */
  LAST_FIRST_TICKET = 1 << 30, /* Tables hold twice a ticket in 32 bits. */
  SPINS_BEFORE_HELPING = 2 * SPINS_BEFORE_YIELD, /* some tens of microseconds */
  MOST_TICKETS = 1 << 24,                        /* in a window */
};

static struct journal (*journals)[MOST_JOURNALS + 1]; /* by worker */
static uint32_t first_ticket = 1;

void specpar_squash(struct window *window, uint32_t ticket, uint32_t not_before) {
  struct chunk *chunk = chunk_for(window, ticket);
  chunk->not_before = not_before;
  if (!chunk->squashed && !atomic_exchange(&chunk->squashed, true))
    window->sequence->squashed++;
}

/* A chunk that is claimed meanwhile starts after whatever the squash is about. */
void specpar_squash_from(struct window *window, uint32_t ticket, uint32_t not_before) {
  for (const uint32_t end = window->sequence->claimed; ticket < end; ticket++)
    specpar_squash(window, ticket, not_before);
}

void specpar_sequence_poll(struct worker *worker) {
  if (worker->window->sequence->stopped || (worker->chunk && worker->chunk->squashed))
    __specpar_abandon(SPECPAR_DOOMED);
}

void specpar_sequence_checkpoint(struct worker *worker) {
  const struct sequence *sequence = worker->window->sequence;
  specpar_sequence_poll(worker);
  if (worker->chunk && sequence->turn == worker->chunk->ticket && powerof2(worker->checkpoints) &&
      (!specpar_starts_right(worker->window, worker->chunk->start) ||
       (sequence->protocol->is_stale && sequence->protocol->is_stale(worker))))
    __specpar_abandon(SPECPAR_DOOMED);
}

void specpar_sequence_attempt(struct worker *worker, struct chunk *chunk) {
  struct window *window = worker->window;
  if (chunk->squashed && atomic_exchange(&chunk->squashed, false))
    window->sequence->squashed--;
  chunk->retired_at_start = window->sequence->retired;
  specpar_chunk_run(worker, chunk, window);
  if (window->run->site->watch_count)
    specpar_watch_screen(window->run->site, chunk);
  if (chunk->status == SPECPAR_LEFT && !chunk->squashed)
    window->sequence->exhausted = true;
  chunk->is_released = false;
}

void specpar_sequence_release(struct window *window, struct chunk *chunk, const char *from) {
  struct journal *journal = chunk->journal;
  if (chunk->is_released)
    return;
  count(&window->run->record->squashed_chunks, chunk->squashed);
  if (window->sequence->protocol->release)
    window->sequence->protocol->release(window, chunk, from);
  if (window->run->site->flags & SPECPAR_SITE_ALLOCATES)
    specpar_heap_free_noted(from, journal->cursor, SPECPAR_ENTRY_ALLOCATED);
  journal->settled = journal->cursor = journal->entries;
  chunk->is_released = true;
}

/* The stage includes the ticket, so a thread cannot take the slot's next chunk by mistake. */
static bool take(struct chunk *chunk, uint32_t ticket) {
  uint64_t waiting = (uint64_t)ticket * STAGES + STAGE_WAITING;
  return chunk->stage == waiting &&
         atomic_compare_exchange_strong(&chunk->stage, &waiting, waiting - STAGE_WAITING);
}

static void put_down(struct chunk *chunk) {
  chunk->stage = (uint64_t)chunk->ticket * STAGES + STAGE_WAITING;
}

static bool retry_squashed(struct worker *worker) {
  struct window *window = worker->window;
  const struct sequence *sequence = window->sequence;
  for (uint32_t ticket = sequence->turn; sequence->squashed && ticket < sequence->claimed;
       ticket++) {
    struct chunk *chunk = chunk_for(window, ticket);
    if (!chunk->squashed || sequence->gives_up || !take(chunk, ticket))
      continue;
    /* It may have run again since the flag was read. */
    const bool runs = chunk->squashed && chunk->not_before <= sequence->turn;
    if (runs || chunk->squashed)
      specpar_sequence_release(window, chunk, chunk->journal->entries);
    if (runs)
      specpar_sequence_attempt(worker, chunk);
    put_down(chunk);
    if (runs)
      return true;
  }
  return false;
}

/* The thread that ran a chunk has its journal and its data in its cache, so another steps in only
 * if there is little of either, or if it has waited long. */
static bool commit_oldest(struct worker *worker, bool has_waited) {
  const struct sequence *sequence = worker->window->sequence;
  const uint32_t ticket = sequence->turn;
  struct chunk *chunk = chunk_for(worker->window, ticket);
  if (chunk->stage != (uint64_t)ticket * STAGES + STAGE_WAITING ||
      (!has_waited && chunk->worker != worker->id &&
       (sequence->lead < MOST_JOURNALS || sequence->claimed - ticket < 2 * worker->team_size)) ||
      !take(chunk, ticket))
    return false;
  specpar_take_turn(worker, chunk, &journals[worker->id][MOST_JOURNALS]);
  return true;
}

/* The first that is free is the likeliest to be in the cache. */
static struct journal *free_journal(const struct worker *worker) {
  const struct sequence *sequence = worker->window->sequence;
  const unsigned most = MIN(sequence->protocol->chunks_per_thread,
                            MIN(MAX(sequence->lead, LARGE_JOURNALS), MOST_JOURNALS));
  for (struct journal *journal = journals[worker->id]; journal < journals[worker->id] + most;
       journal++)
    if (!journal->in_use)
      return journal;
  return NULL;
}

/* Brings the recurrences up to the next chunk. A list that ends on the way makes this fault. */
static bool run_ahead(struct worker *worker) {
  struct sequence *sequence = worker->window->sequence;
  if (!worker->window->run->site->advance || sequence->ahead_at == sequence->next)
    return true;
  const uint64_t began = now_ns();
  const bool reached =
      specpar_advance(worker, sequence->ahead, sequence->ahead_at, sequence->next) == SPECPAR_OK;
  sequence->ahead_at = sequence->next;
  sequence->advancing_ns += now_ns() - began;
  return reached;
}

static struct chunk *cut_next(struct worker *worker, struct journal *journal) {
  struct window *window = worker->window;
  struct sequence *sequence = window->sequence;
  const uint32_t ticket = sequence->claimed;
  if (sequence->exhausted || ticket - sequence->retired >= sequence->ring_size)
    return NULL;
  if (!specpar_journal_provide(journal, sequence->journal_size) || !run_ahead(worker)) {
    sequence->exhausted = true;
    return NULL;
  }
  struct chunk *chunk = chunk_for(window, ticket);
  const uint64_t left = sequence->end - sequence->next;
  const uint64_t share = specpar_config()->chunk ? left : howmany(left, worker->team_size);
  chunk->ticket = ticket;
  chunk->journal = journal;
  chunk->first = sequence->next;
  chunk->last = sequence->next +=
      MIN(sequence->length, MAX(share, MIN(left, sequence->length / 4)));
  memcpy(chunk->start, sequence->ahead, window->run->site->recurrence_size);
  journal->in_use = true;
  sequence->claimed = ticket + 1;
  if (sequence->next == sequence->end || ticket - first_ticket >= MOST_TICKETS)
    sequence->exhausted = true;
  return chunk;
}

static bool claim(struct worker *worker) {
  struct sequence *sequence = worker->window->sequence;
  struct journal *journal = sequence->exhausted || sequence->gives_up ? NULL : free_journal(worker);
  if (!journal || sequence->claiming || atomic_exchange(&sequence->claiming, true))
    return false;
  struct chunk *chunk = cut_next(worker, journal);
  sequence->claiming = false;
  if (!chunk)
    return false;
  specpar_sequence_attempt(worker, chunk);
  put_down(chunk);
  return true;
}

/* A forced scheme is to show what the team does. So each thread gets a chunk before the first is
 * committed, however late it comes. */
static void start_together(struct worker *worker) {
  const struct sequence *sequence = worker->window->sequence;
  for (unsigned spins = 0; sequence->claimed - first_ticket < worker->team_size &&
                           !sequence->exhausted && !sequence->gives_up;)
    if (sequence->claimed - first_ticket != worker->id || !claim(worker))
      relax_shared(&spins);
}

/* A thread that claims after the others have left commits its chunk itself. */
static void work(struct worker *worker, void *argument) {
  const struct sequence *sequence = (worker->window = argument)->sequence;
  specpar_stand_in(worker, worker->window);
  if (worker->window->run->site->flags & SPECPAR_SITE_FORCED)
    start_together(worker);
  for (unsigned spins = 0;
       !sequence->stopped && !(sequence->exhausted && sequence->turn == sequence->claimed);) {
    if (retry_squashed(worker) || commit_oldest(worker, spins > SPINS_BEFORE_HELPING) ||
        claim(worker))
      spins = 0;
    else
      relax_shared(&spins);
  }
}

bool specpar_sequence_admit(struct run *run) {
  return specpar_library_admits(run) && specpar_ranges_hold(run, SPECPAR_PAIR_JOURNALLED) &&
         (!(run->site->flags & SPECPAR_SITE_READS_APART) || specpar_ranges_apart(run));
}

static bool begin(struct window *window, struct sequence *sequence) {
  const struct run *run = window->run;
  const size_t threads = specpar_team_size();
  if (!journals && (journals = aligned_alloc(CACHE_LINE, threads * sizeof *journals)))
    memset(journals, 0, threads * sizeof *journals);
  first_ticket = first_ticket > LAST_FIRST_TICKET ? 1 : first_ticket;
  sequence->protocol = window->scheme->protocol;
  sequence->ring_size = window->count - 1;
  sequence->journal_size =
      specpar_config()->buffer_size
          ? specpar_padded(specpar_config()->buffer_size)
          : roundup(MIN(specpar_memory_budget() / (LARGE_JOURNALS * threads), MOST_BUFFER_SIZE),
                    SPECPAR_PAGE_SIZE);
  sequence->claimed = sequence->turn = sequence->retired = first_ticket;
  sequence->ahead_at = sequence->next = run->done;
  sequence->end = window->chunks[window->count - 1].last;
  sequence->ahead = window->chunks[window->count - 1].start;
  sequence->length = window->account->chunk;
  memcpy(sequence->ahead, state_of(run), run->site->recurrence_size);
  specpar_watch_clear(&sequence->committed);
  for (struct chunk *chunk = window->chunks; chunk < window->chunks + window->count; chunk++) {
    atomic_init(&chunk->stage, 0);
    atomic_init(&chunk->squashed, false);
  }
  window->sequence = sequence;
  window->contained = true;
  window->heap_limit = specpar_memory_budget() / (LARGE_JOURNALS * threads);
  return journals && specpar_window_equip(window, run->site->journalled_body) &&
         (!sequence->protocol->begin || sequence->protocol->begin(window));
}

void specpar_sequence_run(struct window *window) {
  struct sequence sequence = {0};
  const bool began = begin(window, &sequence);
  window->kept = 0;
  if (began) {
    specpar_faults_catch();
    const uint64_t forked = now_ns();
    specpar_team_run(window->threads, work, window);
    window->team_ns += now_ns() - forked;
  }
  for (uint32_t ticket = sequence.turn; ticket < sequence.claimed; ticket++) {
    struct chunk *chunk = chunk_for(window, ticket);
    specpar_sequence_release(window, chunk, chunk->journal->entries);
    chunk->journal->in_use = false;
  }
  if (!sequence.stopped && !window->kept)
    window->setback = SPECPAR_FULL;
  first_ticket = sequence.claimed;
  window->serial_ns += sequence.advancing_ns;
  window->account->chunk = sequence.length;
  if (sequence.committed.footprint.alignment)
    window->account->footprint = sequence.committed.footprint;
  specpar_window_finish(window, sequence.output, sequence.output_size, sequence.exceptions);
  free(sequence.output);
  specpar_heap_free_held(&sequence.held);
  window->sequence = NULL;
}
