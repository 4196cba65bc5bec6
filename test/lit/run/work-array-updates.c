// An inner loop updates a work array, so its reads and writes are recorded as whole ranges. An update
// of an element that the iteration has not filled must still count as a read of older data.
// RUN: %same --threads=2,3 --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=filled {{.*}} parallel_calls={{[1-9]}} {{.*}} conflicts=0
// CHECK-DAG: threads=2 function=overrun {{.*}} iterations=600 iterations_committed_by_workers=0 conflicts={{[1-9]}}
#include "Inputs/test.h"

enum { N = 600, W = 24 };
static uint64_t in[N], out[N], work[2 * W];

#define UPDATE(name)                                                                               \
  KERNEL void name(uint64_t *t, int n, int written, int updated) {                                 \
    for (int i = 0; i < n; i++) {                                                                  \
      uint64_t h = 0;                                                                              \
      for (int j = 0; j < written; j++)                                                            \
        t[j] = mix(in[i] + j);                                                                     \
      for (int j = 0; j < updated; j++)                                                            \
        t[j] = mix(t[j] + i);                                                                      \
      for (int j = updated - 1; j >= 0; j--)                                                       \
        h = mix(h ^ t[j]);                                                                         \
      out[i] = h;                                                                                  \
    }                                                                                              \
  }

UPDATE(filled)
UPDATE(overrun)

SEQUENTIAL int main(int argc, char **argv) {
  (void)argv;
  const int width = argc > 1 ? W / 2 : W;
  randomise(in, N);
  filled(work, N, width, width);
  SHOW(out);
  overrun(work, N, width, width + 1);
  SHOW(out);
  SHOW(work);
}
