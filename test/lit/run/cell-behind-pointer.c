// A variable that few iterations update, and all read, is also stored to through a pointer.
// RUN: %same --specpar-scheme=repair %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// RUN: %same --specpar-scheme=in-place %s | FileCheck %s
// CHECK: function=scatter {{.*}} parallel_calls=1
#include "Inputs/test.h"

enum { N = 40000 };
static uint64_t memory[N + 1];
static int targets[N], draws[N];

KERNEL void scatter(uint64_t *out, uint64_t *state) {
  for (int i = 0; i < N; i++) {
    out[targets[i]] = churn(churn(churn(churn(*state + i))));
    if (draws[i])
      *state = *state * 5 + 1;
  }
}

SEQUENTIAL int main(void) {
  permute(targets, N);
  targets[100] = N;
  draws[N - 10] = 1;
  scatter(memory, memory + N);
  SHOW(memory);
}
