// Hooks are inlined: an access calls the runtime only when its page is not in the cache.
// RUN: %raw-ir | %opt -passes='spec-par<scheme=trace>' -S -o %t.ll
// RUN: llvm-extract --rfunc='traced$' -S %t.ll -o - | FileCheck %s --implicit-check-not='call '
// RUN: not grep '@hook_' %t.ll

// CHECK: define {{.*}} @scatter.specpar.{{[0-9]+}}.traced(
// CHECK: br i1 %{{.*}}, label %[[HIT:[^,]+]], label %[[MISS:[^,]+]], {{.*}}!prof ![[WEIGHTS:[0-9]+]]
// CHECK: {{^}}[[MISS]]:
// CHECK-NEXT: call ptr @__specpar_miss(
// CHECK: ![[WEIGHTS]] = !{!"branch_weights", !"expected", i32 2000, i32 1}
void scatter(long *out, const int *to, long n) {
  for (long i = 0; i < n; i++)
    out[to[i]] += i;
}
