// Under default settings, a loop that always conflicts is soon left alone: fewer than 100,000
// of its 3,000,000 iterations conflict. A forced scheme never backs off.
// RUN: %same --threads=2 %s -- 300 | FileCheck %s
// RUN: %same --threads=2 --specpar-scheme=trace %s -- 5 | FileCheck %s --check-prefix=FORCED
// CHECK: function=chain {{.*}} calls=300 {{.*}} conflicts={{[1-9][0-9]?[0-9]?[0-9]?[0-9]?}} {{.*}} backoffs={{[1-9]}}
// FORCED: function=chain {{.*}} calls=5 {{.*}} conflicts={{[1-9].*}} backoffs=0
#include "Inputs/test.h"

enum { N = 10000, CELLS = 16 };
static uint64_t cells[CELLS];

// The addresses depend on what the loop writes, so only speculation can find the conflicts.
KERNEL void chain(uint64_t *state, int n) {
  for (int i = 0; i < n; i++) {
    const uint64_t x = churn(state[i % CELLS] + i);
    state[x % CELLS] = x;
  }
}

SEQUENTIAL int main(int argc, char **argv) {
  for (int calls = atoi(argv[argc - 1]); calls > 0; calls--)
    chain(cells, N);
  SHOW(cells);
}
