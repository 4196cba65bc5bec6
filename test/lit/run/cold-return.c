// A rare call with unknown effects runs in order, sees all earlier iterations and no later one, and
// changes what later ones read. The loop then goes on in parallel.
// RUN: %same --specpar-scheme=inspect %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK: threads=2 function=convert {{.*}} calls=1 parallel_calls=1 {{.*}} cold_exits={{[1-9]}}
#include "Inputs/test.h"

enum { N = 8000 };
static uint64_t results[N];
static int inputs[N];

__attribute__((cold)) SEQUENTIAL void warn(int i) {
  printf("element %d is negative\n", i);
  srand(i); // Output alone would be deferred.
  SHOW(results);
  inputs[N - 2] += i + 1;
}

KERNEL uint64_t convert(uint64_t *out, const int *in, int n) {
  uint64_t sum = 0;
  for (int i = 0; i < n; i++) {
    if (in[i] < 0)
      warn(i);
    out[i] = churn(out[i] + in[i]);
    sum += out[i];
  }
  return sum;
}

SEQUENTIAL int main(void) {
  permute(inputs, N);
  inputs[0] = inputs[700] = inputs[701] = inputs[N - 1] = -1;
  printf("%lx\n", convert(results, inputs, N));
  SHOW(results);
}
