// SPECPAR_SEQUENTIAL keeps a function on its caller's thread, however a loop reaches it.
// RUN: %same -I%src/runtime/include --specpar-scheme=ranges %s \
// RUN:   | FileCheck %s --implicit-check-not=function=own_loop --implicit-check-not=function=caller
// CHECK-DAG: loop not parallelised: its function is marked SPECPAR_SEQUENTIAL
// CHECK-DAG: loop not parallelised: a call to 'kept_out' {{.*}} cannot run on another thread
// CHECK-DAG: threads=2 function=tried {{.*}} parallel_calls=1 {{.*}} guard_failures=1
#include "Inputs/test.h"

#include <specpar.h>

enum { N = 2000 };
static uint64_t a[N];

SPECPAR_SEQUENTIAL void own_loop(uint64_t *y, int n) {
  for (int i = 0; i < n; i++)
    y[i] = churn(y[i]);
}

SPECPAR_SEQUENTIAL uint64_t kept_out(uint64_t x) { return churn(x); }

KERNEL void caller(uint64_t *y, int n) {
  for (int i = 0; i < n; i++)
    y[i] = kept_out(y[i]);
}

SPECPAR_TRY void tried(uint64_t *y, const uint64_t *x, int n) {
  for (int i = 0; i < n; i++)
    y[i] = churn(x[i]);
}

SEQUENTIAL int main(void) {
  randomise(a, N);
  own_loop(a, N);
  caller(a, N);
  tried(a, a, N);
  tried(a + 1, a, N - 1);
  SHOW(a);
}
