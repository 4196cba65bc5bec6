// A stale flag tells a recursive function that its caller's buffer is larger than it is.
// RUN: %same --specpar-scheme=repair %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK: function=walk_all {{.*}} parallel_calls=1
#include "Inputs/test.h"

#include <string.h>

enum { N = 20000, LARGE = 2048 };
static uint64_t results[N];
static int is_large[N + 1], successors[N];

void walk(uint64_t *buffer, int clears, int depth) {
  if (clears)
    memset(buffer, 0xff, LARGE);
  for (int branch = 0; branch < depth; branch++)
    walk(buffer, clears, depth - 1);
  buffer[1] = churn(buffer[0] + buffer[1]);
}

KERNEL void walk_all(void) {
  for (int i = 0; i < N; i++) {
    uint64_t buffer[2] = {i, 0};
    walk(buffer, is_large[i], 3);
    results[i] = buffer[1];
    is_large[successors[i]] = 0;
  }
}

SEQUENTIAL int main(void) {
  for (int i = 0; i < N; i++) {
    is_large[i + 1] = i >= N / 2;
    successors[i] = i >= N / 2 ? i + 1 : i;
  }
  walk_all();
  SHOW(results);
}
