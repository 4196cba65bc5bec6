// A probably parallel loop is tried as by SPECPAR_TRY, unless its calls are too short for a team.
// RUN: %specpar-cc -O2 --specpar-profile-generate %s -o %t && rm -f %t.json
// RUN: env SPECPAR_PROFILE=%t.json %t
// RUN: %specpar-cc -O2 -c -Rpass-missed=spec-par %s -o %t.o 2>&1 | grep -c "adds up" | grep -x 2
// RUN: %specpar-cc -O2 --specpar-profile-use=%t.json -Rpass=spec-par -Rpass-missed=spec-par %s \
// RUN:   -o %t.tuned 2>&1 | FileCheck %s
// RUN: %t.tuned
enum { N = 100000 };
double terms[N];
int n = N, few = 10;

__attribute__((noinline)) double long_sum(int count) {
  double sum = 0;
  // CHECK: tried.c:[[#@LINE+1]]:3: remark: loop parallelised{{.*}}probably parallel
  for (int i = 0; i < count; i++)
    sum += terms[i];
  return sum;
}

__attribute__((noinline)) double short_sum(const double *first, int count) {
  double sum = 0;
  // CHECK: tried.c:[[#@LINE+1]]:3: remark: loop not parallelised: {{.*}} adds up
  for (int i = 0; i < count; i++)
    sum += first[i];
  return sum;
}

int main(void) {
  for (int i = 0; i < n - few; i += few)
    terms[i] = short_sum(terms + i, few);
  return long_sum(n) != 0;
}
