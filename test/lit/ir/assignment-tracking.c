// A copy of a local must not share its DIAssignID, or SROA edits the host's debug records.
// RUN: %specpar-cc -O1 -g --specpar-scheme=static -Rpass=spec-par -fno-caret-diagnostics \
// RUN:   -Xclang -llvm-verify-each -c %s -o /dev/null 2>&1 | FileCheck %s

void pick(int *restrict y, const int *x, int n) {
  // CHECK: assignment-tracking.c:[[@LINE+1]]:3: remark: loop parallelised
  for (int i = 0; i < n; i++) {
    int t[8];
    for (int j = 0; j < 8; j++)
      t[j] = x[i] * j;
    y[i] = t[x[i] & 7];
  }
}
