// One loop for each kind of dependence, which the schemes treat differently. The argument names
// the loop to run.
#include "test.h"

#include <string.h>

enum { N = 512, CALLS = 40 };
static uint64_t cells[N + 1], results[N];
static int from[N], to[N];

// The first iteration outlasts a time slice, so others overlap it even on one processor.
static int rounds(int i) { return i ? 20 : 50000; }

// Reads first and writes last, so that neighbouring iterations overlap.
KERNEL void update(uint64_t *memory, uint64_t *restrict out, uint64_t kept, int n) {
  for (int i = 0; i < n; i++) {
    uint64_t x = memory[from[i]] + i;
    for (int round = 0; round < rounds(i); round++)
      x = churn(x);
    out[i] = x;
    memory[to[i]] = x & kept;
  }
}

// The other way round.
KERNEL void overwrite(uint64_t *memory, uint64_t *restrict out, int n) {
  for (int i = 0; i < n; i++) {
    uint64_t x = memory[to[i]] = i;
    for (int round = 0; round < rounds(i); round++)
      x = churn(x);
    out[i] = memory[from[i] + (x == 0)];
  }
}

SEQUENTIAL int main(int argc, char **argv) {
  const char *kind = argv[argc - 1];
  for (int i = 0; i < N; i++) {
    from[i] = to[i] = i;
    if (strcmp(kind, "flow") == 0 || strcmp(kind, "silent") == 0)
      to[i] = i + 1;
    else if (strcmp(kind, "rare") == 0)
      from[i] = i % 64 == 1 ? i - 1 : i;
    else if (strcmp(kind, "output") == 0)
      to[i] = N;
    else if (strcmp(kind, "anti") == 0)
      from[i] = i + 1;
  }
  for (int call = 0; call < CALLS; call++) {
    if (strcmp(kind, "anti") == 0)
      overwrite(cells, results, N);
    else
      update(cells, results, strcmp(kind, "silent") == 0 ? 0 : UINT64_MAX, N);
  }
  SHOW(cells);
  SHOW(results);
}
