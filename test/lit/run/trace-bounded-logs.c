// Speculating on a large array does not take a second copy of it.
// RUN: %same --threads=2 --specpar-scheme=trace %s | FileCheck %s
// CHECK: threads=2 function=touch {{.*}} parallel_calls=1 {{.*}} conflicts=0
#include "Inputs/test.h"

#include <sys/resource.h>

enum { MEGABYTES = 128, STRIDE = 512, N = (MEGABYTES << 20) / 8 / STRIDE };
static uint64_t large[N * STRIDE];
static int indices[N];

KERNEL void touch(uint64_t *out, const int *to, int n) {
  for (int i = 0; i < n; i++)
    out[to[i]] = mix(out[to[i]] + i);
}

SEQUENTIAL static long peak_megabytes(void) {
  struct rusage usage;
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_maxrss >> 10;
}

SEQUENTIAL int main(void) {
  for (int i = 0; i < N; i++) {
    indices[i] = i * STRIDE; // one element in each page
    large[indices[i]] = i;
  }
  const long before = peak_megabytes();
  touch(large, indices, N);
  printf("bounded: %d\n", peak_megabytes() - before < MEGABYTES / 2);
  uint64_t hash = 0;
  for (int i = 0; i < N; i++)
    hash = mix(hash + large[indices[i]]);
  printf("%lx\n", hash);
}
