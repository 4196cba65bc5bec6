// Carried values that are replayed from the log: sums whose order shows, ties, signed zeros and NaN.
// RUN: %same --threads=2,3 --specpar-scheme=ranges %s | FileCheck %s
// RUN: %same --threads=2,3 --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=sum {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=nested_sums {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=sum_with_reset {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=last_match {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=running_sum {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=first_least {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=last_greatest {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=unordered_least {{.*}} parallel_calls={{[1-9]}}
#include "Inputs/test.h"

#include <math.h>

enum { N = 3001 };
static double x[N], out[N];
static uint64_t keys[N];

#define TERM(key) ((double)(int16_t)(key) * (double)(1ULL << ((key) >> 58)) / 3)

KERNEL double sum(const uint64_t *in, int n, double s) {
  for (int i = 0; i < n; i++) {
    const uint64_t h = churn(in[i]);
    s += TERM(h);
  }
  return s;
}

KERNEL double nested_sums(const uint64_t *in, int n) {
  double s = 0;
  long double wide = 1;
  for (int i = 0; i < n; i++) {
    for (int j = 0; j < (int)(in[i] & 3); j++) {
      const uint64_t h = churn(in[i] + j);
      s = s * 0.999 + TERM(h);
    }
    if (in[i] & 16)
      wide -= churn(in[i]) / 7.0L;
  }
  return s + (double)wide;
}

KERNEL double sum_with_reset(const uint64_t *in, int n) {
  double s = 0, longest = 0;
  for (int i = 0; i < n; i++) {
    const uint64_t h = churn(in[i]);
    s += TERM(h);
    if (h % 37 == 0) {
      longest = s > longest ? s : longest;
      s = (double)churn(h);
    }
  }
  return s + longest;
}

#define SEARCH(name, test)                                                                         \
  KERNEL int name(const double *in, int n, double *found) {                                        \
    double best = *found;                                                                          \
    int at = -1;                                                                                   \
    for (int i = 0; i < n; i++) {                                                                  \
      const double v = in[i];                                                                      \
      if (test) {                                                                                  \
        best = v;                                                                                  \
        at = i;                                                                                    \
      }                                                                                            \
    }                                                                                              \
    *found = best;                                                                                 \
    return at;                                                                                     \
  }
SEARCH(first_least, v < best)
SEARCH(last_greatest, v >= best)
SEARCH(unordered_least, !(v >= best))

KERNEL uint64_t last_match(const uint64_t *in, int n, uint64_t modulus) {
  uint64_t last = 7, before = 9;
  for (int i = 0; i < n; i++) {
    const uint64_t h = churn(in[i]);
    if (h % modulus == 0) {
      before = last;
      last = h;
    }
  }
  return last ^ before * 3;
}

KERNEL double running_sum(double *restrict to, const uint64_t *in, int n) {
  double s = 0;
  for (int i = 0; i < n; i++) {
    const uint64_t h = churn(in[i]);
    to[i] = s;
    s += TERM(h);
  }
  return s;
}

SEQUENTIAL int main(void) {
  randomise(keys, N);
  for (int n = 0; n <= N; n = 7 * n + 1) {
    printf("%a %a %a\n", sum(keys, n, -0.0), nested_sums(keys, n), sum_with_reset(keys, n));
    printf("%lx %lx\n", last_match(keys, n, 500), last_match(keys, n, -1));
    printf("%a\n", running_sum(out, keys, n));
    SHOW(out);
  }
  for (int round = 0; round < 4; round++) {
    for (int i = 0; i < N; i++)
      x[i] = keys[i] % 3 ? (keys[i] & 8 ? 0.0 : -0.0) : round % 2 ? keys[i] % 5 : 0.0;
    if (round >= 2)
      x[N / 2] = x[N - 900] = NAN;
    double a = 9, b = round == 2 ? NAN : -9, c = 9;
    printf("%d %d %d", first_least(x, N, &a), last_greatest(x, N, &b), unordered_least(x, N, &c));
    printf(" %a %a %a\n", a, b, c);
  }
}
