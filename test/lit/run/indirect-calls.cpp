// Function pointers, virtual calls, containers and exceptions.
// RUN: %same --threads=2,3 --specpar-scheme=trace %s | FileCheck %s
// CHECK-DAG: threads=2 function=virtual_calls {{.*}} parallel_calls={{[1-9]}} {{.*}} cold_exits={{[1-9]}}
// CHECK-DAG: threads=2 function=pointers {{.*}} parallel_calls={{[1-9]}}
// CHECK-DAG: threads=2 function=vectors {{.*}} parallel_calls={{[1-9]}}
#include "Inputs/test.h"

#include <vector>

enum { N = 1000 };
static uint64_t keys[N], out[N], calls;

struct Wide {
  uint64_t words[4];
};

struct Shape {
  virtual uint64_t measure(Wide w) const = 0;
};
struct Padding {
  virtual void pad() {}
  uint64_t bias = 3;
};
struct Plain : Shape {
  uint64_t measure(Wide w) const override { return churn(w.words[0]++); }
};
struct Second : Padding, Shape {
  uint64_t measure(Wide w) const override { return churn(w.words[1] += bias); }
};
struct Throwing : Shape {
  uint64_t measure(Wide w) const override { throw w.words[0]; }
};

extern "C" {
KERNEL void virtual_calls(uint64_t *y, Shape *const *shapes, const Wide *w, int n) {
  for (int i = 0; i < n; i++)
    y[i] += shapes[i]->measure(w[i]);
}

typedef long Step(long);
static long pure(long x) { return churn(x); }
static long counting(long x) { return churn(x + ++calls); }

KERNEL void pointers(uint64_t *y, Step *const *steps, int n) {
  for (int i = 0; i < n; i++)
    y[i] = steps[i](y[i] >> 1);
}

KERNEL void vectors(uint64_t *y, const uint64_t *x, int n) {
  for (int i = 0; i < n; i++) {
    std::vector<uint64_t> v;
    for (uint64_t j = 0; j <= x[i] % 9; j++)
      v.push_back(mix(x[i] + j));
    uint64_t *extra = new uint64_t[v.size()]();
    extra[x[i] % v.size()] = 1;
    y[i] = churn(v[x[i] / 9 % v.size()] + extra[0]);
    delete[] extra;
  }
}
}

SEQUENTIAL int main() {
  static Shape *shapes[N];
  static Step *steps[N];
  static Wide wide[N];
  Plain plain;
  Second second;
  Throwing throwing;
  randomise(keys, N);
  for (int i = 0; i < N; i++) {
    shapes[i] = keys[i] & 1 ? static_cast<Shape *>(&plain) : &second;
    steps[i] = pure;
    wide[i] = {{keys[i], ~keys[i]}};
  }
  virtual_calls(out, shapes, wide, N);
  shapes[N - 70] = &throwing;
  try {
    virtual_calls(out, shapes, wide, N);
  } catch (uint64_t thrown) {
    printf("%lx\n", thrown);
  }
  SHOW(out), SHOW(wide);
  pointers(out, steps, N);
  steps[10] = steps[N - 10] = counting;
  steps[N / 2 + 9] = labs;
  pointers(out, steps, N);
  SHOW(out);
  vectors(out, keys, N);
  SHOW(out);
}
