/* Works out a private plan from traces, and follows it. */
#include "memory/private.h"

#include <stdlib.h>
#include <string.h>

/* Two pointers may lead to one work array, which must then have one copy. */
static void find_spans(struct private_plan *plan, const struct window *window) {
  struct private_array *arrays = plan->arrays;
  for (size_t a = 0; a < plan->array_count; a++) {
    struct specpar_span span = NO_SPAN;
    for (size_t c = 0; c < plan->chunk_count; c++)
      if (window->chunks[c].private_spans)
        span = span_hull(span, window->chunks[c].private_spans[a]);
    arrays[a].span = span.low < span.high ? span : (struct specpar_span){0, 0};
  }
  for (bool grew = true; grew;) {
    grew = false;
    for (size_t a = 0; a < plan->array_count; a++)
      for (size_t b = 0; b < a; b++)
        if (spans_overlap(arrays[a].span, arrays[b].span) &&
            memcmp(&arrays[a].span, &arrays[b].span, sizeof arrays->span) != 0) {
          arrays[a].span = arrays[b].span = span_hull(arrays[a].span, arrays[b].span);
          grew = true;
        }
  }
}

static bool place_arrays(struct private_plan *plan, const struct window *window) {
  find_spans(plan, window);
  for (struct private_array *array = plan->arrays; array < plan->arrays + plan->array_count;
       array++) {
    const struct private_array *same = plan->arrays;
    while (same < array && !spans_overlap(same->span, array->span))
      same++;
    array->offset = same->offset;
    if (same < array || !array->span.high)
      continue;
    for (size_t c = 0; c < plan->chunk_count; c++)
      array->copied_in |=
          specpar_trace_touches(&window->chunks[c].traces[PRIVATE], READS, array->span);
    /* The copy keeps the original's alignment, and its place in the cache. */
    array->offset = plan->size + (array->span.low - plan->size) % SPECPAR_PAGE_SIZE;
    plan->size = array->offset + (array->span.high - array->span.low);
  }
  return plan->size <= 2 * specpar_memory_budget() / specpar_team_size();
}

/* Leaves each chunk's trace with only the writes that no later chunk repeats. */
static void keep_last_writes(const struct window *window, size_t count) {
  for (size_t c = 0; c < count; c++)
    EACH_PAGE(page, &window->chunks[c].traces[PRIVATE])
      for (size_t later = c + 1; later < count; later++)
        specpar_bits_remove(page->bits[WRITES], &window->chunks[later].traces[PRIVATE],
                            page->address);
}

static bool is_written(const struct specpar_page *page, size_t at) {
  return page->bits[WRITES][at / 64] >> at % 64 & 1;
}

/* Appends the page's runs of written bytes, or only counts them if the plan has no room yet. */
static size_t list_runs(struct private_plan *plan, const struct specpar_page *page, size_t count) {
  for (size_t a = 0; a < plan->array_count; a++) {
    const struct specpar_span span = plan->arrays[a].span;
    if (!spans_overlap(span,
                       (struct specpar_span){page->address, page->address + SPECPAR_PAGE_SIZE}))
      continue;
    const size_t end = MIN(span.high - page->address, SPECPAR_PAGE_SIZE);
    for (size_t at = MAX(span.low, page->address) - page->address, from = 0; at < end;) {
      const bool written = is_written(page, at);
      for (from = at; at < end && is_written(page, at) == written;)
        at += at % 64 == 0 && page->bits[WRITES][at / 64] == -(uint64_t)written ? 64 : 1;
      if (written && plan->runs)
        plan->runs[count] = (struct private_run){page->address + from, MIN(at, end) - from, a};
      count += written;
    }
  }
  return count;
}

static size_t list_all_runs(struct private_plan *plan, const struct window *window) {
  size_t count = 0;
  for (size_t c = 0; c < plan->chunk_count; c++) {
    EACH_PAGE(page, &window->chunks[c].traces[PRIVATE])
      count = list_runs(plan, page, count);
    if (plan->runs)
      plan->first_run[c + 1] = count;
  }
  return count;
}

struct private_plan *specpar_private_plan(struct window *window, size_t count) {
  struct private_plan outline = {.array_count = window->run->site->private_count,
                                 .chunk_count = count};
  if (!place_arrays(&outline, window))
    return NULL;
  keep_last_writes(window, count);
  const size_t head = sizeof outline + (count + 1) * sizeof(size_t);
  struct private_plan *plan =
      calloc(1, head + list_all_runs(&outline, window) * sizeof *plan->runs);
  if (plan) {
    *plan = outline;
    plan->runs = (struct private_run *)((char *)plan + head);
    list_all_runs(plan, window);
  }
  return plan;
}

/* Other chunks may be copying out meanwhile, but only bytes that this one writes before reading. */
void specpar_private_copy_in(struct worker *worker) {
  const struct private_plan *plan = worker->window->private_plan;
  for (size_t a = 0; a < plan->array_count; a++) {
    const struct private_array *array = &plan->arrays[a];
    char *copy = worker->private_memory + array->offset;
    worker->hooks.shifts[a] = (uintptr_t)copy - array->span.low;
    if (array->copied_in)
      memcpy(copy, (const void *)array->span.low, array->span.high - array->span.low);
  }
}

void specpar_private_copy_out(const struct worker *worker) {
  const struct window *window = worker->window;
  const struct private_plan *plan = window->private_plan;
  size_t index = worker->chunk - window->chunks;
  if (plan->chunk_count == 1 && index + 1 < window->kept)
    return;
  index = MIN(index, plan->chunk_count - 1);
  for (const struct private_run *run = plan->runs + plan->first_run[index];
       run < plan->runs + plan->first_run[index + 1]; run++)
    memcpy((void *)run->address, (const void *)(run->address + worker->hooks.shifts[run->array]),
           run->size);
}
