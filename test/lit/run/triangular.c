// The outer loop of a triangular nest passes its range check.
// RUN: %same --specpar-scheme=ranges %s | FileCheck %s
// CHECK-DAG: threads=2 function=lower {{.*}} calls=1 parallel_calls=1 iterations=200 {{.*}} guard_failures=0
// CHECK-DAG: threads=2 function=upper {{.*}} calls=1 parallel_calls=1 iterations=200 {{.*}} guard_failures=0
#include "Inputs/test.h"

enum { N = 200 };
static uint64_t a[N * N];

KERNEL void lower(uint64_t *m, long n) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j <= i; j++)
      m[i * n + j] = mix(m[i * n + j] + i - j);
}

KERNEL void upper(uint64_t *m, long n) {
  for (long i = 0; i < n; i++)
    for (long j = i; j < n; j++)
      m[i * n + j] = mix(m[i * n + j] + i * j);
}

SEQUENTIAL int main(void) {
  lower(a, N);
  upper(a, N);
  SHOW(a);
}
