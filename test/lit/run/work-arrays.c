// Work arrays: their final contents, reads that come before the write, and other ways to reach them.
// RUN: %same --threads=2,3 --specpar-scheme=inspect %s | FileCheck %s --check-prefixes=CHECK,INSPECT
// RUN: %same --threads=2,3 --specpar-scheme=trace %s | FileCheck %s --check-prefixes=CHECK,TRACE
// CHECK-DAG: threads=2 function=argument {{.*}} parallel_calls=2 {{.*}} guard_failures=2
// CHECK-DAG: threads=2 function=pair {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=either {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=with_sum {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=with_exit {{.*}} parallel_calls={{[1-9]}} {{.*}} cold_exits={{[1-9]}}
// INSPECT-DAG: threads=2 function=ragged {{.*}} parallel_calls={{[1-9]}} {{.*}} guard_failures={{[1-9]}}
// TRACE-DAG: threads=2 function=ragged {{.*}} parallel_calls={{[1-9]}} {{.*}} conflicts={{[1-9]}}
// INSPECT-DAG: threads=2 function=late_write {{.*}} parallel_calls={{[1-9]}} {{.*}} guard_failures={{[1-9]}}
// TRACE-DAG: threads=2 function=late_write {{.*}} parallel_calls={{[1-9]}} {{.*}} conflicts={{[1-9]}}
#include "Inputs/test.h"

enum { N = 600, W = 24 };
static uint64_t in[N + W], out[N + W], work[2 * W], spare[2 * W];
static int lengths[N];

#define FILL(array, count)                                                                         \
  for (int j = 0; j < (count); j++)                                                                \
    (array)[j] = mix(x[i] + j);
#define FOLD(array, count)                                                                         \
  for (int j = 0; j < (count); j++)                                                                \
    h = mix(h ^ (array)[(count) - 1 - j]);

KERNEL void argument(uint64_t *y, const uint64_t *x, uint64_t *t, int n, int written, int read) {
  for (int i = 0; i < n; i++) {
    uint64_t h = 0;
    FILL(t, written)
    FOLD(t, read)
    y[i] = h;
  }
}

KERNEL void ragged(uint64_t *y, const uint64_t *x, const int *length, int n, int more) {
  for (int i = 0; i < n; i++) {
    uint64_t h = 0;
    const int m = length[i];
    FILL(work, m)
    FOLD(work, m + more)
    y[i] = h;
  }
}

KERNEL void pair(uint64_t *y, const uint64_t *x, uint64_t *t, uint64_t *u, int n, int m) {
  for (int i = 0; i < n; i++) {
    uint64_t h = 0;
    FILL(t, m)
    for (int j = 0; j < m; j++)
      u[j] = t[m - 1 - j] * 3;
    FOLD(t, m)
    FOLD(u, m)
    y[i] = h;
  }
}

KERNEL void late_write(uint64_t *y, const uint64_t *x, uint64_t *t, int n, int m, int tail) {
  for (int i = 0; i < n; i++) {
    uint64_t h = 0;
    FILL(t, m)
    FOLD(t, m + 1)
    t[tail] = y[i] = h;
  }
}

KERNEL void either(uint64_t *y, const uint64_t *x, int n, int m) {
  for (int i = 0; i < n; i++) {
    uint64_t h = 0, *t = x[i] % 50 ? work : spare;
    FILL(t, m)
    FOLD(t, m)
    y[i] = h;
  }
}

KERNEL void with_sum(double *total, const uint64_t *x, uint64_t *t, int n, int m) {
  for (int i = 0; i < n; i++) {
    uint64_t h = 0;
    FILL(t, m)
    FOLD(t, m)
    *total += h / 3.0;
  }
}

KERNEL int with_exit(uint64_t *y, const uint64_t *x, uint64_t *t, int n, int m, uint64_t stop) {
  for (int i = 0; i < n; i++) {
    uint64_t h = 0;
    FILL(t, m)
    if (x[i] == stop)
      return i;
    FOLD(t, m)
    y[i] = h;
  }
  return -1;
}

#define THEN_SHOW(call) call, puts(#call), SHOW(in), SHOW(out), SHOW(work), SHOW(spare)

SEQUENTIAL int main(void) {
  randomise(in, N);
  for (int i = 0; i < N; i++)
    lengths[i] = 1 + in[i] % (W - i * W / N);
  THEN_SHOW(argument(out, in, work, N, W, W));
  THEN_SHOW(argument(out, in, work, N, W / 2, W));
  THEN_SHOW(argument(out, in, in + N / 2, N, W, W));
  THEN_SHOW(argument(out, in, out + N / 2, N, W, W));
  THEN_SHOW(ragged(out, in, lengths, N, 0));
  THEN_SHOW(ragged(out, in, lengths, N, 1));
  THEN_SHOW(pair(out, in, work, spare, N, W));
  THEN_SHOW(pair(out, in, work, work, N, W));
  THEN_SHOW(pair(out, in, work, work + 5, N, W));
  THEN_SHOW(late_write(out, in, work, N, W, W + 1));
  THEN_SHOW(late_write(out, in, work, N, W, W));
  THEN_SHOW(either(out, in, N, W));
  double total = 0;
  THEN_SHOW(with_sum(&total, in, work, N, W));
  printf("%a\n", total);
  THEN_SHOW(printf("%d\n", with_exit(out, in, work, N, W, 1)));
  THEN_SHOW(printf("%d\n", with_exit(out, in, spare, N, W, in[N - 40])));
}
