// The analysis is the same for unoptimised and for optimised input, and printing outlines nothing.
// RUN: %raw-ir | %opt -passes='print<spec-par>' -S -o %t.ll 2>&1 | FileCheck %s
// RUN: %optimised-ir | %opt -passes='print<spec-par>' -disable-output 2>&1 | FileCheck %s
// RUN: FileCheck %s --check-prefix=IR --implicit-check-not=specpar. --implicit-check-not=__specpar < %t.ll
// IR: define {{.*}} @proven(

long table[100000];

long proven(long n) {
  long sum = 0;
  // CHECK: proven, line [[#@LINE+4]]: loop parallelised with scheme 'static'
  // CHECK-DAG: value from {{.*}}: induction
  // CHECK-DAG: value from {{.*}} line [[#@LINE+3]]: reduction
  // CHECK-DAG: memory of the store at line [[#@LINE+3]] ('table'): proven independent
  for (long i = 0; i < n; i++) {
    sum += table[i];
    table[i] = i;
  }
  return sum;
}

void may_alias(long *out, const long *in, long n) {
  // CHECK: may_alias, line [[#@LINE+3]]: loop parallelised with scheme 'ranges'
  // CHECK-DAG: memory of the load at line [[#@LINE+3]]: range-checked
  // CHECK-DAG: memory of the store at line [[#@LINE+2]]: range-checked
  for (long i = 0; i < n; i++)
    out[i] = in[i] * 3;
}

void indirect(long *out, const int *to, long n) {
  // CHECK: indirect, line [[#@LINE+3]]: loop parallelised with scheme 'inspect' {{[^']*$}}
  // CHECK-DAG: memory of the load at line [[#@LINE+3]]: read-only
  // CHECK-DAG: memory of the store at line [[#@LINE+2]]: inspected
  for (long i = 0; i < n; i++)
    out[to[i]] += i;
}

void steered(long *cells, long n) {
  // CHECK: steered, line [[#@LINE+2]]: loop parallelised with scheme 'trace'
  // CHECK: memory of the store at line [[#@LINE+2]]: buffered
  for (long i = 0; i < n; i++)
    cells[cells[i]] = i / n / (n + 1) / (n + 2) / (n + 3);
}

void unprofitable(long *cells, long n) {
  // CHECK: unprofitable, line [[#@LINE+1]]: loop not parallelised: an iteration does too little for
  for (long i = 0; i < n; i++)
    cells[cells[i]] = i;
}

unsigned long serial(unsigned long x, long n) {
  // CHECK: serial, line [[#@LINE+1]]: loop not parallelised: each iteration needs the result of
  for (long i = 0; i < n; i++)
    x = x * x + (x >> 7);
  return x;
}

void brief(long *out) {
  // CHECK: brief, line [[#@LINE+1]]: loop not parallelised: it does too little work
  for (long i = 0; i < 200; i++)
    out[i] = out[i] * 3 + i;
}
