/* A chunk's turn: all earlier iterations are committed, so whatever of it does not stand can run
 * again at once, and then sees what the sequential program would. */
#include "core/config.h"
#include "core/inject.h"
#include "core/sequence.h"
#include "core/signals.h"
#include "memory/heap.h"
#include "memory/watch.h"
#include "policy/stride.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

/* How far a chunk's journal has been committed. */
struct progress {
  struct window *window;
  struct chunk *chunk;
  char *volatile at;
  uint32_t logged;
};

bool specpar_starts_right(const struct window *window, const char *start) {
  return memcmp(start, state_of(window->run), window->run->site->recurrence_size) == 0;
}

/* The caller is to run so many iterations itself. */
static bool stop(struct window *window, enum specpar_status setback, uint64_t redo) {
  window->setback = setback;
  window->redo = redo;
  window->sequence->stopped = true;
  return false;
}

/* The caller may hold a stream's lock, or be owed a SIGPIPE, so only it prints. False if there is
 * no memory to keep `size` more bytes for it. */
static bool make_room_for_output(struct sequence *sequence, size_t size) {
  const size_t needed = sequence->output_reserved += size;
  char *output = needed > sequence->output_capacity ? realloc(sequence->output, 2 * needed) : NULL;
  if (output) {
    sequence->output = output;
    sequence->output_capacity = 2 * needed;
    if (needed > sequence->journal_size)
      sequence->exhausted = true;
  }
  return needed <= sequence->output_capacity;
}

static void replay(struct window *window, const char *from, const char *to) {
  struct sequence *sequence = window->sequence;
  if (window->run->site->flags & SPECPAR_SITE_PRINTS) {
    memcpy(sequence->output + sequence->output_size, from, to - from);
    sequence->output_size += to - from;
  } else {
    window->replay(window->run->context, from, to);
    sequence->exceptions |= specpar_take_exceptions(window);
  }
}

/* Takes over what the iterations from `from` to the progress did outside their pieces. */
static void settle(struct progress *progress, const char *from) {
  struct window *window = progress->window;
  struct run *run = window->run;
  const struct journal *journal = progress->chunk->journal;
  if (progress->at == from)
    return;
  const struct specpar_entry *last =
      (const void *)(progress->at - run->site->state_size - sizeof *last);
  if (last->last == run->done)
    return;
  const bool reduces = run->site->flags & SPECPAR_SITE_REDUCES;
  EACH_ENTRY(entry, reduces || journal->has_errors ? from : (const char *)last, progress->at) {
    if (!(entry->flags & SPECPAR_ENTRY_RECORD))
      continue;
    if (reduces || entry == last)
      run->site->merge(run->context, (const char *)entry->bytes);
    if (entry->error_number)
      run->error_number = entry->error_number;
  }
  if (last->logged > progress->logged)
    replay(window, journal->log + progress->logged, journal->log + last->logged);
  progress->logged = last->logged;
  window->sequence->exceptions |= progress->chunk->exceptions;
  specpar_window_credit(window, progress->chunk, last->last);
}

static void await_earlier_writes(const struct window *window, const struct chunk *chunk) {
  for (unsigned spins = 0; window->sequence->retired != chunk->ticket;)
    relax_shared(&spins);
}

/* A block may be freed only once no earlier store to it is still to come. In a loop that prints,
 * deferred stores wait for the window's end. */
static void free_released(const struct window *window, const char *from, const char *to) {
  struct sequence *sequence = window->sequence;
  const uint64_t flags = window->run->site->flags;
  if (!(flags & SPECPAR_SITE_PRINTS && flags & SPECPAR_SITE_DEFERS_STORES)) {
    specpar_heap_free_noted(from, to, SPECPAR_ENTRY_RELEASED);
    return;
  }
  specpar_heap_hold_released(&sequence->held, from, to);
  if (sequence->held.bytes > window->heap_limit)
    sequence->exhausted = true;
}

static void complete(const struct progress *progress, const char *from) {
  if (progress->window->sequence->protocol->writes_later)
    specpar_pieces_write(from, progress->at);
  await_earlier_writes(progress->window, progress->chunk);
  if (progress->window->run->site->flags & SPECPAR_SITE_ALLOCATES)
    free_released(progress->window, from, progress->at);
}

/* Contained, since a piece may reach into memory that an earlier iteration has freed. A real fault
 * recurs when the caller runs the iteration. */
static enum specpar_status call_commit(void *argument) {
  struct progress *progress = argument;
  progress->window->sequence->protocol->commit(progress->window, progress->chunk, &progress->at);
  return SPECPAR_OK;
}

static bool may_commit(struct window *window, const struct chunk *chunk) {
  const struct specpar_site *site = window->run->site;
  const uint64_t left = chunk->last - window->run->done;
  if (chunk->exceptions && site->flags & SPECPAR_SITE_STRICT) /* Nothing says which iteration. */
    return stop(window, SPECPAR_OK, left);
  if (site->watch_count &&
      !specpar_watch_admit(site, chunk->journal, &window->sequence->committed)) {
    count(&window->run->record->conflicts, 1);
    return stop(window, SPECPAR_DOOMED, 1);
  }
  if (site->flags & SPECPAR_SITE_PRINTS &&
      !make_room_for_output(window->sequence, chunk->journal->logged))
    return stop(window, SPECPAR_FULL, left);
  return true;
}

