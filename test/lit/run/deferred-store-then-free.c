// A loop that prints replays its deferred stores late, so a block that one of them goes to must not
// be freed before that.
// RUN: %same --specpar-scheme=repair %s | FileCheck %s
// RUN: %same --specpar-scheme=pipelined-commit %s | FileCheck %s
// CHECK: function=drain {{.*}} parallel_calls=1
#include "Inputs/test.h"

enum { N = 20000 };
static double *slots[N], *dropped[N];

KERNEL void drain(void) {
  double total = 0;
  for (int i = 0; i < N; i++) {
    const uint64_t x = churn(churn(churn(churn(i))));
    total += x % 1000 * 0.1;
    *slots[i] = total;
    free(dropped[i]);
    if (x % 1000 == 0)
      printf("%d\n", i);
  }
}

SEQUENTIAL int main(void) {
  for (int i = 0; i < N; i++)
    slots[i] = malloc(sizeof(double));
  for (int i = 1; i < N; i += 2)
    dropped[i] = slots[i - 1];
  drain();
  for (int i = 0; i < N; i += 2)
    slots[i] = calloc(1, sizeof(double));
  for (int i = 0; i < N; i += 999)
    printf("%a\n", *slots[i]);
}
