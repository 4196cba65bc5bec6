// An iteration that reports an error and exits finds memory as in the plain build, and is the first
// bad one. The first call has no bad element.
// RUN: %same --specpar-scheme=inspect %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK: threads=2 function=convert {{.*}} calls=2 parallel_calls={{[12]}} {{.*}} cold_exits={{[1-9]}}
#include "Inputs/test.h"

enum { N = 4000 };
static uint64_t results[N];
static int inputs[N];

KERNEL void convert(uint64_t *out, const int *in, int n) {
  for (int i = 0; i < n; i++) {
    if (in[i] < 0) {
      printf("element %d is negative\n", i);
      exit(3);
    }
    out[i] = churn(out[i] + in[i]);
  }
}

static void at_end(void) { SHOW(results); }

SEQUENTIAL int main(void) {
  atexit(at_end);
  permute(inputs, N);
  convert(results, inputs, N);
  inputs[1500] = inputs[3500] = -1;
  convert(results, inputs, N);
}
