/* Scheme `forward` (Cintra and Llanos's sliding window, with the exclusive squashing of
 * García-Yágüez, Llanos and González-Escribano). Each chunk keeps a version of every line that it
 * uses. A read takes the bytes of the latest earlier version that has them, and is noted; a write,
 * published when its iteration ends, squashes the later chunks that have read those bytes already.
 *
 * Versions are in a shared table, with a lock for each bucket. No thread touches the program's
 * memory while it holds one, so none can fault with it. */
#include "core/config.h"
#include "core/sequence.h"
#include "schemes/scheme.h"

#include <stdlib.h>
#include <string.h>

enum { BUCKETS = 1 << 15 };

struct version {
  struct version *next, *next_own;
  uintptr_t line;
  uint64_t read, written;
  uint32_t ticket;
  unsigned char bytes[SPECPAR_LINE];
};

static struct bucket {
  atomic_bool locked;
  struct version *first;
} buckets[BUCKETS];

/* By slot of the consumer, then of the producer. */
static atomic_bool *consumes;

static atomic_bool *consumption(const struct window *window, uint32_t consumer, uint32_t producer) {
  const size_t size = window->sequence->ring_size;
  return &consumes[consumer % size * size + producer % size];
}

static bool begin(struct window *window) {
  if (!consumes)
    consumes = calloc(window->sequence->ring_size * window->sequence->ring_size, sizeof *consumes);
  return consumes;
}

static struct bucket *lock(uintptr_t line) {
  struct bucket *bucket = &buckets[(line / SPECPAR_LINE + line / SPECPAR_LINE / BUCKETS) % BUCKETS];
  for (unsigned spins = 0; atomic_exchange_explicit(&bucket->locked, true, memory_order_acquire);)
    relax_shared(&spins);
  return bucket;
}

static void unlock(struct bucket *bucket) {
  atomic_store_explicit(&bucket->locked, false, memory_order_release);
}

#define EACH_VERSION(each, bucket, wanted)                                                         \
  for (struct version *each = (bucket)->first; each; each = each->next)                            \
    if (each->line == (wanted))

/* The latest version before the ticket that has written any of those bytes. */
static struct version *producer(const struct bucket *bucket, uintptr_t line, uint32_t before,
                                uint64_t mask) {
  struct version *latest = NULL;
  EACH_VERSION(version, bucket, line)
    if (version->ticket < before && version->written & mask &&
        (!latest || version->ticket > latest->ticket))
      latest = version;
  return latest;
}

static struct version *own_version(const struct bucket *bucket, uintptr_t line, uint32_t ticket) {
  EACH_VERSION(version, bucket, line)
    if (version->ticket == ticket)
      return version;
  return NULL;
}

/* Memory is read last. If an earlier chunk had no version of a byte, it has committed it or will
 * find the read noted. */
static void fetch_line(struct worker *worker, struct specpar_entry *piece, uintptr_t line) {
  struct journal *journal = worker->chunk->journal;
  const uint32_t ticket = worker->chunk->ticket;
  uint64_t wanted = piece->flags & SPECPAR_ENTRY_READ ? line_mask(line, span_of_piece(piece)) : 0;
  struct version *fresh = specpar_journal_reserve(worker, sizeof *fresh);
  struct bucket *bucket = lock(line);
  struct version *own = own_version(bucket, line, ticket);
  if (own) {
    worker->hooks.journal.limit += sizeof *fresh;
  } else {
    memcpy(fresh, &(struct version){bucket->first, journal->own, line, .ticket = ticket},
           offsetof(struct version, bytes));
    journal->own = bucket->first = own = fresh;
  }
  own->read |= wanted & ~own->written;
  for (const struct version *from = own; (from = producer(bucket, line, from->ticket, wanted));) {
    *consumption(worker->window, ticket, from->ticket) = true;
    count(&worker->window->run->record->forwarded_values, 1);
    specpar_line_copy(wanted & from->written, line_in(piece, line), from->bytes);
    wanted &= ~from->written;
  }
  unlock(bucket);
  specpar_line_copy(wanted, line_in(piece, line), (const unsigned char *)line);
}

static void fetch(struct worker *worker, struct specpar_entry *piece) {
  EACH_LINE(line, span_of_piece(piece))
    fetch_line(worker, piece, line);
}

static void squash(struct window *window, uint32_t ticket) {
  if (specpar_config()->squash == SQUASH_STOP)
    window->sequence->gives_up = true;
  if (specpar_config()->squash == SQUASH_EXCLUSIVE)
    specpar_squash(window, ticket, 0);
  else
    specpar_squash_from(window, ticket, 0);
}

/* A reader is not concerned with bytes that a chunk in between has written. */
static void publish_line(struct worker *worker, const struct specpar_entry *piece, uintptr_t line) {
  const uint32_t ticket = worker->chunk->ticket;
  const uint64_t changed = specpar_piece_changes(piece, line);
  if (!changed)
    return;
  struct bucket *bucket = lock(line);
  struct version *own = own_version(bucket, line, ticket);
  specpar_line_copy(changed, own->bytes, line_in(piece, line));
  own->written |= changed;
  EACH_VERSION(reader, bucket, line) {
    uint64_t stale = reader->ticket > ticket ? reader->read & changed : 0;
    EACH_VERSION(between, bucket, line)
      if (stale && between->ticket > ticket && between->ticket < reader->ticket)
        stale &= ~between->written;
    if (stale) {
      count(&worker->window->run->record->conflicts,
            !chunk_for(worker->window, reader->ticket)->squashed);
      squash(worker->window, reader->ticket);
    }
  }
  unlock(bucket);
}

static void publish(struct worker *worker, const char *from, const char *to) {
  EACH_ENTRY(piece, from, to)
    if (piece->flags & SPECPAR_ENTRY_WRITTEN)
      EACH_LINE(line, span_of_piece(piece))
        publish_line(worker, piece, line);
}

static void commit(struct window *window, struct chunk *chunk, char *volatile *from) {
  (void)window;
  specpar_pieces_write(*from, chunk->journal->settled);
  *from = chunk->journal->settled;
}

/* Once the versions are gone, the matrix has all of their consumers. Those squash their own in
 * turn, when they are released. */
static void release(struct window *window, struct chunk *chunk, const char *from) {
  for (struct version *own = chunk->journal->own; own; own = own->next_own) {
    struct bucket *bucket = lock(own->line);
    struct version **link = &bucket->first;
    while (*link != own)
      link = &(*link)->next;
    *link = own->next;
    unlock(bucket);
  }
  chunk->journal->own = NULL;
  for (uint32_t other = chunk->ticket + 1; other < chunk->ticket + window->sequence->ring_size;
       other++) {
    atomic_bool *consumed = consumption(window, other, chunk->ticket),
                *own = consumption(window, chunk->ticket, other);
    if (*own)
      *own = false;
    if (*consumed && atomic_exchange(consumed, false) && from < chunk->journal->settled)
      squash(window, other);
  }
}

static const struct protocol PROTOCOL = {.chunks_per_thread = 2,
                                         .begin = begin,
                                         .fetch = fetch,
                                         .publish = publish,
                                         .commit = commit,
                                         .release = release};

const struct scheme specpar_forward = ORDERED_SCHEME(PROTOCOL);
