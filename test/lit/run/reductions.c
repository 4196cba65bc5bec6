// Every integer reduction. The terms are such that a wrong identity would show, and so would a
// start value that is counted once per chunk.
// RUN: %same --specpar-scheme=static %s | FileCheck %s
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=sum {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=difference {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=narrow_sum {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=wide_sum {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=product {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=all_bits {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=any_bits {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=parity {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=count_if {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=least {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=greatest {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=least_unsigned {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=greatest_unsigned {{.*}} parallel_calls={{[1-9]}}
#include "Inputs/test.h"

#include <sys/param.h>

enum { N = 3001 };
static uint64_t a[N];

#define REDUCTIONS(X)                                                                              \
  X(sum, uint64_t, r + x, 5)                                                                       \
  X(difference, uint32_t, r - (uint32_t)x, 5)                                                      \
  X(narrow_sum, uint8_t, r + (uint8_t)x, 5)                                                        \
  X(wide_sum, unsigned __int128, r + x, 5)                                                         \
  X(product, uint64_t, r *(x | 1), 3)                                                              \
  X(all_bits, uint64_t, r &(x | 0xff00), 0xf0f0)                                                   \
  X(any_bits, uint64_t, r | (x & 0xff00), 1)                                                       \
  X(parity, uint64_t, r ^ x, 5)                                                                    \
  X(count_if, int, x % 3 ? r : r + 1, 5)                                                           \
  X(least, int64_t, MIN(r, (int64_t)(x >> 1)), INT64_MAX)                                          \
  X(greatest, int64_t, MAX(r, (int64_t)(x | 1UL << 63)), INT64_MIN)                                \
  X(least_unsigned, uint64_t, MIN(r, x | 1UL << 63), UINT64_MAX)                                   \
  X(greatest_unsigned, uint64_t, MAX(r, x >> 1), 0)

#define DEFINE_LOOP(name, type, next, start)                                                       \
  KERNEL type name(const uint64_t *in, int n, type r) {                                            \
    for (int i = 0; i < n; i++) {                                                                  \
      const uint64_t x = in[i];                                                                    \
      r = (next);                                                                                  \
    }                                                                                              \
    return r;                                                                                      \
  }
REDUCTIONS(DEFINE_LOOP)

#define CALL(name, type, next, start)                                                              \
  {                                                                                                \
    const type result = name(a, n, start);                                                         \
    show(#name, &result, sizeof result);                                                           \
  }

SEQUENTIAL int main(void) {
  randomise(a, N);
  for (int n = 0; n <= N; n = 3 * n + 1) {
    REDUCTIONS(CALL)
  }
}
