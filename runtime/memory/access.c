/* The hooks' slow paths. They run inside a chunk, hold no lock while they touch the program's
 * memory, and end the chunk when the logs are full. */
#include "memory/check.h"
#include "memory/shadow.h"
#include "memory/undo.h"
#include "schemes/scheme.h"

#include <string.h>

enum { POLLS_PER_CALL = 16 }; /* A call takes about as long as so many turns of a small loop. */

static void *or_abandon(void *allocation) {
  if (!allocation)
    __specpar_abandon(SPECPAR_FULL);
  return allocation;
}

static struct specpar_page *load_page(struct worker *worker, enum specpar_kind kind,
                                      uintptr_t address) {
  if (kind == SPECPAR_WRITE && !worker->window->scheme->give_up &&
      !specpar_undo_save(&worker->window->saved, address, &worker->pool))
    __specpar_abandon(SPECPAR_FULL);
  struct specpar_page *page =
      or_abandon(specpar_trace_page(&worker->chunk->traces[trace_of(kind)], address,
                                    specpar_kind_is_buffered(kind), &worker->pool));
  *cached_page(&worker->hooks, kind, address) = (struct specpar_cached_page){page->address, page};
  return page;
}

static inline struct specpar_page *page_for(struct worker *worker, enum specpar_kind kind,
                                            uintptr_t address) {
  const struct specpar_cached_page *entry = cached_page(&worker->hooks, kind, address);
  return entry->page && entry->address == page_start(address) ? entry->page
                                                              : load_page(worker, kind, address);
}

static uint64_t *bits_for(struct specpar_page *page, enum specpar_kind kind) {
  return page->bits[specpar_kind_writes(kind)];
}

/* Reading back what the chunk itself wrote to its own copy depends on no other chunk. */
static const uint64_t *excluded_for(const struct specpar_page *page, enum specpar_kind kind) {
  static const uint64_t NONE[SPECPAR_PAGE_WORDS + 1];
  return kind == SPECPAR_BUFFER_READ || kind == SPECPAR_PRIVATE_READ ? page->bits[WRITES] : NONE;
}

static size_t room_in_page(uintptr_t address) {
  return SPECPAR_PAGE_SIZE - address % SPECPAR_PAGE_SIZE;
}

/* Records bytes within one page, and returns where the chunk finds them. */
static void *touch(struct worker *worker, enum specpar_kind kind, uintptr_t address, size_t size) {
  struct specpar_page *page = page_for(worker, kind, address);
  size_t offset = address - page->address;
  specpar_bits_set(bits_for(page, kind), excluded_for(page, kind), offset, offset + size);
  return specpar_kind_is_buffered(kind) ? page->copy + offset : (void *)address;
}

static void touch_all(struct worker *worker, enum specpar_kind kind, uintptr_t address,
                      uint64_t size) {
  for (size_t part = 0; size; address += part, size -= part) {
    part = MIN(size, room_in_page(address));
    touch(worker, kind, address, part);
  }
}

void *__specpar_miss(struct specpar_worker *hooks, enum specpar_kind kind, char *address,
                     uint64_t size, bool may_cross) {
  if (size <= room_in_page((uintptr_t)address))
    return touch(worker_of(hooks), kind, (uintptr_t)address, size);
  if (!specpar_kind_is_buffered(kind)) {
    touch_all(worker_of(hooks), kind, (uintptr_t)address, size);
    return address;
  }
  if (!may_cross) /* It is misaligned, and no flush follows it. */
    __specpar_abandon(SPECPAR_FAULTED);
  if (kind == SPECPAR_BUFFER_READ)
    __specpar_move(hooks, (char *)hooks->bounce, false, address, true, size);
  return hooks->bounce;
}

void __specpar_flush(struct specpar_worker *hooks, char *address, uint64_t size) {
  __specpar_move(hooks, address, true, (const char *)hooks->bounce, false, size);
}

/* Records `count` elements that lie in one page and are each no wider than a hook's access. */
static void touch_elements(struct worker *worker, enum specpar_kind kind, uintptr_t address,
                           size_t size, size_t stride, size_t count) {
  struct specpar_page *page = page_for(worker, kind, address);
  uint64_t *bits = bits_for(page, kind);
  const uint64_t *excluded = excluded_for(page, kind);
  const uint64_t mask = ((uint64_t)1 << size) - 1;
  size_t at = address % SPECPAR_PAGE_SIZE;
  /* A field of small structures has the same bits in every word. */
  if (count > 2 && stride <= 64 && powerof2(stride) && at % stride + size <= stride) {
    uint64_t pattern = mask << at % stride;
    for (size_t width = stride; width < 64; width *= 2)
      pattern |= pattern << width;
    specpar_bits_set_pattern(bits, excluded, pattern, at, at + (count - 1) * stride + size);
    return;
  }
  for (; count; count--, at += stride) {
    bits[at / 64] |= mask << at % 64 & ~excluded[at / 64];
    if (at % 64 + size > 64)
      bits[at / 64 + 1] |= mask >> (64 - at % 64) & ~excluded[at / 64 + 1];
  }
}

struct axis {
  uint64_t stride, last;
};

static void touch_axis(struct worker *worker, enum specpar_kind kind, uintptr_t address,
                       uint64_t size, struct axis axis) {
  for (uint64_t left = axis.last + 1, count = 0; left;
       left -= count, address += count * axis.stride) {
    size_t room = room_in_page(address);
    bool small = size <= SPECPAR_MAX_INLINE_SIZE && size <= room && axis.stride < room;
    count = small && axis.last ? MIN(left, (room - size) / axis.stride + 1) : 1;
    if (small)
      touch_elements(worker, kind, address, size, axis.stride, count);
    else
      touch_all(worker, kind, address, size);
  }
}

