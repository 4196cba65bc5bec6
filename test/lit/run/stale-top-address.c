// A header before a stale null pointer lies in the last line of the address space.
// RUN: %same --specpar-scheme=repair %s | FileCheck %s
// RUN: %same --specpar-scheme=serial-commit %s | FileCheck %s
// CHECK: function=chain {{.*}} parallel_calls=1
#include "Inputs/test.h"

enum { N = 20000, HEADER = 12 };
static uint64_t pool[N + HEADER], *rows[N + 1];
static int successors[N];

KERNEL void chain(int size) {
  for (int i = 0; i < N; i++) {
    uint64_t x = i;
    for (int j = 0; j < size; j++)
      rows[i][j - HEADER] = x = churn(x);
    rows[successors[i]] = pool + HEADER + i;
  }
}

SEQUENTIAL int main(void) {
  for (int i = 0; i < N; i++) {
    successors[i] = i + 1;
    rows[i] = i % 500 == 499 ? NULL : pool + HEADER;
  }
  for (int i = 0; i < N; i++)
    if (rows[i + 1])
      successors[i] = N;
  chain(HEADER - 2);
  SHOW(pool);
}
