// A cursor in memory is reset through a pointer. A chunk that has missed this must not store past
// the end of the buffer.
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// RUN: %same --specpar-scheme=in-place %s | FileCheck %s
// CHECK: function=append {{.*}} parallel_calls=1
#include "Inputs/test.h"

#include <string.h>

enum { N = 40000, SIZE = 40 };
static uint64_t memory[N + 1];
static int targets[N], lengths[N];

KERNEL void append(char *restrict buffer, uint64_t *out, uint64_t *cursor, int n) {
  for (int i = 0; i < n; i++) {
    const uint64_t x = churn(churn(churn(churn(i))));
    memset(buffer + *cursor, 0xff, SIZE);
    *cursor += lengths[i];
    out[targets[i]] = x * !lengths[i];
  }
}

SEQUENTIAL int main(void) {
  char *buffer = calloc(SIZE, 1);
  permute(targets, N);
  for (int i = N / 2; i < N; i++) {
    lengths[i] = SIZE;
    targets[i] = N;
  }
  append(buffer, memory, memory + N, N);
  show("buffer", buffer, SIZE);
  SHOW(memory);
}
