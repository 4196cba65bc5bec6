// A recursive callee with a call that no worker may make.
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK: threads=2 function=exit_inside {{.*}} calls=2 parallel_calls={{[12]}} {{.*}} contained={{[1-9]}}
#include "Inputs/test.h"

enum { N = 400 };
static uint64_t keys[N], out[N];

static uint64_t checked(uint64_t key, int depth, uint64_t bad) {
  if (key == bad) {
    printf("bad key at depth %d\n", depth);
    exit(5);
  }
  return depth ? mix(checked(key + 1, depth - 1, bad)) ^ checked(mix(key), depth - 1, bad) : key;
}

KERNEL void exit_inside(uint64_t *y, const uint64_t *x, int n, uint64_t bad) {
  for (int i = 0; i < n; i++)
    y[i] += checked(x[i], 3, bad);
}

static void at_end(void) { SHOW(out); }

SEQUENTIAL int main(void) {
  atexit(at_end);
  randomise(keys, N);
  exit_inside(out, keys, N, 0);
  exit_inside(out, keys, N, keys[N - 30] + 2);
}
