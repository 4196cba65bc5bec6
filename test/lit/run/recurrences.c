// Values with no closed form are computed ahead, bit for bit as the loop would.
// RUN: %same --specpar-scheme=ranges %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=float_step {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=previous {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=previous_two {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=generator {{.*}} parallel_calls={{[1-9]}}
#include "Inputs/test.h"

enum { N = 3001 };
static uint64_t a[N], b[N];
static double samples[N];

// Adding 0.1 again and again rounds differently from multiplying by it.
KERNEL double float_step(double *out, int n, double x) {
  for (int i = 0; i < n; i++) {
    out[i] = x * (double)(churn(i) >> 40);
    x += 0.1;
  }
  return x;
}

KERNEL uint64_t previous(uint64_t *out, const uint64_t *in, int n, uint64_t last) {
  for (int i = 0; i < n; i++) {
    const uint64_t now = in[i];
    out[i] = mix(now - last);
    last = now;
  }
  return last;
}

KERNEL void previous_two(uint64_t *out, const uint64_t *in, int n) {
  uint64_t older = 1, old = 2;
  for (int i = 0; i < n; i++) {
    const uint64_t now = in[i];
    out[i] = mix(now + 3 * old + 5 * older);
    older = old;
    old = now;
  }
}

KERNEL uint64_t generator(uint64_t *out, int n, uint64_t state) {
  for (int i = 0; i < n; i++) {
    state = state * 6364136223846793005 + 1442695040888963407;
    out[i] ^= churn(state);
  }
  return state;
}

SEQUENTIAL int main(void) {
  static const int SIZES[] = {0, 1, 2, 3, 9, N};
  randomise(a, N);
  for (int s = 0; s < 6; s++) {
    printf("%a\n", float_step(samples, SIZES[s], 0.3));
    printf("%lx\n", previous(b, a, SIZES[s], 9));
    previous_two(a, b, SIZES[s]);
    printf("%lx\n", generator(a, SIZES[s], s));
    SHOW(samples);
    SHOW(a);
  }
  // In place, what is read ahead is also written.
  printf("%lx\n", previous(a, a, N, 9));
  previous_two(a, a, N);
  SHOW(a);
}
