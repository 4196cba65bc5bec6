// A loop from one pointer to another is counted on entry.
// RUN: %same --specpar-scheme=ranges %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=until_equal {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=while_below {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=backwards {{.*}} parallel_calls={{[1-9]}}
#include "Inputs/test.h"

enum { N = 3001 };
static uint64_t a[N];

KERNEL void until_equal(uint64_t *at, const uint64_t *end) {
  for (; at != end; at++)
    *at = mix(*at);
}

KERNEL uint64_t *while_below(uint64_t *at, const uint64_t *end) {
  for (; at < end; at += 2)
    *at = mix(*at);
  return at;
}

KERNEL void backwards(const uint64_t *begin, uint64_t *at) {
  while (at != begin) {
    at--;
    *at = mix(*at);
  }
}

SEQUENTIAL int main(void) {
  randomise(a, N);
  for (int n = 0; n < N; n = 3 * n + 1) {
    until_equal(a, a + n);
    printf("%td\n", while_below(a, a + n) - a);
    backwards(a, a + n);
    SHOW(a);
  }
}
