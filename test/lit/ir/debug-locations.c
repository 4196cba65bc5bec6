// The dispatch has the loop's line, and each body keeps the lines of its statements.
// RUN: %raw-ir -g | %opt -passes=spec-par -S | FileCheck %s

// CHECK: call i64 @__specpar_enter_v{{.*}}, !dbg ![[LOOP:[0-9]+]]
// CHECK: define {{.*}} @scatter.specpar.[[#LINE:]]({{.*}} !dbg ![[BODY:[0-9]+]]
// CHECK: store i64 {{.*}}, !dbg ![[STORE:[0-9]+]]
// CHECK: define {{.*}} @scatter.specpar.[[#LINE]].traced({{.*}} !dbg ![[TRACED:[0-9]+]]
// CHECK: call ptr @__specpar_miss({{.*}}, !dbg ![[HOOK:[0-9]+]]
void scatter(long *out, const int *to, long n) {
  // CHECK-DAG: ![[BODY]] = distinct !DISubprogram(name: "scatter.specpar.[[#@LINE+5]]"
  // CHECK-DAG: ![[TRACED]] = distinct !DISubprogram(name: "scatter.specpar.[[#@LINE+4]].traced"
  // CHECK-DAG: ![[LOOP]] = !DILocation(line: [[#@LINE+3]],
  // CHECK-DAG: ![[STORE]] = !DILocation(line: [[#@LINE+3]],
  // CHECK-DAG: ![[HOOK]] = !DILocation(line: [[#@LINE+2]],
  for (long i = 0; i < n; i++)
    out[to[i]] = (out[to[i]] + i) / n / (n + 1) / (n + 2) / (n + 3);
}
