// The heap, string functions and qsort in a loop's body.
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=temporary {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=small_or_large {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=sort_rows {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=grow {{.*}} parallel_calls={{[1-9]}} {{.*}} conflicts={{[1-9]}}
// CHECK-DAG: threads=2 function=strings {{.*}} parallel_calls={{[1-9]}} {{.*}} conflicts={{[1-9]}}
#include "Inputs/test.h"

#include <string.h>

enum { N = 800 };
static uint64_t keys[N], out[N], *blocks[N];
static char words[N][12], copies[N][12];

KERNEL void temporary(uint64_t *y, const uint64_t *x, int n) {
  for (int i = 0; i < n; i++) {
    const int m = 2 + x[i] % 30;
    uint64_t *t = malloc(m * sizeof *t), *zeros = calloc(m, sizeof *t), h = 0;
    for (int j = 0; j < m; j++)
      zeros[(t[j] = mix(x[i] + j)) % m]++;
    free(t);
    t = malloc(m * sizeof *t);
    for (int j = 0; j < m; j++)
      t[j] = mix(zeros[j]);
    for (int j = 0; j < m; j++)
      h = mix(h + t[m - 1 - j] + zeros[j]);
    free(zeros);
    free(t);
    y[i] = h;
  }
}

KERNEL void grow(uint64_t **p, const int *index, int n, int size) {
  for (int i = 0; i < n; i++) {
    uint64_t *block = realloc(p[index[i]], (size + 1) * sizeof *block);
    block[size] = churn(size ? block[size - 1] + i : i);
    p[index[i]] = block;
  }
}

KERNEL void small_or_large(uint64_t *y, const uint64_t *x, int n) {
  for (int i = 0; i < n; i++) {
    const int m = 1 + x[i] % 16;
    uint64_t *t = m > 8 ? malloc(m * sizeof *t) : blocks[i], h = 0;
    for (int j = 0; j < (m > 8 ? m : 2); j++)
      t[j] = mix(x[i] + j);
    h = churn(t[x[i] >> 63]);
    if (m > 8)
      free(t);
    y[i] = h;
  }
}

KERNEL void strings(uint64_t *y, char (*to)[12], char (*w)[12], int n) {
  for (int i = 0; i < n; i++) {
    const char *s = w[i], *t = w[(i * 7) % n], *first = strchr(s, 'b'), *last = strrchr(s, 'b');
    const char *high = memchr(s, -23, strnlen(s, 5));
    y[i] = churn(strlen(s) + 16 * (strcmp(s, t) > 0) + 32 * (strncmp(s, t, i % 4) < 0) +
                 64 * (memcmp(s, t, i % 9) < 0) + (first ? first - s + 1 : 0) * 128 +
                 (last ? last - s + 1 : 0) * 4096 + (high ? high - s + 1 : 0) * 65536);
    strcpy(to[i], s); // NOLINT(clang-analyzer-security.insecureAPI.strcpy): it is under test
  }
}

struct item {
  int key, position;
};

static int by_key(const void *a, const void *b) {
  return ((const struct item *)a)->key - ((const struct item *)b)->key;
}

KERNEL void sort_rows(struct item (*rows)[16], int n) {
  for (int i = 0; i < n; i++)
    qsort(rows[i], i % 17, sizeof **rows, by_key);
}

SEQUENTIAL int main(void) {
  static int index[N];
  static struct item rows[N][16];
  randomise(keys, N);
  permute(index, N);
  temporary(out, keys, N);
  SHOW(out);
  for (int size = 0; size < 6; size++)
    grow(blocks, index, N, size);
  index[N - 3] = index[2];
  grow(blocks, index, N, 6);
  small_or_large(out, keys, N);
  for (int i = 0; i < N - 3; i++)
    for (int j = 0; j < 7; j++)
      out[i] = mix(out[i] + blocks[index[i]][j]);
  SHOW(out);
  for (int i = 0; i < N; i++)
    for (int j = 0; j < 16; j++) {
      rows[i][j] = (struct item){mix(keys[i] + j) % 4, j};
      if (j < keys[i] % 12)
        words[i][j] = "ab\351"[mix(keys[i] + j) % 3];
    }
  strings(out, copies, words, N);
  SHOW(out), SHOW(copies);
  strings(out, words + 1, words, N - 1);
  SHOW(out), SHOW(words);
  sort_rows(rows, N);
  SHOW(rows);
}
