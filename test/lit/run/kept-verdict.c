// A verdict serves until the indices change, even if only one does and at the same address.
// RUN: %same --specpar-scheme=inspect %s | FileCheck %s --check-prefix=KEPT
// RUN: %same --specpar-scheme=inspect %s -- 1 | FileCheck %s --check-prefix=SWAPPED
// RUN: %same --specpar-scheme=inspect %s -- 2 | FileCheck %s --check-prefix=REPEATED
// KEPT: threads=2 function=scatter {{.*}} parallel_calls=6 {{.*}} guard_failures=0 {{.*}} inspections=1 verdicts_reused=5
// SWAPPED: threads=2 function=scatter {{.*}} parallel_calls=6 {{.*}} guard_failures=0 {{.*}} inspections=2 verdicts_reused=4
// REPEATED: threads=2 function=scatter {{.*}} guard_failures={{[1-9]}}
#include "Inputs/test.h"

enum { N = 3000 };
static uint64_t values[N];
static int indices[N];

KERNEL void scatter(uint64_t *out, const int *to, int n) {
  for (int i = 0; i < n; i++)
    out[to[i]] = mix(out[to[i]] + i);
}

SEQUENTIAL int main(int argc, char **argv) {
  const int change = argc > 1 ? atoi(argv[1]) : 0;
  permute(indices, N);
  for (int call = 0; call < 6; call++) {
    if (call == 3 && change) {
      const int last = indices[N - 1];
      indices[N - 1] = indices[0];
      if (change == 1)
        indices[0] = last;
    }
    scatter(values, indices, N);
  }
  SHOW(values);
}
