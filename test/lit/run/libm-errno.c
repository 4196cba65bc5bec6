// errno ends as the last failing libm call left it, and is untouched if none fails.
// RUN: %same --specpar-scheme=ranges %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=transform {{.*}} parallel_calls={{[1-9]}}
#include "Inputs/test.h"

#include <errno.h>
#include <math.h>

enum { N = 2000 };
static double in[N], out[N];

KERNEL void transform(double *to, const double *from, int n) {
  for (int i = 0; i < n; i++)
    to[i] = log(from[i]) + sin(from[i]) * pow(1.5, from[i]);
}

// log(-1) sets EDOM, and log(0) sets ERANGE.
SEQUENTIAL static void attempt(int negative_at, int zero_at) {
  for (int i = 0; i < N; i++)
    in[i] = i == negative_at ? -1 : i == zero_at ? 0 : 1 + i / 64.0;
  errno = EINTR;
  transform(out, in, N);
  printf("errno %d\n", errno);
  if (negative_at >= 0)
    out[negative_at] = isnan(out[negative_at]) != 0; // The sign of a NaN is not specified.
  SHOW(out);
}

SEQUENTIAL int main(void) {
  attempt(-1, -1);
  attempt(N - 1, -1);
  attempt(-1, 0);
  attempt(10, N - 10);
  attempt(N - 10, 10);
  attempt(-1, -1);
}
