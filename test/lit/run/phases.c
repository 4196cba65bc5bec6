// Under default settings a loop is tried again after it has failed, and the statistics show the
// way through the decision tree.
// RUN: %same --threads=2 %s | %holds "guard_failures > 0 and backoffs > 0 and parallel_calls > 0"
// RUN: FileCheck %s < %t.same/specpar.2.json
// CHECK: "features"
// CHECK: "trips": 20000,
// CHECK: "iteration_ps": {{[1-9]}}
// CHECK: "decision"
// CHECK-NEXT: "parallel": "{{.*}}yes",
// CHECK-NEXT: "scheme": "{{[a-z_]+ (<=|>) [0-9]+.*: .*}}ranges
// CHECK-NEXT: "threads":
// CHECK-NEXT: "chunk": "{{.*}}1/
#include "Inputs/test.h"

enum { N = 20000, CALLS = 300 };
static uint64_t cells[2 * N];

KERNEL void map(uint64_t *out, const uint64_t *in, int n) {
  for (int i = 0; i < n; i++)
    out[i] = churn(in[i] + i);
}

SEQUENTIAL int main(void) {
  for (int call = 0; call < CALLS; call++)
    map(cells + (call < CALLS / 10 ? 1 : N), cells, N);
  SHOW(cells);
}
