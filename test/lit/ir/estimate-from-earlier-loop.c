// The second loop's trip count comes from a variable of the first, which has no exit phi until the
// second loop's work is estimated.
// RUN: %specpar-cc -O2 -Xclang -llvm-verify-each -Rpass=spec-par -c %s -o %t.o 2>&1 | FileCheck %s
// CHECK-COUNT-2: loop parallelised

void scale(int *restrict a, int *restrict b, int *c, long n) {
  long i = 0, k = 5;
  do {
    if (i == n)
      return;
    b[i] = a[i] * 3;
    k += 3;
  } while (a[i++] != 7);
  for (long j = 0; j < k; j++)
    c[j] += j;
}
