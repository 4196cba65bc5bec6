// A sum of what the iteration has just stored is logged. Computed ahead, it would always be wrong.
// RUN: %specpar-cc -O3 -Rpass-analysis=spec-par -c %s -o %t 2>&1 | FileCheck %s
// CHECK: :9:3: remark: value from the operation at line {{[0-9]+}}: logged, and replayed in order
// CHECK-NOT: computed ahead
#include <math.h>

double solve(double *rows, int count, int width) {
  double sum = 0;
  for (long i = 0; i < count; i++) {
    for (int round = 0; round < 100; round++)
      for (int j = 0; j < width; j++)
        rows[i * width + j] = sin(rows[i * width + j]);
    double part = 0;
    for (int j = 0; j < width; j++)
      part += rows[i * width + j];
    sum += part;
  }
  return sum;
}
