// An affine inner loop is recorded as one range, ahead of a loop that has no hook in it.
// RUN: %raw-ir | %opt -passes='spec-par<scheme=trace>' -S \
// RUN:   | llvm-extract --rfunc='^rows.specpar.14.traced$' -S \
// RUN:   | FileCheck %s --implicit-check-not='call {{.*}}@__specpar'

// CHECK: define {{.*}}.traced(
// CHECK: call void @__specpar_range(ptr %{{.*}}, i32 1, ptr %{{.*}}, i64 8, i64 24, i64 %
// CHECK: {{^}}[[INNER:[^: ]+]]:
// CHECK-NOT: {{^[^ ]+}}:
// CHECK: store i64
// CHECK-NOT: {{^[^ ]+}}:
// CHECK: br i1 {{.*}} label %[[INNER]],
void rows(long **row, long n, long m) {
  for (long i = 0; i < n; i++)
    for (long j = 0; j < m; j++)
      row[i][3 * j] += i;
}
