// A loop that ends in a window of one chunk, after many of those, is not resumed past its end.
// RUN: env SPECPAR_CHUNK=100000 %same --threads=2 --specpar-scheme=repair %s \
// RUN:   | %holds "calls == 44 and parallel_calls > 0"
#include "Inputs/test.h"

enum { N = 1 << 18 };
static uint64_t cells[2 * N];

KERNEL void fill(uint64_t *out, int n) {
  for (int i = 0; i < n; i++)
    out[i] += mix(i);
}

SEQUENTIAL int main(void) {
  for (int n = N; n > 25; n = n * 4 / 5 + 2)
    fill(cells, n);
  SHOW(cells);
}
