/* What a generated loop is timed in: PROGRAM MILLISECONDS. Prints a hash of the first calls'
 * results on stdout, and the mean nanoseconds of the later calls on stderr. */
#include <specpar.h>

#include <math.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum { UNTIMED_CALLS = 2, MOST_DISTANCE = 300 };

struct node {
  struct node *next;
  int index;
};

/* An iteration writes a row in the first half of `rows`. It reads rows in the second half, unless
 * it depends on an earlier one. */
struct shape {
  int trips, width, gathers;
  double conflict_rate;
  int is_scattered, indices_change;
};

struct data {
  uint64_t *rows, *inputs;
  int *to, *from;
  struct node *list;
};

static uint64_t kernel(struct data data, int n);

static uint64_t draw(void) {
  static uint64_t state = 1;
  state = state * 6364136223846793005 + 1442695040888963407;
  return state >> 33;
}

static int64_t now_ns(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

SPECPAR_SEQUENTIAL static struct data prepare(struct shape shape) {
  const int n = shape.trips, words = (2 * n + 8) * shape.width;
  struct data data = {calloc(words, 8), calloc(words, 8), calloc(n, sizeof(int)),
                      calloc(n * (shape.gathers + 1), sizeof(int)), calloc(n, sizeof(struct node))};
  for (int word = 0; word < words; word++)
    data.inputs[word] = (data.rows[word] = draw()) | 1;
  for (int i = 0; i < n; i++) {
    const int other = shape.is_scattered ? (int)(draw() % (i + 1)) : i;
    data.to[i] = data.to[other];
    data.to[other] = i;
    data.list[i] = (struct node){i + 1 < n ? &data.list[i + 1] : NULL, i};
  }
  for (int at = 0; at < n * shape.gathers; at++)
    data.from[at] = n + (shape.is_scattered ? (int)(draw() % n) : at % n);
  for (int i = 1; i < n; i++)
    if ((double)draw() < shape.conflict_rate * 0x1p31)
      data.from[i] = data.to[i - 1 - draw() % (i < MOST_DISTANCE ? i : MOST_DISTANCE)];
  return data;
}

SPECPAR_SEQUENTIAL static int run(struct shape shape, int argc, char **argv) {
  const struct data data = prepare(shape);
  const int n = shape.trips;
  const int64_t wanted_ns = argc > 1 ? strtol(argv[1], NULL, 10) * 1000000 : 0;
  uint64_t hash = 0;
  int64_t calls = 0, timed_ns = 0;
  for (; calls <= UNTIMED_CALLS || timed_ns < wanted_ns; calls++) {
    for (int i = 0; shape.indices_change && i + 1 < n; i += 64) {
      const int first = data.to[i];
      data.to[i] = data.to[i + 1];
      data.to[i + 1] = first;
    }
    const int64_t began = now_ns();
    const uint64_t result = kernel(data, n);
    if (calls >= UNTIMED_CALLS)
      timed_ns += now_ns() - began;
    for (int word = 0; !calls && word < n * shape.width; word++)
      hash = hash * 31 + data.rows[word] + result;
  }
  printf("%016llx\n", (unsigned long long)hash);
  fprintf(stderr, "%lld\n", (long long)(timed_ns / (calls - UNTIMED_CALLS)));
  return 0;
}
