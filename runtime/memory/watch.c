/* Compares watched spans with the hull of each object's pieces, and then with the pieces. */
#include "memory/watch.h"

static bool is_deferred(const struct specpar_site *site, size_t watch) {
  return site->deferred_watches >> watch & 1;
}

static void clear_hulls(struct journal *journal) {
  for (size_t o = 0; o < SPECPAR_JOURNAL_OBJECTS; o++)
    journal->hulls[READS][o] = journal->hulls[WRITES][o] = NO_SPAN;
}

void specpar_watch_clear(struct journal *journal) {
  clear_hulls(journal);
  for (size_t w = 0; w < SPECPAR_MAX_WATCHED; w++)
    journal->watched[w] = NO_SPAN;
}

static bool is_piece(const struct specpar_entry *entry) {
  return entry->flags & (SPECPAR_ENTRY_READ | SPECPAR_ENTRY_WRITTEN);
}

static bool meets(const struct specpar_site *site, const struct journal *watcher, uint64_t watches,
                  struct specpar_span span, bool writes) {
  for (watches &= writes ? UINT64_MAX : site->deferred_watches; watches; watches &= watches - 1)
    if (spans_overlap(span, watcher->watched[__builtin_ctzll(watches)]))
      return true;
  return false;
}

static bool hulls_meet(const struct specpar_site *site, const struct journal *journal,
                       const struct journal *watcher, uint64_t watches) {
  for (int plane = READS; plane <= WRITES; plane++)
    for (size_t o = 0; o < SPECPAR_JOURNAL_OBJECTS; o++)
      if (journal->hulls[plane][o].high &&
          meets(site, watcher, watches, journal->hulls[plane][o], plane))
        return true;
  return false;
}

static uint64_t all_watches(const struct specpar_site *site) {
  return UINT64_MAX >> (SPECPAR_MAX_WATCHED - site->watch_count);
}

void specpar_watch_screen(const struct specpar_site *site, struct chunk *chunk) {
  struct journal *journal = chunk->journal;
  clear_hulls(journal);
  EACH_ENTRY(entry, journal->entries, journal->settled) {
    struct specpar_span *hull =
        &journal->hulls[!!(entry->flags & SPECPAR_ENTRY_WRITTEN)][entry->object];
    if (is_piece(entry))
      *hull = span_hull(*hull, span_of_piece(entry));
  }
  if (!hulls_meet(site, journal, journal, all_watches(site)))
    return;
  char *iteration = journal->entries;
  EACH_ENTRY(entry, journal->entries, journal->settled) {
    if (entry->flags & SPECPAR_ENTRY_RECORD) {
      iteration = end_of(entry);
    } else if (is_piece(entry) && meets(site, journal, all_watches(site), span_of_piece(entry),
                                        entry->flags & SPECPAR_ENTRY_WRITTEN)) {
      journal->settled = iteration;
      chunk->status = SPECPAR_LEFT;
      return;
    }
  }
}

/* Every piece has been screened against the spans of hoisted loads, which are the same for all. */
static uint64_t moving_watches(const struct specpar_site *site) {
  return all_watches(site) & ~site->steady_watches;
}

bool specpar_watch_meets(const struct specpar_site *site, const struct journal *journal,
                         const struct journal *watcher) {
  return hulls_meet(site, journal, watcher, moving_watches(site));
}

bool specpar_watch_admit(const struct specpar_site *site, const struct journal *journal,
                         struct journal *earlier) {
  bool admitted =
      !specpar_watch_meets(site, earlier, journal) &&
      !hulls_meet(site, journal, earlier, moving_watches(site) & site->deferred_watches);
  for (size_t w = 0; w < site->watch_count; w++)
    earlier->watched[w] = span_hull(earlier->watched[w], journal->watched[w]);
  for (size_t w = 0; w < site->watch_count; w++)
    admitted = admitted && (is_deferred(site, w) ||
                            !meets(site, earlier, all_watches(site), earlier->watched[w], false));
  for (int plane = READS; plane <= WRITES; plane++)
    for (size_t o = 0; o < SPECPAR_JOURNAL_OBJECTS; o++)
      earlier->hulls[plane][o] = span_hull(earlier->hulls[plane][o], journal->hulls[plane][o]);
  return admitted;
}
