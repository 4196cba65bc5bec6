/* The overlap and conflict tests, against examples and against enumeration of every byte. */
#include "specpar/footprint.h"
#include "support.h"
#include "unit.h"

typedef struct specpar_form form;

struct answer {
  bool overlap, conflict;
};

static form strided(int64_t base, int64_t step) {
  return (form){.known = true, .base = base, .step = step};
}

static form nested(form outer, int64_t stride, int64_t last) {
  outer.terms[outer.term_count++] = (struct specpar_term){.stride = stride, .last = last};
  return outer;
}

static struct answer ask(form a, int64_t a_size, form b, int64_t b_size, int64_t trips) {
  const struct specpar_footprint first = {&a, a_size}, second = {&b, b_size};
  return (struct answer){specpar_may_overlap(first, second, trips),
                         specpar_may_conflict(first, second, trips)};
}

TEST(overlap, arrays_that_abut) {
  const int64_t base = 0x7ffff0000000, trips = (int64_t)1 << 33;
  CHECK(!ask(strided(base, 8), 8, strided(base + 8 * trips, 8), 8, trips).overlap);
  CHECK(ask(strided(base, 8), 8, strided(base + 8 * trips - 1, 8), 8, trips).conflict);
}

TEST(overlap, addresses_that_differ_only_above_bit_32) {
  CHECK(!ask(strided(4096, 8), 8, strided(4096 + ((int64_t)1 << 32), 8), 8, 1000).overlap);
}

TEST(overlap, in_place_is_no_conflict_but_a_shift_is) {
  const struct answer in_place = ask(strided(0, 8), 8, strided(0, 8), 8, 1000);
  CHECK(in_place.overlap && !in_place.conflict);
  CHECK(ask(strided(0, 8), 8, strided(8, 8), 8, 1000).conflict);
  CHECK(ask(strided(8, 8), 8, strided(0, 8), 8, 1000).conflict);
}

TEST(overlap, interleaved_fields) {
  CHECK(!ask(strided(0, 16), 8, strided(8, 16), 8, 1000000).overlap);
  CHECK(ask(strided(0, 16), 9, strided(8, 16), 8, 1000000).overlap);
}

TEST(overlap, columns_of_a_large_matrix) {
  const form columns = nested(strided(0, 8), 8 * 5000, 4999);
  CHECK(!ask(columns, 8, columns, 8, 5000).conflict);
  CHECK(ask(columns, 8, columns, 8, 5001).conflict);
}

TEST(overlap, one_iteration_has_no_conflict) {
  CHECK(!ask(strided(0, 0), 4, strided(0, 0), 4, 1).conflict);
  CHECK(ask(strided(0, 0), 4, strided(0, 0), 4, 2).conflict);
}

TEST(overlap, unknown_meets_everything) {
  const struct answer answer = ask((form){.known = false}, 1, strided(1 << 20, 1), 1, 10);
  CHECK(answer.overlap && answer.conflict);
}

enum { SPACE = 4096, MIDDLE = SPACE / 2, MOST_TRIPS = 8, ROUNDS = 20000 };

/* Marks each byte with a bit for the iteration that touches it. */
static void mark(uint8_t *bytes, const form *f, unsigned term, int64_t at, int64_t size, int k) {
  if (term == f->term_count)
    for (int64_t byte = at; byte < at + size; byte++)
      bytes[byte] |= 1 << k;
  else
    for (int64_t j = 0; j <= f->terms[term].last; j++)
      mark(bytes, f, term + 1, at + j * f->terms[term].stride, size, k);
}

static struct answer enumerate(form a, int64_t a_size, form b, int64_t b_size, int64_t trips) {
  uint8_t first[SPACE] = {0}, second[SPACE] = {0};
  for (int k = 0; k < trips; k++) {
    mark(first, &a, 0, a.base + k * a.step, a_size, k);
    mark(second, &b, 0, b.base + k * b.step, b_size, k);
  }
  struct answer truth = {0};
  for (int byte = 0; byte < SPACE; byte++) {
    const unsigned either = first[byte] | second[byte];
    const bool both = first[byte] && second[byte];
    truth.overlap |= both;
    truth.conflict |= both && either & (either - 1);
  }
  return truth;
}

static form random_form(uint64_t *seed) {
  form f = strided(MIDDLE + random_between(seed, -200, 200), 0);
  f.step = random_between(seed, -60, 60);
  for (int64_t terms = random_between(seed, 0, 3); terms; terms--) {
    const int64_t stride = random_between(seed, -70, 70);
    f = nested(f, stride, random_between(seed, 0, 4));
  }
  return f;
}

TEST(overlap, never_misses_on_random_footprints) {
  uint64_t seed = 2;
  int conflicts = 0, cleared = 0;
  for (int round = 0; round < ROUNDS; round++) {
    const form a = random_form(&seed), b = random_form(&seed);
    const int64_t a_size = random_between(&seed, 1, 9), b_size = random_between(&seed, 1, 9);
    const int64_t trips = random_between(&seed, 1, MOST_TRIPS);
    const struct answer truth = enumerate(a, a_size, b, b_size, trips);
    const struct answer answer = ask(a, a_size, b, b_size, trips);
    if (!CHECK(answer.overlap >= truth.overlap) || !CHECK(answer.conflict >= truth.conflict))
      return;
    conflicts += truth.conflict;
    cleared += !answer.overlap;
  }
  CHECK(conflicts > ROUNDS / 10 && cleared > ROUNDS / 10);
}

/* Two blocks of one matrix, both walked by rows or both by columns, in either direction. */
TEST(overlap, is_exact_on_blocks_of_a_matrix) {
  uint64_t seed = 3;
  int conflicts = 0;
  for (int round = 0; round < ROUNDS; round++) {
    const int64_t size = 1 << random_between(&seed, 0, 3);
    const int64_t element = size * random_between(&seed, 1, 2);
    const int64_t row = element * random_between(&seed, 4, 10);
    const bool by_rows = round % 2;
    const int64_t step = (by_rows ? row : element) * (round % 4 < 2 ? 1 : -1);
    const int64_t trips = random_between(&seed, 1, MOST_TRIPS);
    form blocks[2];
    for (int b = 0; b < 2; b++) {
      const int64_t base = MIDDLE + size * random_between(&seed, -20, 20);
      blocks[b] = nested(strided(base, step), by_rows ? element : row, random_between(&seed, 0, 5));
    }
    const struct answer truth = enumerate(blocks[0], size, blocks[1], size, trips);
    const struct answer answer = ask(blocks[0], size, blocks[1], size, trips);
    if (!CHECK_EQ(answer.overlap, truth.overlap) || !CHECK_EQ(answer.conflict, truth.conflict))
      return;
    conflicts += truth.conflict;
  }
  CHECK(conflicts > ROUNDS / 10 && conflicts < ROUNDS * 9 / 10);
}
