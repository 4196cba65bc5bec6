// Two variable-length arrays use the same bytes in turn, so no read of the first may be put off
// until the second is filled.
// RUN: %same --specpar-scheme=repair %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK: function=choose {{.*}} parallel_calls=1
#include "Inputs/test.h"

enum { N = 20000 };
static struct row {
  uint64_t values[6];
} rows[N];
static uint64_t sums[N];

KERNEL void choose(int size) {
  for (int i = 0; i < N; i++) {
    struct row chosen;
    {
      struct row first[size];
      for (int j = 0; j < size; j++)
        for (int k = 0; k < 6; k++)
          first[j].values[k] = churn(i + j * k);
      chosen = first[i % size];
    }
    uint64_t second[6 * size];
    for (int j = 0; j < 6 * size; j++)
      second[j] = mix(j);
    sums[i] = second[i % size];
    rows[i] = chosen;
  }
}

SEQUENTIAL int main(void) {
  choose(4);
  SHOW(rows);
  SHOW(sums);
}
