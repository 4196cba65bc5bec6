/* The fast paths of instrumented code. This file is built to bitcode, embedded in the plugin and
 * inlined at each use, where the kind, size and alignment are constants and most of it folds away.
 * A hook touches only its own thread's worker and pages. */
#include "specpar/abi.h"

#include <string.h>

#define HOOK __attribute__((always_inline))
#define UNLIKELY(condition) __builtin_expect(!!(condition), 0)

/* Adds `mask` to the bits at `at`, leaving out those set at `unless`. */
HOOK static void merge_bits(unsigned char *at, const unsigned char *unless, uint64_t mask,
                            size_t bytes) {
  uint64_t bits = 0, excluded = 0;
  memcpy(&bits, at, bytes);
  if (unless)
    memcpy(&excluded, unless, bytes);
  bits |= mask & ~excluded;
  memcpy(at, &bits, bytes);
}

/* Records an access and returns the address at which to perform it. */
HOOK void *hook_access(struct specpar_worker *worker, enum specpar_kind kind, char *address,
                       uint64_t size, uint64_t alignment) {
  const uintptr_t at = (uintptr_t)address, offset = at % SPECPAR_PAGE_SIZE;
  const bool in_one_unit = size <= 8 && size <= alignment && (size & (size - 1)) == 0;
  const bool whole_units = alignment >= 8 && size % 8 == 0;
  const uint64_t unit = whole_units ? 8 : in_one_unit ? size : 1;
  const struct specpar_cached_page *entry =
      &worker->cache[kind][at / SPECPAR_PAGE_SIZE % SPECPAR_CACHED_PAGES];
  /* One compare also catches an access that is misaligned or runs into the next page. */
  if (UNLIKELY(((at + (size - unit)) & (-(uintptr_t)SPECPAR_PAGE_SIZE | (unit - 1))) !=
               entry->address))
    return __specpar_miss(worker, kind, address, size, size > alignment);

  struct specpar_page *page = entry->page;
  unsigned char *bits = (unsigned char *)page->bits[specpar_kind_writes(kind)] + offset / 8;
  /* Reading back the chunk's own buffered store depends on no other chunk. */
  const unsigned char *own =
      kind == SPECPAR_BUFFER_READ ? (unsigned char *)page->bits[1] + offset / 8 : NULL;
  const uint64_t mask = ((uint64_t)1 << size) - 1;
  if (whole_units)
    merge_bits(bits, own, mask, size / 8);
  else
    merge_bits(bits, own, mask << offset % 8, in_one_unit ? 1 : size <= 8 ? 2 : 8);
  return specpar_kind_is_buffered(kind) ? (char *)page->copy + offset : address;
}

/* Follows a buffered store that may have crossed pages. */
HOOK void hook_stored(struct specpar_worker *worker, char *address, uint64_t size,
                      const void *performed_at) {
  if (UNLIKELY(performed_at == worker->bounce))
    __specpar_flush(worker, address, size);
}

HOOK void hook_span_begin(struct specpar_span *span) {
  *span = (struct specpar_span){UINTPTR_MAX, 0};
}

/* The span is a local variable of the body, so it lives in two registers. It holds first bytes. */
HOOK void hook_span_widen(struct specpar_span *span, const char *address) {
  const uintptr_t at = (uintptr_t)address;
  span->low = at < span->low ? at : span->low;
  span->high = at > span->high ? at : span->high;
}

HOOK void hook_span_end(struct specpar_worker *worker, const struct specpar_span *span,
                        uint64_t size, bool deferred) {
  if (span->low <= span->high)
    __specpar_watch(worker, span->low, span->high + size, deferred);
}

HOOK void hook_log_begin(struct specpar_log *log) { *log = (struct specpar_log){0}; }

/* Returns room for one entry. */
HOOK char *hook_log(struct specpar_worker *worker, struct specpar_log *log, uint64_t size) {
  if (UNLIKELY((uintptr_t)log->cursor + size > (uintptr_t)log->end)) {
    __specpar_log_more(worker, log->cursor);
    log->cursor = worker->log.cursor;
    log->end = worker->log.end;
  }
  log->cursor += size;
  return log->cursor - size;
}

