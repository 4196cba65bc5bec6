// `hash` forgets its start after two iterations, but its loop ends soon only for the right `low`.
// RUN: %same -O2 --specpar-scheme=static %s
#include <stdio.h>

enum { N = 200000 };
int out[N];

__attribute__((noinline)) void walk(int n, unsigned long low, unsigned long hash) {
  for (int i = 0; i < n; i++) {
    unsigned long high = (unsigned long)(i ^ 1) << 40, x = 1;
    out[i] = hash;
    for (unsigned long j = low; j != high + 3; j++)
      x = x * 31 + (j ^ x >> 7);
    hash = x;
    low = (unsigned long)((i + 1) ^ 1) << 40;
  }
}

int main(int argc, char **argv) {
  (void)argv;
  walk(N, (unsigned long)argc << 40, argc);
  printf("%d\n", out[N - 1]);
}
