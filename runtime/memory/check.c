/* The pairwise check and the reduction tree (Powell, "Lightweight Speculative Support for
 * Aggressive Auto-Parallelisation Tools", chapter 6). Both give the same answer. */
#include "memory/check.h"

#include <stdlib.h>

/* The pairwise check makes count^2 / 2 comparisons; the tree makes count, but copies as it goes. */
enum { MOST_CHUNKS_PAIRWISE = 8 };

/* The traces of a run of chunks. */
struct group {
  const struct trace *traces;
  struct trace merged[TRACE_COUNT];
};

struct check {
  struct window *window;
  size_t count;
  _Atomic size_t sound;
  struct group *groups; /* by first chunk */
  size_t width;         /* chunks in each group */
  atomic_bool exhausted;
};

static bool clashes(const struct hazard *hazard, const struct trace *earlier,
                    const struct trace *later) {
  return specpar_traces_clash(&earlier[hazard->earlier], &later[hazard->later], hazard->clash);
}

/* Deferred work happens after all of the window's other accesses, so it must meet none. */
static bool meets_deferred(const struct chunk *chunk, struct specpar_span span) {
  for (const struct watch *watch = chunk->watches; watch; watch = watch->next)
    if (!watch->deferred && spans_overlap(watch->span, span))
      return true;
  for (int t = 0; t < TRACE_COUNT; t++)
    if (specpar_trace_touches(&chunk->traces[t], READS, span) ||
        specpar_trace_touches(&chunk->traces[t], WRITES, span))
      return true;
  return false;
}

/* A write in place may have been seen at any time; a buffered one counts only if it came first. */
static bool writes_watched(const struct chunk *writer, const struct chunk *watcher) {
  for (const struct watch *watch = watcher->watches; watch; watch = watch->next)
    if (watch->deferred
            ? meets_deferred(writer, watch->span)
            : specpar_trace_touches(&writer->traces[PLACED], WRITES, watch->span) ||
                  specpar_trace_touches(&writer->traces[PRIVATE], WRITES, watch->span) ||
                  (writer <= watcher &&
                   specpar_trace_touches(&writer->traces[ASIDE], WRITES, watch->span)))
      return true;
  return false;
}

static bool clashes_with_itself(const struct window *window, const struct chunk *chunk) {
  for (const struct hazard *hazard = window->hazards; hazard->clash; hazard++)
    if (hazard->within_chunk && clashes(hazard, chunk->traces, chunk->traces))
      return true;
  return false;
}

static void check_alone(struct check *check, const struct chunk *chunk) {
  const struct window *window = check->window;
  bool spoilt = clashes_with_itself(window, chunk);
  for (size_t c = 0; chunk->watches && c < check->count; c++)
    spoilt = spoilt || writes_watched(&window->chunks[c], chunk);
  if (spoilt)
    lower_to(&check->sound, chunk - window->chunks);
}

static void check_against_earlier(struct worker *worker, struct chunk *chunk, void *argument) {
  (void)worker;
  struct check *check = argument;
  const struct window *window = check->window;
  size_t later = chunk - window->chunks;
  check_alone(check, chunk);
  for (size_t earlier = 0; earlier < later; earlier++) {
    for (const struct hazard *hazard = window->hazards; hazard->clash; hazard++) {
      size_t spoilt = hazard->spoils_earlier ? earlier : later;
      if (spoilt < check->sound && clashes(hazard, window->chunks[earlier].traces, chunk->traces))
        lower_to(&check->sound, spoilt);
    }
  }
}

size_t specpar_check_pairwise(struct window *window, size_t count) {
  struct check check = {window, count, .sound = count};
  specpar_window_each(window, count, check_against_earlier, &check);
  return check.sound;
}

/* Two neighbouring groups clash: finds the first chunk that this spoils. */
static void find_spoilt(struct check *check, const struct hazard *hazard, size_t left,
                        size_t right) {
  size_t first = hazard->spoils_earlier ? left : right;
  for (size_t c = first; c < first + check->width && c < check->sound; c++) {
    const struct trace *own = check->window->chunks[c].traces;
    if (hazard->spoils_earlier ? clashes(hazard, own, check->groups[right].traces)
                               : clashes(hazard, check->groups[left].traces, own))
      lower_to(&check->sound, c);
  }
}

static bool absorb(struct group *group, const struct trace *traces, struct pool *pool) {
  for (int t = 0; t < TRACE_COUNT; t++)
    if (!specpar_trace_merge(&group->merged[t], &traces[t], pool))
      return false;
  return true;
}

/* The chunk's index numbers a pair of groups at the present level. */
static void join_groups(struct worker *worker, struct chunk *chunk, void *argument) {
  struct check *check = argument;
  size_t left = 2 * check->width * (chunk - check->window->chunks), right = left + check->width;
  for (size_t c = left; check->width == 1 && c <= right && c < check->count; c++)
    check_alone(check, &check->window->chunks[c]);
  if (right >= check->count)
    return;
  struct group *group = &check->groups[left];
  for (const struct hazard *hazard = check->window->hazards; hazard->clash; hazard++)
    if (clashes(hazard, group->traces, check->groups[right].traces))
      find_spoilt(check, hazard, left, right);
  if (2 * check->width >= check->count)
    return;
  /* A chunk's own traces must stay as they are, for undo. */
  if ((group->traces != group->merged && !absorb(group, group->traces, &worker->pool)) ||
      !absorb(group, check->groups[right].traces, &worker->pool))
    check->exhausted = true;
  group->traces = group->merged;
}

size_t specpar_check_tree(struct window *window, size_t count) {
  struct check check = {window, count, .sound = count,
                        .groups = calloc(count, sizeof *check.groups)};
  check.exhausted = !check.groups || count < 2;
  for (size_t c = 0; check.groups && c < count; c++)
    check.groups[c].traces = window->chunks[c].traces;
  for (check.width = 1; check.width < count && !check.exhausted; check.width *= 2)
    specpar_window_each(window, howmany(count, 2 * check.width), join_groups, &check);
  free(check.groups);
  return check.exhausted ? specpar_check_pairwise(window, count) : check.sound;
}

size_t specpar_check(struct window *window, size_t count) {
  return count <= MOST_CHUNKS_PAIRWISE ? specpar_check_pairwise(window, count)
                                       : specpar_check_tree(window, count);
}

bool specpar_check_running(const struct window *window, const struct chunk *chunk) {
  if (clashes_with_itself(window, chunk))
    return true;
  for (const struct chunk *other = window->chunks; other < window->chunks + window->count;
       other++) {
    /* Acquire: pairs with the end of specpar_chunk_run(). */
    if (!atomic_load_explicit(&other->finished, memory_order_acquire))
      continue;
    for (const struct hazard *hazard = window->hazards; hazard->clash; hazard++)
      if (other < chunk ? clashes(hazard, other->traces, chunk->traces)
                        : hazard->spoils_earlier && clashes(hazard, chunk->traces, other->traces))
        return true;
  }
  return false;
}
