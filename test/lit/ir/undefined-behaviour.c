// A traced body may see stale values, so it assumes nothing of them and can be stopped.
// RUN: %raw-ir | %opt -passes='spec-par<scheme=trace>' -S -o %t.ll
// DEFINE: %{name} =
// DEFINE: %{check} = llvm-extract --func=%{name} -S %t.ll -o - | FileCheck %s --check-prefix=%{name}-HOST \
// DEFINE:   && llvm-extract --rfunc='^%{name}.*traced$' -S %t.ll -o - | FileCheck %s --check-prefix=%{name}

// REDEFINE: %{name} = divide
// RUN: %{check} --implicit-check-not=llvm.assume --implicit-check-not='mul nsw'
// divide-HOST: call void @llvm.assume
// divide-HOST: mul nsw
// divide: define
// divide-DAG: sdiv i64 %{{.*}}, [[DIVISOR:%[^,]+]]
// divide-DAG: icmp {{eq|ne}} i64 [[DIVISOR]], 0
// divide-DAG: icmp {{eq|ne}} i64 [[DIVISOR]], -1
// divide-DAG: call void @__specpar_abandon(
void divide(long *cells, const int *from, long n) {
  for (long i = 0; i < n; i++) {
    const long stale = cells[from[i]];
    __builtin_assume(stale < 1000);
    cells[i] = stale * 12345 + i / stale;
  }
}

// REDEFINE: %{name} = choose
// RUN: %{check}
// choose-HOST: unreachable
// choose: switch i64 %{{.*}}, label %[[DEFAULT:[^ ]+]] [
// choose: {{^}}[[DEFAULT]]:
// choose-NEXT: call void @__specpar_abandon(
void choose(long *cells, const int *from, long n) {
  for (long i = 0; i < n; i++) {
    switch (cells[from[i]]) {
    case 0:
      cells[i] += 5;
      break;
    case 1:
      cells[i] *= i;
      break;
    case 2:
      cells[i] ^= n;
      break;
    default:
      __builtin_unreachable();
    }
  }
}

// The inner loop touches no memory, and never ends if it starts from 0.
// REDEFINE: %{name} = spin
// RUN: %{check} --implicit-check-not=willreturn
// spin-HOST: llvm.loop.mustprogress
// spin: call void @__specpar_checkpoint(
void spin(unsigned long *cells, const int *from, long n) {
  for (long i = 0; i < n; i++) {
    unsigned long steps = 0;
    for (unsigned long x = cells[from[i]]; x != 1; steps++)
      x = x % 2 ? 3 * x + 1 : x / 2;
    cells[i] = steps;
  }
}
