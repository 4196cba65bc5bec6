/* A chunk's copy of an array spans the footprints of its iterations. */
#include "memory/shadow.h"

#include "memory/check.h"

#include <string.h>

static struct specpar_span span_of(const struct window *window, const struct chunk *chunk,
                                   size_t array) {
  const struct specpar_site *site = window->run->site;
  struct specpar_span span = NO_SPAN;
  for (const struct specpar_bound *bound = site->bounds; bound < site->bounds + site->bound_count;
       bound++) {
    if (bound->array != array)
      continue;
    struct specpar_form form = window->forms[bound->node];
    if (!form.known)
      return (struct specpar_span){1, UINTPTR_MAX}; /* too large to copy */
    const int64_t trips = (int64_t)(chunk->last - chunk->first);
    form.base += form.step * (int64_t)chunk->first;
    span.low = MIN(span.low, (uintptr_t)specpar_lowest(&form, trips));
    span.high = MAX(span.high, (uintptr_t)specpar_highest(&form, trips) + bound->size);
  }
  return span;
}

size_t specpar_shadow_size(const struct window *window) {
  const size_t limit = specpar_memory_budget() / window->count;
  size_t largest = 0;
  for (const struct chunk *chunk = window->chunks; chunk < window->chunks + window->count;
       chunk++) {
    struct specpar_span spans[SPECPAR_MAX_PRIVATE];
    size_t size = 0;
    for (size_t a = 0; a < window->run->site->shadow_count; a++) {
      spans[a] = span_of(window, chunk, a);
      for (size_t other = 0; other < a; other++)
        if (spans_overlap(spans[a], spans[other]))
          return SIZE_MAX;
      if (spans[a].high - spans[a].low > limit)
        return SIZE_MAX;
      size += spans[a].high - spans[a].low + CACHE_LINE;
    }
    largest = MAX(largest, size);
  }
  return largest;
}

/* A footprint may reach a little past its array, onto a page that is not there. That ends the
 * chunk. */
void specpar_shadow_open(struct worker *worker) {
  char *copy = worker->private_memory;
  for (size_t a = 0; a < worker->window->run->site->shadow_count; a++) {
    const struct specpar_span span = span_of(worker->window, worker->chunk, a);
    copy += (span.low - (uintptr_t)copy) % CACHE_LINE;
    memcpy(copy, (const void *)span.low, span.high - span.low);
    worker->hooks.shifts[a] = (uintptr_t)copy - span.low;
    worker->hooks.shadows[a] = (struct specpar_shadow){span, .complete = false};
    copy += span.high - span.low;
  }
}

/* Visits the part of the span in each page of the buffer; false if the chunk has not touched one.
 */
static bool each_part(struct worker *worker, size_t array,
                      bool (*visit)(struct specpar_page *, size_t from, size_t to,
                                    uintptr_t shift)) {
  const struct specpar_span span = worker->hooks.shadows[array].span;
  bool all = true;
  for (uintptr_t at = span.low; at < span.high; at = page_start(at) + SPECPAR_PAGE_SIZE) {
    struct specpar_page *page = specpar_page_find(&worker->chunk->traces[ASIDE].table, at);
    all &=
        page && visit(page, at - page->address, MIN(span.high - page->address, SPECPAR_PAGE_SIZE),
                      worker->hooks.shifts[array]);
  }
  return all;
}

static bool is_written(struct specpar_page *page, size_t from, size_t to, uintptr_t shift) {
  (void)shift;
  return specpar_bits_all(page->bits[WRITES], from, to);
}

/* Once the chunk has written all of a work array, no later access to it can matter. */
void specpar_shadow_wrote(struct worker *worker, size_t array, uint64_t bytes) {
  struct specpar_shadow *shadow = &worker->hooks.shadows[array];
  shadow->bytes_written += bytes;
  if (shadow->bytes_written < shadow->span.high - shadow->span.low)
    return;
  shadow->bytes_written = 0;
  shadow->complete = each_part(worker, array, is_written);
}

static bool fill_in(struct specpar_page *page, size_t from, size_t to, uintptr_t shift) {
  memcpy(page->copy + from, (const void *)(page->address + from + shift), to - from);
  return true;
}

void specpar_shadow_close(struct worker *worker) {
  for (size_t a = 0; a < worker->window->run->site->shadow_count; a++)
    each_part(worker, a, fill_in);
}
