// A call into another file needs LTO, of either kind.
// DEFINE: %{same} = %same --threads=2,3 --specpar-scheme=inspect %s %S/Inputs/other-file.c
// RUN: %{same} -flto | FileCheck %s
// RUN: %{same} -flto=thin | FileCheck %s
// RUN: %{same} --threads=1 | FileCheck %s --check-prefix=APART
// CHECK: threads=2 function=digest_all {{.*}} parallel_calls=1
// APART: loop not parallelised: it makes a call to 'digest' {{.*}} -flto would help
#include "Inputs/test.h"

enum { N = 2000 };
static uint64_t a[N];

uint64_t digest(uint64_t key, int length);
void show_work(void);

KERNEL void digest_all(uint64_t *y, int n, int length) {
  for (int i = 0; i < n; i++)
    y[i] = digest(y[i], length);
}

SEQUENTIAL int main(int argc, char **argv) {
  (void)argv;
  randomise(a, N);
  digest_all(a, N, 14 + argc);
  SHOW(a);
  show_work();
}
