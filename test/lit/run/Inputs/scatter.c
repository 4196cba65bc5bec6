// An indirect write with no conflict, long enough to repay a team under default settings.
#include "test.h"

enum { N = 20000 };
static uint64_t values[N];
static int indices[N];

KERNEL void scatter(uint64_t *out, const int *to, int n) {
  for (int i = 0; i < n; i++)
    out[to[i]] = churn(churn(out[to[i]] + i));
}

SEQUENTIAL int main(void) {
  permute(indices, N);
  for (int call = 0; call < 30; call++)
    scatter(values, indices, N);
  SHOW(values);
}
