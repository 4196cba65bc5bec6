// A store may change the type of allocated memory, so types do not keep these accesses apart.
// RUN: %same -O2 %s
// RUN: %same -O2 --specpar-scheme=ranges %s
#include <stdio.h>
#include <stdlib.h>

enum { N = 4000000 };

__attribute__((noinline)) void narrow(float *to, const double *from, int n) {
  for (int i = 0; i < n; i++)
    to[i] = from[i];
}

int main(void) {
  double *samples = malloc(N * sizeof *samples), sum = 0;
  for (int i = 0; i < N; i++)
    samples[i] = i % 1000;
  narrow((float *)samples, samples, N);
  for (int i = 0; i < N; i++)
    sum += ((float *)samples)[i];
  printf("%g\n", sum);
}
