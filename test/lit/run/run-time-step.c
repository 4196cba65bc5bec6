// A loop whose step is known only at run time is counted on entry.
// RUN: %same --specpar-scheme=ranges %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=up {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=down {{.*}} parallel_calls={{[1-9]}}
#include "Inputs/test.h"

enum { N = 3001 };
static uint64_t a[N];

KERNEL long up(uint64_t *out, long n, long step) {
  long i = 1;
  for (; i < n; i += step)
    out[i] = mix(out[i] + i);
  return i;
}

KERNEL int down(uint64_t *out, int n, int step) {
  int i = n - 1;
  for (; i >= 0; i -= step)
    out[i] = mix(out[i] + i);
  return i;
}

SEQUENTIAL int main(void) {
  static const int STEPS[] = {1, 2, 7, N - 1, N + 1};
  for (int s = 0; s < 5; s++) {
    printf("%ld\n", up(a, N, STEPS[s]));
    printf("%d\n", down(a, N, STEPS[s]));
    SHOW(a);
  }
  printf("%ld\n", up(a, 1, 0)); // The step may be 0 if the loop is not entered.
}
