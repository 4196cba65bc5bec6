// Sums and histograms in memory, also where the loop's other accesses reach the same bytes.
// RUN: %same --threads=2,3 --specpar-scheme=ranges %s | FileCheck %s --check-prefixes=CHECK,RANGES
// RUN: %same --threads=2,3 --specpar-scheme=trace %s | FileCheck %s --check-prefixes=CHECK,TRACE
// CHECK-DAG: threads=2 function=two_tables {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=ranks {{.*}} parallel_calls={{[1-9]}}
// RANGES-DAG: threads=2 function=sum_in_memory {{.*}} parallel_calls=1 {{.*}} guard_failures=3
// RANGES-DAG: threads=2 function=histogram {{.*}} parallel_calls=1 {{.*}} guard_failures=1
// RANGES-DAG: threads=2 function=fields {{.*}} parallel_calls=1 {{.*}} guard_failures=1
// TRACE-DAG: threads=2 function=sum_in_memory {{.*}} parallel_calls={{[1-9]}} {{.*}} conflicts={{[1-9]}}
// TRACE-DAG: threads=2 function=histogram {{.*}} parallel_calls={{[1-9]}} {{.*}} conflicts={{[1-9]}}
// TRACE-DAG: threads=2 function=fields {{.*}} parallel_calls={{[1-9]}} {{.*}} conflicts={{[1-9]}}
// TRACE-DAG: threads=2 function=gather_and_sum {{.*}} parallel_calls={{[1-9]}} {{.*}} conflicts={{[1-9]}}
#include "Inputs/test.h"

enum { N = 3000, BINS = 16 };
static double data[N + BINS], other[N], bins[BINS];
static uint64_t keys[N];
static struct totals {
  double sum, scale, squares;
} totals = {0, 0.1, 0};

#define NOISE(x) ((double)(int32_t)churn((uint64_t)(int64_t)(x) + i) / 3e7)

KERNEL void sum_in_memory(double *total, double *to, const double *in, int n) {
  for (int i = 0; i < n; i++) {
    const double v = NOISE(in[i]);
    *total += v;
    to[i] = v;
  }
}

KERNEL void histogram(double *table, const double *in, int n) {
  for (int i = 0; i < n; i++) {
    const uint64_t h = churn((uint64_t)(int64_t)in[i] + i);
    table[h % BINS] = table[h % BINS] * 0.5 + (h >> 50);
  }
}

KERNEL void two_tables(double *first, double *second, const uint64_t *in, int n) {
  for (int i = 0; i < n; i++) {
    const uint64_t h = churn(in[i]);
    first[h % BINS] += h >> 50;
    if (h & 64)
      second[(h >> 8) % BINS] *= 0.75;
  }
}

KERNEL void fields(struct totals *t, const double *in, int n) {
  for (int i = 0; i < n; i++) {
    const double v = NOISE(*in) * t->scale;
    t->sum += v;
    t->squares += v * v;
  }
}

KERNEL void ranks(int *rank, int *counts, const uint64_t *in, int n) {
  for (int i = 0; i < n; i++)
    rank[i] = counts[churn(in[i]) % BINS]++;
}

KERNEL void gather_and_sum(double *total, const double *in, const int *index, int n) {
  for (int i = 0; i < n; i++)
    *total += NOISE(in[index[i]]);
}

SEQUENTIAL int main(void) {
  static int rank[N + BINS], counts[BINS], index[N];
  randomise(keys, N);
  permute(index, N);
  sum_in_memory(bins, other, data, N);
  sum_in_memory(data + N / 2, other, data, N);
  sum_in_memory(other + N / 2, other, data, N);
  sum_in_memory(data + N - 1, data, data, N);
  histogram(bins, data, N);
  histogram(data + N / 2, data, N);
  two_tables(bins, other, keys, N);
  two_tables(bins, bins, keys, N);
  two_tables(data, data + 3, keys, N);
  fields(&totals, data, N);
  fields(&totals, &totals.sum, N);
  ranks(rank, counts, keys, N);
  SHOW(rank);
  ranks(rank, rank + N / 2, keys, N);
  gather_and_sum(bins, data, index, N);
  gather_and_sum(data + 77, data, index, N);
  SHOW(data), SHOW(other), SHOW(bins), SHOW(rank), SHOW(counts);
  printf("%a %a\n", totals.sum, totals.squares);
}