static bool commit_rest(struct worker *worker, struct progress *progress, struct journal *spare);

/* Runs the iteration at the progress again, and steps over its entries. */
static bool repair(struct worker *worker, struct progress *progress, struct journal *spare) {
  struct window *window = progress->window;
  struct specpar_entry *record = (struct specpar_entry *)progress->at;
  while (!(record->flags & SPECPAR_ENTRY_RECORD))
    record = (struct specpar_entry *)end_of(record);
  count(&window->run->record->conflicts, 1);
  count(&window->run->record->repaired_iterations, 1);
  if (!specpar_journal_provide(spare, window->sequence->journal_size))
    return stop(window, SPECPAR_FULL, 1);
  specpar_heap_free_noted(progress->at, (char *)record, SPECPAR_ENTRY_ALLOCATED);
  progress->at = end_of(record);
  progress->logged = record->logged;

  struct chunk again = {window->run->done, record->last, .start = state_of(window->run),
                        .ticket = progress->chunk->ticket, .journal = spare};
  specpar_sequence_attempt(worker, &again);
  struct progress own = {window, &again, spare->entries, 0};
  const bool goes_on = commit_rest(worker, &own, NULL);
  specpar_sequence_release(window, &again, own.at);
  if (!goes_on || window->run->done < again.last)
    return goes_on && stop(window, again.status ? again.status : SPECPAR_DOOMED, 1);
  /* Later iterations ran from the recurrences that it had, and their spans were compared with the
   * pieces that it had. */
  const struct specpar_site *site = window->run->site;
  return (specpar_starts_right(window, (const char *)record->bytes) &&
          !(site->watch_count && specpar_watch_meets(site, spare, progress->chunk->journal))) ||
         stop(window, SPECPAR_DOOMED, 0);
}

/* Commits as much of the journal as stands or, with a spare, can be repaired. Leaves `complete` to
 * the caller if it reaches the chunk's end without a repair. False if the window stops. */
static bool commit_rest(struct worker *worker, struct progress *progress, struct journal *spare) {
  struct window *window = progress->window;
  const struct chunk *chunk = progress->chunk;
  const struct protocol *protocol = window->sequence->protocol;
  if (!may_commit(window, chunk))
    return false;
  for (;;) {
    const char *from = progress->at;
    specpar_contain(call_commit, progress);
    settle(progress, from);
    if (protocol->writes_later && window->run->done == chunk->last)
      return true;
    if (protocol->writes_later)
      await_earlier_writes(window, chunk);
    complete(progress, from);
    if (progress->at == chunk->journal->settled || !spare || !protocol->repairs)
      break;
    if (!repair(worker, progress, spare))
      return false;
  }
  if (chunk->status == SPECPAR_LEFT && progress->at == chunk->journal->settled)
    return stop(window, SPECPAR_LEFT, 1);
  return true;
}

/* Runs what is left of the chunk again until all of it is committed. */
static bool commit_all(struct worker *worker, struct progress *progress, struct journal *spare) {
  struct window *window = progress->window;
  struct chunk *chunk = progress->chunk;
  struct run *run = window->run;
  if (!specpar_starts_right(window, chunk->start)) {
    count(&run->record->conflicts, 1);
    return stop(window, SPECPAR_DOOMED, 0);
  }
  if (chunk->squashed && window->sequence->gives_up)
    return stop(window, SPECPAR_DOOMED, run->call->trips);
  bool is_valid = !chunk->squashed && !specpar_inject_failure(run->record);
  for (bool was_oldest = false;; was_oldest = is_valid = true) {
    if (is_valid && !commit_rest(worker, progress, spare))
      return false;
    if (run->done == chunk->last)
      return true;
    count(&run->record->full_buffers, chunk->status == SPECPAR_FULL);
    if (was_oldest && run->done == chunk->first)
      return stop(window, chunk->status ? chunk->status : SPECPAR_DOOMED, chunk->last - run->done);
    specpar_sequence_release(window, chunk, progress->at);
    await_earlier_writes(window, chunk);
    chunk->first = run->done;
    memcpy(chunk->start, state_of(run), run->site->recurrence_size);
    specpar_sequence_attempt(worker, chunk);
    *progress = (struct progress){window, chunk, chunk->journal->entries, 0};
  }
}

void specpar_take_turn(struct worker *worker, struct chunk *chunk, struct journal *spare) {
  struct window *window = worker->window;
  struct sequence *sequence = window->sequence;
  struct journal *journal = chunk->journal;
  struct progress progress = {window, chunk, journal->entries, 0};
  const uint64_t began = now_ns();
  window->busy_ns += chunk->busy_ns;
  window->parallel_ns += chunk->busy_ns;
  specpar_stride_adapt(window, chunk);
  const bool is_whole = commit_all(worker, &progress, spare);
  window->kept += is_whole;
  window->serial_ns += now_ns() - began;
  const bool is_pipelined = is_whole && sequence->protocol->writes_later;
  if (is_pipelined) {
    sequence->turn = chunk->ticket + 1;
    complete(&progress, journal->entries);
  }
  specpar_sequence_release(window, chunk, progress.at);
  if (!is_whole)
    return;
  const uint32_t next = chunk->ticket + 1;
  journal->in_use = false;
  sequence->retired = next;
  if (!is_pipelined)
    sequence->turn = next;
}
