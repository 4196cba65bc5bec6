// The guard fails, and the original nest runs. Its vectorised inner loop has an alias check of its
// own, which the countdown in the outer loop must leave intact.
// RUN: %same --specpar-scheme=inspect %s | FileCheck %s
// CHECK: threads=2 function=fold_rows {{.*}} guard_failures=1
#include "Inputs/test.h"

enum { N = 600, WIDTH = 24 };
static uint64_t in[N], out[N];

KERNEL void fold_rows(uint64_t *y, const uint64_t *x, uint64_t *work, int n, int width) {
  for (int i = 0; i < n; i++) {
    uint64_t h = 0;
    for (int j = 0; j < width; j++)
      work[j] = mix(x[i] + j);
    for (int j = 0; j < width; j++)
      h = mix(h ^ work[width - 1 - j]);
    y[i] = h;
  }
}

SEQUENTIAL int main(void) {
  randomise(in, N);
  fold_rows(out, in, in + N / 2, N, WIDTH);
  SHOW(out);
}
