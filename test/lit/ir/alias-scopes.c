// Only the body that runs after the arguments were found apart may assume that they are.
// RUN: %raw-ir | %opt -passes=spec-par -S -o %t.ll
// RUN: llvm-extract --rfunc='apart$' -S %t.ll -o - | FileCheck %s --check-prefix=APART
// RUN: llvm-extract --delete --rfunc='apart$' -S %t.ll -o - \
// RUN:   | FileCheck %s --implicit-check-not='!noalias'
// RUN: %raw-ir | %opt -passes='spec-par<scheme=trace>' -S \
// RUN:   | FileCheck %s --check-prefix=TRACED --implicit-check-not='!noalias'

// APART: define {{.*}} @multiply.specpar.{{[0-9]+}}.apart(
// APART-DAG: store i64 {{.*}} !alias.scope ![[#OUT:]], !noalias ![[#IN:]]
// APART-DAG: load i64, {{.*}} !alias.scope ![[#IN]], !noalias ![[#OUT]]
// CHECK: define {{.*}} @multiply(
// CHECK: define {{.*}} @multiply.specpar.{{[0-9]+}}(
// TRACED: define {{.*}} @multiply.specpar.{{[0-9]+}}.traced(
void multiply(long *out, const long *in, long n, long m) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      out[i] += in[i * m + j] * j;
}
