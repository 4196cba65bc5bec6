// One loop that is independent, and long enough to repay a team of threads.
#include <stdio.h>

enum { N = 1 << 20 };
static unsigned long data[N];

__attribute__((noinline)) void fill(unsigned long *out, int n) {
  for (int i = 0; i < n; i++) {
    unsigned long x = i;
    for (int round = 0; round < 100; round++)
      x = (x ^ (x >> 29)) * 0x9e3779b97f4a7c15 + round;
    out[i] = x;
  }
}

int main(int argc, char **argv) {
  (void)argv;
  fill(data, N - argc);
  printf("result %lx\n", data[argc] ^ data[N / 2 + argc]);
  return 0;
}
