// A bound and a base that the loop's stores might change are loaded once, under a check.
// RUN: %same -fno-strict-aliasing --specpar-scheme=ranges %s | FileCheck %s --check-prefixes=CHECK,RANGES
// RUN: %same -fno-strict-aliasing --specpar-scheme=trace %s | FileCheck %s
// CHECK: threads=2 function=intact {{.*}} calls=1 parallel_calls=1 {{.*}} conflicts=0 guard_failures=0
// RANGES: threads=2 function=overwritten {{.*}} parallel_calls=0 {{.*}} guard_failures=1
#include "Inputs/test.h"

enum { N = 4000 };
static int cells[N];

struct vector {
  int *data;
  int length;
};

KERNEL void intact(struct vector *v) {
  for (int i = 0; i < v->length; i++)
    v->data[i] = (int)(mix(i) % 1000);
}

KERNEL int overwritten(int *data, const int *length) {
  int i = 0;
  for (; i < *length; i++)
    data[i] = 2000 + (int)(mix(i) % 1000);
  return i;
}

SEQUENTIAL int main(void) {
  intact(&(struct vector){cells, N});
  SHOW(cells);
  cells[1000] = N; // Iteration 1000 shortens the loop.
  printf("%d\n", overwritten(cells, &cells[1000]));
  SHOW(cells);
}
