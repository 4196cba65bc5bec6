// The first iteration sets a null pointer, through an alias, before it follows it.
// RUN: %same -O2 %s | FileCheck %s
// CHECK: loop parallelised
#include <stdio.h>

enum { N = 100000 };
int values[N], out[N], *slots[N];

__attribute__((noinline)) void fill(int **to, int **first, int n) {
  for (int i = 0; i < n; i++) {
    to[i] = &values[i];
    out[i] = **first + i;
  }
}

int main(void) {
  values[0] = 7;
  fill(slots, slots, N);
  printf("%d\n", out[N - 1]);
}
