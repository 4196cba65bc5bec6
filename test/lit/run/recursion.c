// Recursive callees: updates whose order shows, arguments by value, and pointers to callers' locals.
// RUN: %same --specpar-scheme=ranges %s | FileCheck %s --check-prefixes=RANGES
// RUN: %same --specpar-scheme=trace %s | FileCheck %s --check-prefixes=TRACE
// RANGES-DAG: threads=2 function=ordered {{.*}} parallel_calls={{[1-9]}}
// RANGES-DAG: threads=2 function=by_value {{.*}} parallel_calls={{[1-9]}}
// RANGES-DAG: threads=2 function=out_parameter {{.*}} parallel_calls={{[1-9]}}
// TRACE-DAG: threads=2 function=out_parameter {{.*}} parallel_calls={{[1-9]}}
// TRACE-DAG: threads=2 function=held_across_calls {{.*}} conflicts={{[1-9]}}
#include "Inputs/test.h"

enum { N = 400 };
static uint64_t keys[N], out[N], digest;
static double total;

static void visit(uint64_t key, int depth) {
  const uint64_t h = churn(key);
  digest = digest * 31 + h;
  if (depth) {
    visit(h, depth - 1);
    total = total * 0.5 + h;
    if (h & 1)
      visit(h + 1, depth - 1);
  }
  digest = digest * 7 + depth;
}

KERNEL void ordered(const uint64_t *x, int n) {
  for (int i = 0; i < n; i++)
    visit(x[i], 3);
}

static uint64_t swap_in(uint64_t *cell, uint64_t key, int depth) {
  const uint64_t saved = *cell;
  *cell = saved * 3 + churn(key);
  if (depth) {
    swap_in(cell, key + 1, depth - 1);
    swap_in(cell, key + 2, depth - 1);
  }
  *cell = *cell * 5 + saved;
  return key;
}

KERNEL void held_across_calls(const uint64_t *x, int n) {
  for (int i = 0; i < n; i++)
    swap_in(&digest, x[i], 2);
}

struct state {
  uint64_t words[5];
};

static struct state descend(struct state s, int depth) {
  s.words[depth] = mix(s.words[0] + s.words[4]);
  if (!depth)
    return s;
  const struct state left = descend(s, depth - 1);
  s.words[4] += left.words[0];
  const struct state right = descend(s, depth - 1);
  s.words[0] ^= right.words[0] + s.words[depth - 1];
  return s;
}

KERNEL void by_value(uint64_t *y, struct state *states, int n) {
  for (int i = 0; i < n; i++)
    y[i] = descend(states[i], 3).words[0];
}

static void count_leaves(uint64_t key, int depth, uint64_t *result) {
  uint64_t left = 1, right = 2;
  if (depth) {
    count_leaves(mix(key), depth - 1, &left);
    count_leaves(mix(key + 1), depth - 1, &right);
  }
  *result += mix(left * 3 + right + key);
}

KERNEL void out_parameter(uint64_t *y, const uint64_t *x, int n) {
  for (int i = 0; i < n; i++) {
    uint64_t result = 0;
    count_leaves(x[i], 3, &result);
    y[i] = result;
  }
}

SEQUENTIAL int main(void) {
  static struct state states[N];
  randomise(keys, N);
  randomise(states->words, 5);
  for (int i = 0; i < N; i++)
    states[i].words[4] = keys[i];
  ordered(keys, N);
  printf("%lx %a\n", digest, total);
  held_across_calls(keys, N);
  printf("%lx\n", digest);
  by_value(out, states, N);
  SHOW(out), SHOW(states);
  out_parameter(out, keys, N);
  SHOW(out);
}
