/* Keeps each site's verdicts in a list, most recently used first. */
#include "schemes/verdict.h"

#include "core/signals.h"
#include "memory/snapshot.h"

#include <fenv.h>
#include <stdlib.h>
#include <string.h>

enum { MOST_VERDICTS = 64 }; /* for a site: its windows, times its colours or buffers */

/* Followed in its allocation by the offsets, the key and the snapshots. */
struct verdict {
  struct verdict *next;
  struct finding finding;
  uint64_t first, last;
  size_t count, size;
  size_t *offsets; /* of each chunk's snapshot, and of their end */
  char *key, *snapshots;
  int rounding; /* The slice may round to an index. */
};

static size_t bytes_kept; /* by all sites */

/* Visits the key's bytes: copies them to `store`, or compares them with `against`. Returns their
 * number, or SIZE_MAX on a difference. */
static size_t walk_key(const struct window *window, char *store, const char *against) {
  const struct specpar_site *site = window->run->site;
  size_t size = 0;
  for (const struct specpar_slot *slot = site->key; slot < site->key + site->key_count; slot++) {
    bool in_state = slot->offset < sizeof(struct specpar_call) + site->state_size;
    for (size_t c = 0; c < (in_state ? window->count : 1); c++, size += slot->size) {
      const char *bytes = in_state
                              ? window->chunks[c].start + slot->offset - sizeof(struct specpar_call)
                              : window->run->context + slot->offset;
      if (store)
        memcpy(store + size, bytes, slot->size);
      if (against && memcmp(against + size, bytes, slot->size) != 0)
        return SIZE_MAX;
    }
  }
  return size;
}

static void drop(struct verdict **link) {
  struct verdict *verdict = *link;
  *link = verdict->next;
  bytes_kept -= verdict->size;
  free(verdict->finding.private_plan);
  free(verdict);
}

struct copying {
  struct window *window;
  struct verdict *verdict;
  bool taking;
  atomic_bool failed;
};

struct chunk_copying {
  const struct copying *copying;
  const struct chunk *chunk;
};

static enum specpar_status take_or_compare(void *argument) {
  const struct chunk_copying *job = argument;
  const struct verdict *verdict = job->copying->verdict;
  const size_t *offset = &verdict->offsets[job->chunk - job->copying->window->chunks];
  if (job->copying->taking)
    specpar_snapshot_take(verdict->snapshots + offset[0], &job->chunk->traces[ASIDE]);
  else if (!specpar_snapshot_holds(verdict->snapshots + offset[0], offset[1] - offset[0]))
    return SPECPAR_DOOMED;
  return SPECPAR_OK;
}

static void copy_chunk(struct worker *worker, struct chunk *chunk, void *argument) {
  (void)worker;
  struct copying *copying = argument;
  struct chunk_copying job = {copying, chunk};
  if (specpar_contain(take_or_compare, &job) != SPECPAR_OK)
    copying->failed = true;
}

/* Contained, because the memory that an old verdict read may be gone. */
static bool copy_all(struct window *window, struct verdict *verdict, bool taking) {
  struct copying copying = {window, verdict, taking, false};
  if (verdict->offsets[window->count]) {
    specpar_faults_catch();
    specpar_window_each(window, window->count, copy_chunk, &copying);
  }
  return !copying.failed;
}

bool specpar_verdict_recall(struct window *window, struct finding *finding) {
  struct verdict **head = &window->run->record->verdicts;
  for (struct verdict **link = head; *link; link = &(*link)->next) {
    struct verdict *verdict = *link;
    if (verdict->count != window->count || verdict->first != window->chunks[0].first ||
        verdict->last != window->chunks[window->count - 1].last ||
        verdict->rounding != fegetround() || walk_key(window, NULL, verdict->key) == SIZE_MAX)
      continue;
    if (!copy_all(window, verdict, false)) {
      drop(link);
      return false;
    }
    *link = verdict->next;
    verdict->next = *head;
    *head = verdict;
    *finding = verdict->finding;
    return true;
  }
  return false;
}

/* Drops the site's oldest verdicts until `size` more bytes fit. */
static bool make_room(struct verdict **link, size_t size) {
  size_t budget = specpar_memory_budget(), own = 0;
  for (const struct verdict *verdict = *link; verdict; verdict = verdict->next)
    own += verdict->size;
  size_t needed = bytes_kept - own + size;
  if (needed > budget)
    return false;
  for (unsigned kept = 1; *link && kept < MOST_VERDICTS && needed + (*link)->size <= budget;
       kept++) {
    needed += (*link)->size;
    link = &(*link)->next;
  }
  while (*link)
    drop(link);
  return true;
}

bool specpar_verdict_keep(struct window *window, struct finding finding) {
  const size_t count = window->count, key_size = roundup(walk_key(window, NULL, NULL), 8);
  size_t size = sizeof(struct verdict) + (count + 1) * sizeof(size_t) + key_size;
  for (size_t c = 0; c < count; c++)
    size += specpar_snapshot_size(&window->chunks[c].traces[ASIDE]);
  struct verdict **head = &window->run->record->verdicts;
  struct verdict *verdict = make_room(head, size) ? malloc(size) : NULL;
  if (!verdict)
    return false;
  *verdict = (struct verdict){
      *head, finding, window->chunks[0].first,           window->chunks[count - 1].last,
      count, size,    .offsets = (size_t *)(verdict + 1)};
  verdict->key = (char *)(verdict->offsets + count + 1);
  verdict->snapshots = verdict->key + key_size;
  verdict->rounding = fegetround();
  verdict->offsets[0] = 0;
  for (size_t c = 0; c < count; c++)
    verdict->offsets[c + 1] =
        verdict->offsets[c] + specpar_snapshot_size(&window->chunks[c].traces[ASIDE]);
  walk_key(window, verdict->key, NULL);
  *head = verdict;
  bytes_kept += size;
  if (copy_all(window, verdict, true))
    return true;
  verdict->finding.private_plan = NULL;
  drop(head);
  return false;
}
