// Values used after the loop are those of its last iteration, or of the one that left it.
// RUN: %same --specpar-scheme=ranges %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s --check-prefixes=CHECK,EXIT
// CHECK-DAG: threads=2 function=last_value {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=last_pair {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=last_match {{.*}} parallel_calls={{[1-9]}}
// EXIT-DAG: threads=2 function=until {{.*}} parallel_calls={{[1-9]}}
#include "Inputs/test.h"

enum { N = 3001 };
static uint64_t a[N];

struct pair {
  double half;
  uint8_t low;
};

KERNEL uint64_t last_value(uint64_t *out, int n) {
  uint64_t last = 42;
  for (int i = 0; i < n; i++)
    out[i] = last = mix(out[i] + i);
  return last;
}

KERNEL struct pair last_pair(uint64_t *out, int n) {
  struct pair last = {0};
  for (int i = 0; i < n; i++) {
    last = (struct pair){(double)out[i] / 2, (uint8_t)out[i]};
    out[i] = mix(out[i]);
  }
  return last;
}

// Most chunks never assign it.
KERNEL int last_match(uint64_t *out, const uint64_t *keys, int n, uint64_t key) {
  int found = -1;
  for (int i = 0; i < n; i++) {
    out[i] = churn(out[i]);
    if (keys[i] == key)
      found = i;
  }
  return found;
}

KERNEL int until(uint64_t *out, int n, uint64_t key) {
  int i = 0;
  for (; i < n && out[i] != key; i++)
    out[i] = mix(out[i]);
  return i;
}

SEQUENTIAL int main(void) {
  static const int SIZES[] = {0, 1, 2, 100, N};
  static uint64_t keys[N];
  randomise(keys, N);
  for (int s = 0; s < 5; s++) {
    const int n = SIZES[s];
    printf("%lx\n", last_value(a, n));
    const struct pair pair = last_pair(a, n);
    printf("%a %d\n", pair.half, pair.low);
    printf("%d\n", last_match(a, keys, n, keys[50]));
    printf("%d\n", until(a, n, a[2900]));
    printf("%d\n", until(a, n, 1));
    SHOW(a);
  }
}
