// Arguments may be separate, the same or interleaved. Only a shifted overlap fails the guard.
// RUN: %same --specpar-scheme=ranges %s -- 4000 | FileCheck %s
// RUN: %same --specpar-scheme=ranges %s -- 0 | FileCheck %s
// RUN: %same --specpar-scheme=ranges %s -- 1 | FileCheck %s
// RUN: %same --specpar-scheme=ranges %s -- 2 | FileCheck %s --check-prefix=SHIFTED
// CHECK: threads=2 function=map {{.*}} parallel_calls=1 {{.*}} guard_failures=0
// SHIFTED: threads=2 function=map {{.*}} parallel_calls=0 {{.*}} guard_failures=1
#include "Inputs/test.h"

enum { N = 2000 };
static uint64_t a[4 * N];

// In place, the second load must see the first store.
KERNEL void map(uint64_t *out, const uint64_t *in, long n) {
  for (long i = 0; i < n; i++) {
    out[2 * i] = mix(in[2 * i]);
    out[2 * i] += 3 * in[2 * i];
  }
}

SEQUENTIAL int main(int argc, char **argv) {
  randomise(a, 4 * N);
  map(a + atoi(argv[argc - 1]), a, N);
  SHOW(a);
}
