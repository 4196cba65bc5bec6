/* The pairwise check and the tree agree with each other, and with a comparison of plain lists. */
#include "memory/check.h"
#include "support.h"
#include "traces.h"
#include "unit.h"

enum { MOST_CHUNKS = 37, ACCESSES = 6, ROUNDS = 300 };

struct access {
  uintptr_t address;
  enum trace_id trace;
  enum plane plane;
};

static struct chunk chunks[MOST_CHUNKS];
static struct access accesses[MOST_CHUNKS][ACCESSES];
static struct watch watches[MOST_CHUNKS];

/* Every kind of hazard that a scheme can name. */
static const struct hazard HAZARDS[] = {
    {PLACED, PLACED, CLASH_READ_WRITE | CLASH_WRITE_WRITE, .spoils_earlier = true},
    {PLACED, PLACED, .clash = CLASH_WRITE_READ},
    {ASIDE, ASIDE, .clash = CLASH_WRITE_READ},
    {ASIDE, PLACED, CLASH_WRITE_READ, .within_chunk = true},
    {.clash = 0},
};

/* The first chunk that access `a` of chunk `i` and access `b` of chunk `j` spoil, for i <= j. */
static size_t spoilt_by(size_t i, struct access a, size_t j, struct access b) {
  size_t first = SIZE_MAX;
  for (const struct hazard *h = HAZARDS; h->clash && a.address == b.address; h++)
    if (h->earlier == a.trace && h->later == b.trace && h->clash >> (2 * a.plane + b.plane) & 1 &&
        (i < j || h->within_chunk))
      first = MIN(first, h->spoils_earlier ? i : j);
  return first;
}

static bool spoils_watch(size_t writer, struct access a, size_t watcher) {
  const struct watch *watch = chunks[watcher].watches;
  return watch && a.plane == WRITES && (a.trace == PLACED || writer <= watcher) &&
         a.address >= watch->span.low && a.address < watch->span.high;
}

static size_t sound_by_lists(size_t count) {
  size_t sound = count;
  for (size_t i = 0; i < count; i++) {
    for (size_t j = 0; j < count; j++) {
      for (int a = 0; a < ACCESSES; a++) {
        if (spoils_watch(i, accesses[i][a], j))
          sound = MIN(sound, j);
        for (int b = 0; i <= j && b < ACCESSES; b++)
          sound = MIN(sound, spoilt_by(i, accesses[i][a], j, accesses[j][b]));
      }
    }
  }
  return sound;
}

/* About two pairs of accesses in a window share a byte. */
static void fill_chunks(size_t count, uint64_t *seed, struct pool *pool) {
  const uintptr_t base = 0x7f0000000f00;
  const int64_t space = (int64_t)(count * ACCESSES * count * ACCESSES / 4);
  for (size_t c = 0; c < count; c++) {
    chunks[c] = (struct chunk){0};
    for (struct access *a = accesses[c]; a < accesses[c] + ACCESSES; a++) {
      a->address = base + random_between(seed, 0, space);
      a->trace = random_word(seed) % 2 ? PLACED : ASIDE;
      a->plane = random_word(seed) % 2 ? READS : WRITES;
      record_bytes(&chunks[c].traces[a->trace], a->plane, a->address, 1, pool);
    }
    const uintptr_t low = base + random_between(seed, 0, space);
    watches[c] = (struct watch){.span = {low, low + 4}};
    chunks[c].watches = random_word(seed) % 4 ? NULL : &watches[c];
  }
}

/* lit sets OMP_NUM_THREADS, so that there is a team even with one processor. */
TEST(check, pairwise_and_tree_find_the_same_sound_prefix) {
  struct pool pool = {0};
  uint64_t seed = 8;
  int whole = 0, cut = 0;
  if (!CHECK(specpar_team_take(true)))
    return;
  for (int round = 0; round < ROUNDS && specpar_team_start(); round++) {
    const size_t count = random_between(&seed, 1, MOST_CHUNKS);
    struct window window = {
        .threads = specpar_team_size(), .chunks = chunks, .count = count, .hazards = HAZARDS};
    fill_chunks(count, &seed, &pool);
    const size_t sound = sound_by_lists(count);
    /* The tree goes first, since it must leave the chunks' own traces as they were. */
    CHECK_EQ(specpar_check_tree(&window, count), sound);
    CHECK_EQ(specpar_check_pairwise(&window, count), sound);
    whole += sound == count;
    cut += sound > 0 && sound < count;
    specpar_pool_surrender(&pool);
    for (unsigned w = 0; w < specpar_team_size(); w++)
      specpar_pool_surrender(&specpar_team_worker(w)->pool);
  }
  CHECK(whole > ROUNDS / 10 && cut > ROUNDS / 10);
  specpar_team_release();
}
