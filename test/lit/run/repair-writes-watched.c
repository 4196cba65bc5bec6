// An iteration that runs again stores somewhere new: into an array that later iterations of its
// chunk have read without a piece.
// RUN: env SPECPAR_CHUNK=50 %same --specpar-scheme=repair %s | FileCheck %s
// CHECK: threads=2 function=scatter {{.*}} repaired_iterations={{[1-9]}}
#include "Inputs/test.h"

enum { N = 40000, TABLE = 16, PERIOD = 1000 };
static uint64_t memory[N + TABLE];
static int targets[N + 1];

KERNEL void scatter(uint64_t *out, const uint64_t *table, int size) {
  for (int i = 0; i < N; i++) {
    uint64_t x = i;
    for (int j = 0; j < size * (i % PERIOD != 11); j++)
      x = churn(x + table[j]);
    out[targets[i]] = x;
    if (i % PERIOD == 10)
      targets[i + 1] = N + x % TABLE;
  }
}

SEQUENTIAL int main(void) {
  permute(targets, N);
  scatter(memory, memory + N, TABLE);
  SHOW(memory);
}
