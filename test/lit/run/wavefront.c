// Wavefronts with several lags, and shapes that only the check on entry can refuse.
// RUN: %same --specpar-scheme=wavefront %s | FileCheck %s
// CHECK-DAG: threads=2 function=lagging {{.*}} parallel_calls={{[1-9]}} {{.*}} guard_failures=2
// CHECK-DAG: threads=2 function=backwards {{.*}} parallel_calls={{[1-9]}} {{.*}} guard_failures=2
// CHECK-DAG: threads=2 function=seidel {{.*}} parallel_calls={{[1-9]}} {{.*}} guard_failures=0
// CHECK-DAG: threads=2 function=triangle {{.*}} parallel_calls={{[1-9]}} {{.*}} guard_failures=2
// CHECK-DAG: threads=2 function=before_and_after {{.*}} parallel_calls={{[1-9]}} {{.*}} guard_failures=3
// CHECK-DAG: threads=2 function=skipped_rows {{.*}} parallel_calls={{[1-9]}} {{.*}} guard_failures=0
#include "Inputs/test.h"

enum { ROWS = 60, COLUMNS = 400, MARGIN = 40 };
static uint64_t grid[ROWS * COLUMNS], edge[ROWS];

#define ROW_LOOP for (long i = 2; i < rows; i++)
#define COLUMN_LOOP for (long j = MARGIN; j < width - MARGIN; j++)
#define AT(i, j) a[(i) * width + (j)]

KERNEL void lagging(uint64_t *a, long rows, long width, long up, long ahead) {
  ROW_LOOP
  COLUMN_LOOP
  AT(i, j) = mix(AT(i, j - 1) + AT(i - up, j + ahead) + AT(i - 1, j));
}

KERNEL void seidel(uint64_t (*a)[COLUMNS]) {
  for (int i = 1; i < ROWS - 1; i++)
    for (int j = 3; j < COLUMNS - 3; j++)
      a[i][j] = mix(a[i - 1][j + 2] + a[i][j - 1] + a[i + 1][j - 3] + a[i + 1][j + 1]);
}

KERNEL void backwards(uint64_t *a, long rows, long width, long ahead) {
  ROW_LOOP
  for (long j = width - MARGIN; j > MARGIN; j--)
    AT(i, j) = mix(AT(i, j + 1) + AT(i - 1, j - ahead) + AT(i - 1, j));
}

KERNEL void triangle(uint64_t *a, long rows, long width, long slope) {
  ROW_LOOP
  for (long j = 1 + slope * i; j < width - 1; j++)
    AT(i, j) = mix(AT(i, j - 1) + AT(i - 1, j + 1));
}

KERNEL void before_and_after(uint64_t *a, long rows, long width, long first, long last) {
  ROW_LOOP {
    uint64_t h = AT(i - 1, first);
    COLUMN_LOOP
    AT(i, j) = h = mix(h + AT(i - 1, j));
    AT(i, last) = h + 1;
  }
}

KERNEL void skipped_rows(uint64_t *a, const uint64_t *restrict skip, long rows, long width) {
  ROW_LOOP
  if (skip[i] % 3)
    COLUMN_LOOP
  AT(i, j) = mix(AT(i, j - 1) + AT(i - 1, j + 1) + AT(i - 2, j + 3));
}

#define THEN_SHOW(call) call, puts(#call), SHOW(grid)

SEQUENTIAL int main(void) {
  randomise(grid, ROWS * COLUMNS);
  randomise(edge, ROWS);
  static const long AHEAD[] = {-30, -1, 0, 1, 8, 9, 30};
  for (int k = 0; k < 7; k++) {
    THEN_SHOW(lagging(grid, ROWS, COLUMNS, 1 + k % 2, AHEAD[k]));
    THEN_SHOW(backwards(grid, ROWS, COLUMNS, AHEAD[k]));
  }
  THEN_SHOW(seidel((void *)grid));
  for (int slope = 0; slope < 5; slope += 2)
    THEN_SHOW(triangle(grid, ROWS, COLUMNS, slope));
  THEN_SHOW(before_and_after(grid, ROWS, COLUMNS, MARGIN + 2, 1));
  THEN_SHOW(before_and_after(grid, ROWS, COLUMNS, COLUMNS / 2, 1));
  THEN_SHOW(before_and_after(grid, ROWS, COLUMNS, 1, 1));
  THEN_SHOW(before_and_after(grid, ROWS, COLUMNS, 0, MARGIN));
  THEN_SHOW(skipped_rows(grid, edge, ROWS, COLUMNS));
}
