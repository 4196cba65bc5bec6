// Every scheme recovers from failures at chosen chunks, and at seeded ones.
// DEFINE: %{scheme} =
// DEFINE: %{run} = %same --threads=2,3,8 --specpar-scheme=%{scheme} %s
// DEFINE: %{check} = \
// DEFINE:   env SPECPAR_INJECT=0,7,8 %{run} > %t && \
// DEFINE:   %holds "parallel_calls > 0" < %t && FileCheck %s < %t && \
// DEFINE:   env SPECPAR_INJECT=1/5 SPECPAR_INJECT_SEED=3 %{run} \
// DEFINE:     | %holds "injected_failures > 0 and parallel_calls > 0"
// CHECK: injected_failures={{[1-3] }}
// REDEFINE: %{scheme} = static
// RUN: %{check}
// REDEFINE: %{scheme} = ranges
// RUN: %{check}
// REDEFINE: %{scheme} = wavefront
// RUN: %{check}
// REDEFINE: %{scheme} = inspect
// RUN: %{check}
// REDEFINE: %{scheme} = trace
// RUN: %{check}
// REDEFINE: %{scheme} = repair
// RUN: %{check}
// REDEFINE: %{scheme} = serial-commit
// RUN: %{check}
// REDEFINE: %{scheme} = pipelined-commit
// RUN: %{check}
// REDEFINE: %{scheme} = in-place
// RUN: %{check}
// REDEFINE: %{scheme} = forward
// RUN: %{check}

// There a failure means that the launcher runs the program again, sequentially.
// REDEFINE: %{scheme} = check-only
// RUN: %{run} | %holds "scheme == 'check-only' and parallel_calls > 0"
// RUN: env SPECPAR_INJECT=7 %{run} | %holds "calls > 0 and parallel_calls == 0"
#include "Inputs/test.h"

enum { ROWS = 64, COLUMNS = 200, CALLS = 30 };
static uint64_t grid[ROWS][COLUMNS];

// An iteration that ran twice, or not at all, would show.
KERNEL void stir(int rows, int columns) {
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < columns; j++)
      grid[i][j] = churn(grid[i][j] + i + j);
}

SEQUENTIAL int main(void) {
  for (int call = 0; call < CALLS; call++)
    stir(ROWS, COLUMNS);
  SHOW(grid);
}
