// After several poor windows the caller is handed a stretch of iterations, but not if the last of
// those windows has finished the loop.
// RUN: env SPECPAR_CHUNK=1000 %same --specpar-scheme=repair %s | FileCheck %s
// CHECK: threads=2 function=convert {{.*}} calls=1 {{.*}} cold_exits=3
#include "Inputs/test.h"

enum { N = 100 };
static uint64_t results[2 * N];
static int inputs[2 * N];

__attribute__((cold)) SEQUENTIAL void warn(int i) { srand(i); }

KERNEL void convert(int n) {
  for (int i = 0; i < n; i++) {
    if (inputs[i] < 0)
      warn(i);
    results[i] = churn(i);
  }
}

SEQUENTIAL int main(void) {
  inputs[10] = inputs[20] = inputs[30] = -1;
  convert(N);
  SHOW(results);
}
