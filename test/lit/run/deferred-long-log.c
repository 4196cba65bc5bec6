// Each iteration logs more than the whole memory budget.
// RUN: %same --threads=2,3 --specpar-scheme=static %s | FileCheck %s --check-prefixes=STATIC
// RUN: %same --threads=2,3 --specpar-scheme=trace %s | FileCheck %s --check-prefixes=TRACE
// STATIC-DAG: threads=2 function=long_rows {{.*}} calls=2 parallel_calls=2
// TRACE-DAG: threads=2 function=long_rows {{.*}} calls=2 parallel_calls=1
#include "Inputs/test.h"

KERNEL double long_rows(int rows, int length) {
  double s = 0;
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < length; j++)
      s += (double)(int32_t)mix((uint64_t)i << 32 | j) / 3;
  return s;
}

SEQUENTIAL int main(void) {
  printf("%a\n", long_rows(64, 1000));
  printf("%a\n", long_rows(4, 4000000));
}
