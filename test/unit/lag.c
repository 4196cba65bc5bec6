/* The lag of a wavefront, against examples and against enumeration of all pairs of accesses. */
#include "specpar/footprint.h"
#include "support.h"
#include "unit.h"

enum { LOOP = 1, REFUSED = SPECPAR_MAX_LAG + 1, ROUNDS = 20000 };

/* At base + step * row + stride * column + deep_stride * j, for j from 0 to deep_last. */
struct access {
  enum specpar_place place;
  int64_t base, step, stride, size, deep_stride, deep_last;
};

static struct specpar_form form_of(struct access a, int64_t last) {
  struct specpar_form form = {.known = true, .base = a.base, .step = a.step};
  if (a.place == SPECPAR_INSIDE && a.stride)
    form.terms[form.term_count++] = (struct specpar_term){a.stride, last, 2 * LOOP};
  if (a.deep_last)
    form.terms[form.term_count++] = (struct specpar_term){a.deep_stride, a.deep_last, 0};
  return form;
}

static int64_t ask(struct access a, struct access b, int64_t trips, int64_t last) {
  const struct specpar_form first = form_of(a, last), second = form_of(b, last);
  return specpar_lag((struct specpar_footprint){&first, a.size}, a.place,
                     (struct specpar_footprint){&second, b.size}, b.place,
                     (struct specpar_wavefront){trips, last, LOOP});
}

static bool touch(struct access a, int64_t a_at, struct access b, int64_t b_at) {
  for (int64_t j = 0; j <= a.deep_last; j++)
    for (int64_t k = 0; k <= b.deep_last; k++) {
      const int64_t gap = a_at + j * a.deep_stride - b_at - k * b.deep_stride;
      if (gap < b.size && -gap < a.size)
        return true;
    }
  return false;
}

static int64_t columns(struct access a, int64_t last) {
  return a.place == SPECPAR_INSIDE ? last + 1 : 1;
}

/* The lag that `late` needs if what it does outside the inner loop counts as its column 0. */
static int64_t needed(struct access late, struct access early, int64_t trips, int64_t last) {
  int64_t lag = 0;
  for (int64_t row = 1; row < trips && early.place != SPECPAR_BEFORE; row++)
    for (int64_t above = 0; above < row; above++)
      for (int64_t j = 0; j < columns(late, last); j++)
        for (int64_t k = 0; k < columns(early, last); k++) {
          const int64_t ahead = early.place == SPECPAR_AFTER ? REFUSED : k - j;
          if (ahead > lag && touch(late, late.base + row * late.step + j * late.stride, early,
                                   early.base + above * early.step + k * early.stride))
            lag = ahead;
        }
  return lag;
}

static int64_t enumerate(struct access a, struct access b, int64_t trips, int64_t last) {
  const int64_t one = needed(a, b, trips, last), other = needed(b, a, trips, last);
  const int64_t lag = one > other ? one : other;
  return lag < REFUSED ? lag : REFUSED;
}

/* a[i + down][j + right], in rows of 1000 doubles. */
static struct access cell(int64_t down, int64_t right) {
  return (struct access){SPECPAR_INSIDE, 8 * (1000 * down + right), 8000, 8, 8, 0, 0};
}

TEST(lag, is_the_distance_to_the_right_in_an_earlier_row) {
  for (int64_t right = -12; right <= 12; right++) {
    const int64_t lag = right < 0 ? 0 : right < REFUSED ? right : REFUSED;
    CHECK_EQ(ask(cell(0, 0), cell(-1, right), 100, 900), lag);
    CHECK_EQ(ask(cell(0, 0), cell(3, -right), 100, 900), lag);
    CHECK_EQ(ask(cell(0, 0), cell(0, right), 100, 900), 0);
  }
}

TEST(lag, refuses_a_row_that_starts_from_the_end_of_the_last) {
  CHECK_EQ(ask(cell(0, 0), cell(0, -1), 100, 999), REFUSED);
}

TEST(lag, refuses_an_unknown_address) {
  const struct specpar_form known = form_of(cell(0, 0), 9), unknown = {.known = false};
  CHECK_EQ(specpar_lag((struct specpar_footprint){&known, 8}, SPECPAR_INSIDE,
                       (struct specpar_footprint){&unknown, 8}, SPECPAR_BEFORE,
                       (struct specpar_wavefront){10, 9, LOOP}),
           REFUSED);
}

static struct access random_access(uint64_t *seed) {
  static const enum specpar_place PLACES[] = {SPECPAR_BEFORE, SPECPAR_INSIDE, SPECPAR_INSIDE,
                                              SPECPAR_INSIDE, SPECPAR_AFTER};
  struct access a = {.place = PLACES[random_between(seed, 0, 4)]};
  a.base = random_between(seed, -100, 100);
  a.step = random_between(seed, -90, 90);
  a.stride = random_between(seed, -9, 9);
  a.size = random_between(seed, 1, 6);
  a.deep_stride = random_between(seed, -30, 30);
  a.deep_last = random_between(seed, 0, 1);
  return a;
}

TEST(lag, is_never_too_small_on_random_accesses) {
  uint64_t seed = 5;
  int pipelined = 0;
  for (int round = 0; round < ROUNDS; round++) {
    const struct access a = random_access(&seed), b = random_access(&seed);
    const int64_t trips = random_between(&seed, 2, 5), last = random_between(&seed, 1, 13);
    const int64_t truth = enumerate(a, b, trips, last), answer = ask(a, b, trips, last);
    if (!CHECK(answer >= truth))
      return;
    pipelined += truth > 0 && answer < REFUSED;
  }
  CHECK(pipelined > ROUNDS / 20);
}