/* Makes an axis ascend, and folds it into the size if it leaves no gaps. */
static struct axis normalise(uintptr_t *address, uint64_t *size, int64_t stride, uint64_t last) {
  struct axis axis = {stride < 0 ? -(uint64_t)stride : (uint64_t)stride, last};
  uint64_t reach = 0;
  if (__builtin_mul_overflow(axis.stride, last, &reach) || reach >> 56)
    __specpar_abandon(SPECPAR_FULL);
  if (stride < 0)
    *address -= reach;
  if (axis.stride > *size)
    return axis;
  *size += reach;
  return (struct axis){0, 0};
}

void __specpar_range(struct specpar_worker *hooks, enum specpar_kind kind, const char *address,
                     uint64_t size, int64_t stride, uint64_t last, int64_t outer_stride,
                     uint64_t outer_last) {
  uintptr_t start = (uintptr_t)address;
  struct axis inner = normalise(&start, &size, stride, last);
  struct axis outer = normalise(&start, &size, outer_stride, outer_last);
  if (!inner.last || (outer.last && outer.stride < inner.stride)) {
    struct axis swapped = inner;
    inner = outer;
    outer = swapped;
  }
  for (uint64_t o = 0; size && o <= outer.last; o++)
    touch_axis(worker_of(hooks), kind, start + o * outer.stride, size, inner);
}

static struct specpar_span *private_spans(struct worker *worker) {
  struct chunk *chunk = worker->chunk;
  if (!chunk->private_spans) {
    size_t count = worker->window->run->site->private_count;
    chunk->private_spans =
        or_abandon(specpar_pool_allocate(&worker->pool, count * sizeof *chunk->private_spans));
    while (count--)
      chunk->private_spans[count] = NO_SPAN;
  }
  return chunk->private_spans;
}

void __specpar_private_range(struct specpar_worker *hooks, enum specpar_kind kind,
                             const char *address, uint64_t size, int64_t stride, uint64_t last,
                             int64_t outer_stride, uint64_t outer_last, uint32_t owner) {
  const bool shadowed = specpar_kind_is_buffered(kind);
  hooks->polls_left -= POLLS_PER_CALL;
  if (owner && size && !shadowed) {
    const int64_t inner = (int64_t)(stride * last), outer = (int64_t)(outer_stride * outer_last);
    struct specpar_span *span = &private_spans(worker_of(hooks))[owner - 1];
    span->low = MIN(span->low, (uintptr_t)address + MIN(inner, 0) + MIN(outer, 0));
    span->high = MAX(span->high, (uintptr_t)address + MAX(inner, 0) + MAX(outer, 0) + size);
    kind = specpar_kind_writes(kind) ? SPECPAR_PRIVATE_WRITE : SPECPAR_PRIVATE_READ;
  }
  if (!last && !outer_last &&
      size <= MIN(SPECPAR_MAX_INLINE_SIZE, room_in_page((uintptr_t)address)))
    touch_elements(worker_of(hooks), kind, (uintptr_t)address, size, 0, size != 0);
  else
    __specpar_range(hooks, kind, address, size, stride, last, outer_stride, outer_last);
  if (kind == SPECPAR_BUFFER_WRITE)
    specpar_shadow_wrote(worker_of(hooks), owner - 1, size * (last + 1) * (outer_last + 1));
}

void __specpar_move(struct specpar_worker *hooks, char *to, bool to_buffer, const char *from,
                    bool from_buffer, uint64_t size) {
  const bool backwards = (uintptr_t)to - (uintptr_t)from < size;
  for (size_t done = 0, part = 0; done < size; done += part) {
    size_t left = size - done;
    uintptr_t target = (uintptr_t)to + (backwards ? left - 1 : done);
    uintptr_t source = (uintptr_t)from + (backwards ? left - 1 : done);
    part = backwards ? MIN(target % SPECPAR_PAGE_SIZE, source % SPECPAR_PAGE_SIZE) + 1
                     : MIN(room_in_page(target), room_in_page(source));
    part = MIN(part, left);
    if (backwards) {
      target -= part - 1;
      source -= part - 1;
    }
    const void *bytes =
        from_buffer ? touch(worker_of(hooks), SPECPAR_BUFFER_READ, source, part) : (void *)source;
    memmove(to_buffer ? touch(worker_of(hooks), SPECPAR_BUFFER_WRITE, target, part)
                      : (void *)target,
            bytes, part);
  }
}

void __specpar_fill(struct specpar_worker *hooks, char *to, unsigned char value, uint64_t size) {
  for (size_t part = 0; size; to += part, size -= part) {
    part = MIN(size, room_in_page((uintptr_t)to));
    memset(touch(worker_of(hooks), SPECPAR_BUFFER_WRITE, (uintptr_t)to, part), value, part);
  }
}

void __specpar_watch(struct specpar_worker *hooks, uintptr_t low, uintptr_t high, bool deferred) {
  struct worker *worker = worker_of(hooks);
  struct watch *watch = or_abandon(specpar_pool_allocate(&worker->pool, sizeof *watch));
  *watch = (struct watch){{low, high}, deferred, worker->chunk->watches};
  worker->chunk->watches = watch;
}
