// An induction starts each chunk at the right value, and ends at the right one.
// RUN: %same --specpar-scheme=ranges %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=down {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=by_three {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=wrapping {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=across_inner {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=wide {{.*}} parallel_calls={{[1-9]}}
#include "Inputs/test.h"

enum { N = 3001 };
static uint64_t a[N];

KERNEL void down(uint64_t *out, int n) {
  for (int i = n - 1; i >= 0; i--)
    out[i] = mix(out[i] + i);
}

KERNEL int by_three(uint64_t *out, int n) {
  int i = 2;
  for (; i < n; i += 3)
    out[i] = mix(out[i] + i);
  return i;
}

KERNEL int wrapping(uint64_t *out, int n, uint8_t byte, int16_t half) {
  for (int i = 0; i < n; i++) {
    out[i] = mix(out[i] + byte + half);
    byte += 7;
    half = (int16_t)(half - 1001);
  }
  return byte + half;
}

KERNEL uint64_t *across_inner(uint64_t *p, int rows, int columns) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      *p++ ^= mix(i * 1000 + j);
  return p;
}

// The counter passes 2^64.
KERNEL void wide(uint64_t *out, uint64_t first, uint64_t end) {
  for (uint64_t i = first; i != end; i++)
    *out++ += mix(i);
}

SEQUENTIAL int main(void) {
  static const int SIZES[] = {0, 1, 2, 3, 65, N};
  for (int s = 0; s < 6; s++) {
    const int n = SIZES[s];
    down(a, n);
    printf("%d\n", by_three(a, n));
    printf("%d\n", wrapping(a, n, 250, -30000));
    printf("%td\n", across_inner(a, n / 13, 13) - a);
    wide(a, -40, n - 40);
    SHOW(a);
  }
}
