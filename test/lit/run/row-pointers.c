// Rows that are reached through pointers run in parallel, unless two of them share memory.
// RUN: %same --specpar-scheme=inspect %s | FileCheck %s --check-prefix=INSPECT
// RUN: %same --specpar-scheme=trace %s | FileCheck %s --check-prefix=TRACE
// INSPECT: threads=2 function=update {{.*}} calls=2 parallel_calls={{[12]}} {{.*}} guard_failures={{[1-9]}}
// TRACE: threads=2 function=update {{.*}} calls=2 parallel_calls={{[12]}} {{.*}} conflicts={{[1-9]}}
#include "Inputs/test.h"

enum { ROWS = 64, COLUMNS = 101 };
static uint64_t cells[ROWS][COLUMNS];

KERNEL void update(uint64_t **rows, int n, int m) {
  for (int i = 0; i < n; i++)
    for (int j = 0; j < m; j++)
      rows[i][j] = mix(rows[i][j] + i + j);
}

SEQUENTIAL int main(void) {
  uint64_t *rows[ROWS];
  for (int i = 0; i < ROWS; i++)
    rows[i] = cells[i * 7 % ROWS];
  update(rows, ROWS, COLUMNS);
  SHOW(cells);
  rows[ROWS - 1] = rows[0];
  update(rows, ROWS, COLUMNS);
  SHOW(cells);
}