HOOK void hook_log_end(struct specpar_worker *worker, const struct specpar_log *log) {
  worker->log.cursor = log->cursor;
}

/* A wavefront's iteration keeps its position in its inner loop, and how far it may go. */
HOOK void hook_pace_begin(struct specpar_worker *worker, uint64_t pace[2]) {
  pace[0] = 0;
  pace[1] = __specpar_keep_pace(worker, 0);
}

HOOK void hook_pace(struct specpar_worker *worker, uint64_t pace[2]) {
  if (UNLIKELY(pace[0] == pace[1]))
    pace[1] = __specpar_keep_pace(worker, pace[0]);
  pace[0]++;
}

/* Stands where a stale value could keep a loop going. `steps` is the work that it accounts for. */
HOOK void hook_poll(struct specpar_worker *worker, int64_t steps) {
  worker->polls_left -= steps;
  if (UNLIKELY(worker->polls_left < 0))
    __specpar_checkpoint(worker);
}

HOOK void hook_prefetch(const char *address, bool to_write) {
  if (to_write)
    __builtin_prefetch(address, 1);
  else
    __builtin_prefetch(address);
}

HOOK void hook_require(bool condition) {
  if (UNLIKELY(!condition))
    __specpar_abandon(SPECPAR_FAULTED);
}

/* Stands in a recursive function, before its calls. */
HOOK void hook_descend(struct specpar_worker *worker) {
  hook_require((uintptr_t)__builtin_stack_address() > worker->stack_limit);
  hook_poll(worker, 1);
}

/* Keeps an access inside the local object that it is meant for. */
HOOK void hook_confine(const char *address, uint64_t size, const char *object,
                       uint64_t object_size) {
  hook_require(size <= object_size && (uintptr_t)address - (uintptr_t)object <= object_size - size);
}

/* The worker's scratch space holds nothing but the iteration's own blocks. */
HOOK void hook_confine_to_scratch(const struct specpar_worker *worker, const char *address,
                                  uint64_t size) {
  hook_confine(address, size, worker->scratch, worker->scratch_size);
}

/* A helper stores to a local of the body only if the body has said where that is. */
HOOK void hook_lend(struct specpar_worker *worker, uint32_t number, const char *local) {
  worker->lent[number] = local;
}

HOOK void hook_confine_to_lent(const struct specpar_worker *worker, const char *address,
                               uint64_t size, uint32_t number, uint64_t local_size) {
  hook_confine(address, size, worker->lent[number], local_size);
}

HOOK void hook_confine_to_shadow(const struct specpar_worker *worker, const char *address,
                                 uint64_t size, uint32_t owner) {
  const struct specpar_span span = worker->shadows[owner - 1].span;
  hook_confine(address, size, (const char *)span.low, span.high - span.low);
}

HOOK void hook_private_range(struct specpar_worker *worker, enum specpar_kind kind,
                             const char *address, uint64_t size, int64_t stride, uint64_t last,
                             int64_t outer_stride, uint64_t outer_last, uint32_t owner,
                             bool wanted) {
  if (wanted)
    __specpar_private_range(worker, kind, address, size, stride, last, outer_stride, outer_last,
                            owner);
}

HOOK void hook_shadow_range(struct specpar_worker *worker, enum specpar_kind kind,
                            const char *address, uint64_t size, int64_t stride, uint64_t last,
                            int64_t outer_stride, uint64_t outer_last, uint32_t owner) {
  hook_private_range(worker, kind, address, size, stride, last, outer_stride, outer_last, owner,
                     UNLIKELY(!worker->shadows[owner - 1].complete));
}

/* Makes the runtime's functions, with their types, known to the plugin. */
void *const runtime_functions[] = {(void *)SPECPAR_ENTER,           (void *)__specpar_range,
                                   (void *)__specpar_private_range, (void *)__specpar_let_go,
                                   (void *)__specpar_move,          (void *)__specpar_fill};
