/* A chunk is long enough to repay its claim and its turn, and short enough for its journal to stay
 * in the cache. Where a conflict costs the whole chunk, it halves on each and grows back slowly. */
#include "policy/stride.h"

#include "core/config.h"
#include "core/sequence.h"

enum {
  CHUNK_NS = 40 * MICROSECOND,
  SHORTEST_CHUNK_NS = 2 * MICROSECOND, /* some four times what it costs */
  CHUNK_BYTES = 48 << 10,
  LEAD_BYTES = 128 << 10, /* in the journals that a thread has waiting */
  ROOMY_SHARE = 16,       /* of a journal */
  MEMORY = 256,           /* chunks over which the mean time of an iteration is taken */
  RECOVERY = 32,          /* chunks for a length to grow by a factor of e */
};

static void note_footprint(struct footprint *largest, const struct footprint *footprint) {
  for (int plane = READS; plane <= WRITES; plane++)
    largest->bytes[plane] = MAX(largest->bytes[plane], footprint->bytes[plane]);
  largest->alignment |= footprint->alignment;
}

void specpar_stride_adapt(struct window *window, const struct chunk *chunk) {
  struct sequence *sequence = window->sequence;
  struct account *account = window->account;
  const uint64_t bytes = chunk->journal->cursor - chunk->journal->entries;
  const uint64_t iterations = chunk->last - chunk->first,
                 conflicts = window->run->record->conflicts;
  const bool conflicted = conflicts != account->conflicts && !sequence->protocol->repairs;
  account->conflicts = conflicts;
  window->journal_bytes += bytes;
  if (window->losing_at < UINT64_MAX &&
      (window->losing_at += time_of(window->run, iterations)) < now_ns())
    sequence->exhausted = true;
  note_footprint(&sequence->committed.footprint, &chunk->journal->footprint);
  atomic_store_explicit(
      &sequence->lead,
      bytes < sequence->journal_size / ROOMY_SHARE ? MAX(LEAD_BYTES / MAX(bytes, 1), 3) : 0,
      memory_order_relaxed);
  if (specpar_config()->chunk ||
      (chunk->status != SPECPAR_OK && chunk->status != SPECPAR_FULL && !conflicted))
    return;

  uint64_t length = sequence->length;
  /* A chunk that is cut to fit a light stretch must not take long if a heavy one follows. */
  account->iterations += iterations - account->iterations / MEMORY;
  account->busy_ns += chunk->busy_ns - account->busy_ns / MEMORY;
  const uint64_t fitting =
      MIN(MIN(scale(iterations, CHUNK_NS, chunk->busy_ns),
              scale(account->iterations, 2 * CHUNK_NS, account->busy_ns)),
          scale(iterations, MIN(CHUNK_BYTES, sequence->journal_size / 4), bytes));
  account->is_cautious |= conflicted;
  if (chunk->status == SPECPAR_FULL)
    length = iterations / 2;
  else if (conflicted)
    length = MIN(length, MAX(length / 2, scale(iterations, SHORTEST_CHUNK_NS, chunk->busy_ns)));
  else if (fitting < length) /* One slow chunk may have lost its processor. */
    length = MAX(fitting, length - length / 4 - 1);
  else if (!account->is_cautious)
    length = MIN(fitting, 2 * length);
  else if (length >= RECOVERY || chunk->ticket % (RECOVERY / length) == 0)
    length = MIN(fitting, length + MAX(length / RECOVERY, 1));
  atomic_store_explicit(&sequence->length, MAX(length, 1), memory_order_relaxed);
}
