// Each thread has its own copy of a local array, even of one that takes most of the stack.
// RUN: %same --specpar-scheme=ranges %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=small {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=large {{.*}} parallel_calls={{[1-9]}}
#include "Inputs/test.h"

enum { N = 64, SMALL = 16, LARGE = 5 << 17, USED = 64 };
static uint64_t a[N];

KERNEL void small(uint64_t *out, int n) {
  for (int i = 0; i < n; i++) {
    uint64_t table[SMALL];
    for (int j = 0; j < SMALL; j++)
      table[j] = mix(out[i] + i + j);
    out[i] = table[table[0] % SMALL];
  }
}

KERNEL void large(uint64_t *out, int n) {
  for (int i = 0; i < n; i++) {
    uint64_t table[LARGE];
    for (int j = 0; j < LARGE; j += LARGE / USED)
      table[j] = mix(out[i] + j);
    out[i] = table[table[0] % USED * (LARGE / USED)];
  }
}

SEQUENTIAL int main(void) {
  small(a, N);
  large(a, N);
  SHOW(a);
}
