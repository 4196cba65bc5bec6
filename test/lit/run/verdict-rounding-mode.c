// The same indices are distinct when rounded down, but not when rounded up.
// RUN: %same -O2 -frounding-math --specpar-scheme=inspect %s | FileCheck %s
// CHECK: loop parallelised
#include <fenv.h>
#include <math.h>
#include <stdio.h>

enum { N = 1 << 12 };
double position[N];
unsigned cells[2 * N];

__attribute__((noinline)) void scatter(int n) {
  for (int i = 0; i < n; i++) {
    unsigned hash = i;
    for (int round = 0; round < 500; round++)
      hash = hash * 31 + (hash >> 7) + round;
    cells[lrint(position[i])] = hash;
  }
}

int main(void) {
  for (int i = 0; i < N; i++)
    position[i] = i < N / 2 ? 2 * i + 2 : 2 * (N - i) - 0.5;
  for (int call = 0; call < 8; call++) {
    unsigned sum = 0;
    fesetround(call < 7 ? FE_DOWNWARD : FE_UPWARD);
    scatter(N);
    for (int i = 0; i < 2 * N; i++)
      sum = sum * 3 + cells[i];
    printf("%u\n", sum);
  }
}
