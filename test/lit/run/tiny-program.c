// A program with little work starts no thread, unless a scheme is forced.
// RUN: %specpar-cc -O3 -Rpass=spec-par %s -o %t 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: env OMP_NUM_THREADS=4 %t | FileCheck %s
// RUN: %specpar-cc -O3 --specpar-scheme=static %s -o %t.forced
// RUN: env OMP_NUM_THREADS=4 %t.forced | FileCheck %s --check-prefix=FORCED
// RUN: env OMP_NUM_THREADS=4 SPECPAR_DISABLE=1 %t.forced | FileCheck %s
// RUN: env OMP_NUM_THREADS=1 %t.forced | FileCheck %s
// REMARK: remark: loop parallelised
// CHECK: 1 threads
// FORCED: 4 threads
#include "Inputs/test.h"

#include <glob.h>

enum { N = 2000 };
static uint64_t a[N];

KERNEL void fill(uint64_t *out, int n) {
  for (int i = 0; i < n; i++)
    out[i] = mix(out[i] + i);
}

SEQUENTIAL int main(void) {
  fill(a, 10);
  fill(a, N);
  glob_t tasks;
  if (glob("/proc/self/task/*", 0, NULL, &tasks))
    abort();
  printf("%zu threads\n", tasks.gl_pathc);
}
