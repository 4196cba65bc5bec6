// A work array is filled block by block. The last block may be short, so footprints are vague, and
// the block size is a global that LLVM shrinks to one bit.
// RUN: %same --threads=2,3 --specpar-scheme=inspect %s | FileCheck %s
// CHECK: threads=2 function=blocked {{.*}} parallel_calls=1 {{.*}} guard_failures=0
#include "Inputs/test.h"

enum { N = 200, M = 100, BLOCK = 32 };
static uint64_t rows[N][M], work[4 * BLOCK];
static unsigned short block;

KERNEL void blocked(int n, int m) {
  for (int i = 0; i < n; i++) {
    for (int first = 0; first < m; first += block) {
      const int last = first + block > m ? m - 1 : first + block - 1;
      for (int j = first; j <= last; j++)
        work[j - first] = mix(rows[i][j] + j);
      for (int j = first; j <= last; j++)
        rows[i][j] = work[last - j] ^ work[0];
    }
  }
}

SEQUENTIAL int main(int argc, char **argv) {
  (void)argv;
  if (argc > 0)
    block = BLOCK;
  randomise(rows[0], M);
  blocked(N - argc, M - argc);
  SHOW(rows);
}
