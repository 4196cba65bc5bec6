// Loops that are not counted loops run in parallel under every ordered scheme. By default they get
// parallel code, and timing decides whether it runs.
// DEFINE: %{scheme} =
// DEFINE: %{check} = %same --threads=2,3,8 --specpar-scheme=%{scheme} %s | FileCheck %s
// REDEFINE: %{scheme} = repair
// RUN: %{check}
// REDEFINE: %{scheme} = serial-commit
// RUN: %{check}
// REDEFINE: %{scheme} = pipelined-commit
// RUN: %{check}
// REDEFINE: %{scheme} = in-place
// RUN: %{check}
// REDEFINE: %{scheme} = forward
// RUN: %{check}
// RUN: %same --threads=2 %s | FileCheck %s --check-prefix=DEFAULT
// DEFAULT-COUNT-7: loop parallelised
#include "Inputs/test.h"

#include <string.h>

enum { N = 4000 };
static uint64_t values[N], results[N], generator = 1;
static unsigned char stream[N * 12];
static struct node {
  struct node *next;
  uint64_t value;
} nodes[N];

// CHECK: function=until_found {{.*}} parallel_calls={{[1-9]}}
KERNEL uint64_t until_found(uint64_t x) {
  while (churn(x) % 3001)
    x += 2;
  return x;
}

// What later iterations stored must be gone.
// CHECK: function=leave_by_goto {{.*}} parallel_calls={{[1-9]}}
KERNEL int leave_by_goto(uint64_t *out, const uint64_t *in, int n) {
  int i = 0;
  for (; i < n; i++) {
    out[i] = churn(in[i]);
    if (out[i] == churn(in[n / 2]))
      goto found;
    if (out[i] == 1)
      return -2;
  }
  return -1;
found:
  return i;
}

// CHECK: function=walk {{.*}} parallel_calls={{[1-9]}}
KERNEL uint64_t walk(struct node *node) {
  uint64_t sum = 0;
  for (; node; node = node->next)
    sum += node->value = churn(node->value);
  return sum;
}

// CHECK: function=read_records {{.*}} parallel_calls={{[1-9]}}
KERNEL void read_records(const unsigned char *record, uint64_t *out) {
  for (; *record; record += *record) {
    uint64_t x = 0;
    for (int at = 1; at < *record; at++)
      x = churn(x + record[at]);
    *out++ = x;
  }
}

// The generator is in memory, where `out` might point.
// CHECK: function=draw {{.*}} parallel_calls={{[1-9]}}
KERNEL void draw(uint64_t *out, int n) {
  for (int i = 0; i < n; i++) {
    generator = generator * 6364136223846793005 + 1;
    out[i] = churn(generator);
  }
}

// CHECK: function=lower_bound {{.*}} parallel_calls={{[1-9]}}
KERNEL uint64_t lower_bound(const uint64_t *in, int n) {
  uint64_t best = UINT64_MAX;
  for (int i = 0; i < n; i++) {
    uint64_t cost = 0;
    for (int step = 0; step < 8 && cost < best; step++)
      cost += churn(in[i] + step) >> 8;
    if (cost < best)
      best = cost;
  }
  return best;
}

// CHECK: function=with_stack_array {{.*}} parallel_calls={{[1-9]}}
KERNEL void with_stack_array(uint64_t *out, int n) {
  for (int i = 0; i < n; i++) {
    const int length = 1 + i % 9;
    uint64_t row[length];
    for (int j = 0; j < length; j++)
      row[j] = churn(out[i] + j);
    out[i] = row[row[0] % length];
  }
}

SEQUENTIAL int main(void) {
  randomise(values, N);
  unsigned char *record = stream;
  for (int i = 0; i < N; i++) {
    nodes[i] = (struct node){i + 1 < N ? &nodes[i + 1] : NULL, i};
    *record = 2 + values[i] % 7;
    memcpy(record + 1, &values[i], *record - 1);
    record += *record;
  }
  printf("%llu\n", (unsigned long long)until_found(1));
  printf("%d\n", leave_by_goto(results, values, N));
  SHOW(results);
  printf("%llu\n", (unsigned long long)walk(nodes));
  read_records(stream, results);
  SHOW(results);
  draw(results, N);
  SHOW(results);
  printf("%llu %llu\n", (unsigned long long)generator, (unsigned long long)lower_bound(values, N));
  with_stack_array(results, N);
  SHOW(results);
}
