// Output under a flag does not hold a loop back while the flag is off, and is in order when on.
// RUN: %same --specpar-scheme=inspect %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK: threads=2 function=update {{.*}} calls=3 parallel_calls={{[23]}}
#include "Inputs/test.h"

enum { N = 500 };
static uint64_t a[N];
int verbose;

KERNEL void update(uint64_t *out, int n) {
  for (int i = 0; i < n; i++) {
    out[i] = churn(out[i] + i);
    if (verbose)
      printf("%d: %lx\n", i, out[i]);
  }
}

SEQUENTIAL int main(void) {
  for (int call = 0; call < 3; call++) {
    verbose = call == 1;
    update(a, N);
  }
  SHOW(a);
}
