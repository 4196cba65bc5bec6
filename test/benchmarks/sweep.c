/* The loop that utils/schemes.py measures: sweep NANOSECONDS RATE.
 *
 * An iteration takes roughly NANOSECONDS. A fraction RATE of the iterations reads what a recent one
 * wrote; the others touch only elements of their own. Prints a hash on stdout, and the times on
 * stderr as a line of JSON. */
#include <specpar.h>

#include <err.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

enum {
  TIMED_CALLS = 3,
  CALL_NS = 20000000,
  STEP_PS = 1250,     /* a multiply, a shift and an xor, each waiting for the last */
  HIDDEN_STEPS = 14,  /* about what the processor overlaps with the next iteration */
  MAX_DISTANCE = 300, /* iterations between a write and the read that depends on it */
};

static uint64_t mix(uint64_t value, int steps) {
  for (int step = 0; step < steps; step++) {
    value *= 0x9e3779b97f4a7c15u;
    value ^= value >> 29;
  }
  return value;
}

__attribute__((noinline)) void update(uint64_t *a, const int *to, const int *from, int n,
                                      int steps) {
  for (int i = 0; i < n; i++)
    a[to[i]] = mix(a[from[i]] + 3 * a[to[i]], steps);
}

static int draw(int limit) {
  static uint64_t counter;
  return (int)((mix(++counter, 4) >> 32) * limit >> 32);
}

/* Iterations 1 to n - 1 are cut into equal stretches, with a dependent one at a random place in
 * each. Independent draws would often leave a short loop with a low rate none at all. */
SPECPAR_SEQUENTIAL static void choose_indices(int *to, int *from, int n, double rate) {
  for (int i = 0; i < n; i++) {
    to[i] = i;
    from[i] = n + i;
  }
  int64_t stretches = (int64_t)(rate * (n - 1) + 0.5);
  if (rate > 0 && stretches == 0)
    stretches = 1;
  for (int64_t k = 0; k < stretches; k++) {
    int first = (int)(1 + k * (n - 1) / stretches), end = (int)(1 + (k + 1) * (n - 1) / stretches);
    int i = first + draw(end - first);
    from[i] = i - 1 - draw(i < MAX_DISTANCE ? i : MAX_DISTANCE);
  }
}

static int64_t now_ns(void) {
  struct timespec time;
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * INT64_C(1000000000) + time.tv_nsec;
}

static double parse(const char *text, const char *name, double low, double high) {
  char *end = NULL;
  double value = strtod(text, &end);
  if (end == text || *end || !(value >= low && value <= high))
    errx(2, "%s must be a number from %g to %g, not '%s'", name, low, high, text);
  return value;
}

SPECPAR_SEQUENTIAL int main(int argc, char **argv) {
  int64_t started = now_ns();
  if (argc != 3)
    errx(2, "usage: sweep NANOSECONDS RATE");
  double nanoseconds = parse(argv[1], "NANOSECONDS", 2, 1e5), rate = parse(argv[2], "RATE", 0, 1);
  int n = (int)(CALL_NS / nanoseconds), steps = HIDDEN_STEPS + (int)(nanoseconds * 1000 / STEP_PS);
  uint64_t *a = calloc(2 * n, sizeof *a), hash = 0;
  int *to = calloc(n, sizeof *to), *from = calloc(n, sizeof *from);
  if (!a || !to || !from)
    err(EXIT_FAILURE, "cannot allocate the arrays");
  for (int i = 0; i < 2 * n; i++)
    a[i] = mix(i + 1, 2);
  choose_indices(to, from, n, rate);

  int64_t cold = now_ns();
  update(a, to, from, n, steps);
  int64_t warm = now_ns();
  for (int call = 0; call < TIMED_CALLS; call++)
    update(a, to, from, n, steps);
  int64_t end = now_ns();

  for (int i = 0; i < 2 * n; i++)
    hash = mix(hash + a[i], 1);
  printf("%016" PRIx64 "\n", hash);
  fprintf(stderr,
          "{\"started_ns\": %" PRId64 ", \"warm_up_ns\": %" PRId64 ", \"timed_ns\": %" PRId64
          ", \"timed_iterations\": %d, \"disabled\": %s}\n",
          started, warm - cold, end - warm, TIMED_CALLS * n,
          getenv("SPECPAR_DISABLE") ? "true" : "false");
  free(from);
  free(to);
  free(a);
  return 0;
}
