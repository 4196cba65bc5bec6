/* One loop for each verdict. With an argument, `chain` has no dependence. */
#include <stdio.h>

#define APART __attribute__((noinline))
enum { N = 20000, WORK = 32 };

static long data[N + 1], out[N];
static int previous[N], seldom[N];
long scratch[WORK];
int length = N, width = WORK;

static inline long mix(long x) {
  unsigned long bits = x;
  for (int round = 0; round < 12; round++)
    bits = (bits ^ bits >> 7) * 2654435761U + round;
  return (long)(bits >> 1);
}

APART void independent(long *to, const long *from, int n) {
  for (int i = 0; i < n; i++)
    to[i] = mix(from[i] + i);
}

APART void chain(long *a, const int *from, int n) {
  for (int i = 1; i < n; i++) {
    long earlier = a[from[i]];
    a[i] = mix(earlier);
  }
}

APART void rare(long *a, const int *from, int n) {
  for (int i = 1; i < n; i++) {
    long earlier = a[from[i]];
    a[i] = mix(earlier);
  }
}

APART void work_array(long *to, int n, int m) {
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < m; j++)
      scratch[j] = mix(i + j);
    to[i] ^= scratch[to[i] % m];
  }
}

APART void brief(long *to, int n) {
  for (int i = 0; i < n; i++)
    to[i] ^= i;
}

APART void unused(long *to, int n) {
  for (int i = 0; i < n; i++)
    to[i] = mix(to[i]);
}

int main(int argc, char **argv) {
  (void)argv;
  for (int i = 1; i < N; i++) {
    previous[i] = argc > 1 ? i : i - 1;
    seldom[i] = i % 500 ? i : i - 3;
  }
  independent(data, out, length);
  chain(data, previous, length);
  rare(data, seldom, length);
  independent(out, data, length);
  work_array(out, length / 20, width);
  brief(out, width);
  if (argc > 1)
    unused(out, length);
  unsigned long sum = 0;
  for (int i = 0; i < N; i++)
    sum = sum * 31 + out[i];
  return printf("%lu\n", sum) < 0;
}
