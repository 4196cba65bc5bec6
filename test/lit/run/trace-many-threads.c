// More than eight chunks are compared in a tree, which finds a conflict at any distance.
// RUN: %same --threads=9,16,23 --specpar-scheme=trace %s | FileCheck %s
// CHECK: threads=9 function=clean {{.*}} parallel_calls=1 {{.*}} conflicts=0
// CHECK: threads=9 function=clashing {{.*}} parallel_calls={{[1-9]}}{{.*}} conflicts={{[1-9]}}
// CHECK: threads=16 function=clean {{.*}} parallel_calls=1 {{.*}} conflicts=0
// CHECK: threads=16 function=clashing {{.*}} parallel_calls={{[1-9]}}{{.*}} conflicts={{[1-9]}}
// CHECK: threads=23 function=clean {{.*}} parallel_calls=1 {{.*}} conflicts=0
// CHECK: threads=23 function=clashing {{.*}} parallel_calls={{[1-9]}}{{.*}} conflicts={{[1-9]}}
#include "Inputs/test.h"

enum { N = 20000 };
static uint64_t values[N];
static int indices[N];

KERNEL void clean(uint64_t *out, const int *to, int n) {
  for (int i = 0; i < n; i++)
    out[to[i]] = mix(out[to[i]] + i);
}

KERNEL void clashing(uint64_t *out, const int *to, int n) {
  for (int i = 0; i < n; i++)
    out[to[i]] = mix(out[to[i]] + i);
}

SEQUENTIAL int main(void) {
  permute(indices, N);
  clean(values, indices, N);
  for (int distance = N - 1; distance > N / 20; distance /= 2) {
    permute(indices, N);
    indices[N - 1] = indices[N - 1 - distance];
    clashing(values, indices, N);
    SHOW(values);
  }
}
