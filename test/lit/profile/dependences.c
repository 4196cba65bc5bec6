// Each kind of dependence, with its lines, counts and distance; and what is no dependence.
// RUN: %specpar-cc -O2 --specpar-profile-generate %s -o %t && rm -f %t.json
// RUN: env SPECPAR_PROFILE=%t.json %t && %counts %t.json | FileCheck %s
#include <stdlib.h>
#include <string.h>

#define APART __attribute__((noinline))
int n = 1000, cells[3000], order[3000];
char bytes[3000];

// CHECK: flow:[[#@LINE+3]] calls=1 iterations=1000 most=1000 tracked=999
// CHECK-NEXT: flow [[#@LINE+4]]->[[#@LINE+3]] iterations=980 near=0 distance=20
APART void flow(int *to, const int *from, int count) {
  for (int i = 0; i < count; i++) {
    int value = from[i];
    to[i] = value + 1;
  }
}

APART int get(const int *cell) { return *cell; }
APART void put(int *cell, int value) { *cell = value; }

// CHECK-NEXT: anti_in_callees:[[#@LINE+3]] calls=1
// CHECK-NEXT: anti [[#@LINE-4]]->[[#@LINE-3]] iterations=998 near=998 distance=2
APART void anti_in_callees(int count) {
  for (int i = 0; i < count; i++)
    put(cells + i, get(cells + i + 2));
}

// CHECK-NEXT: output:[[#@LINE+3]] calls=1
// CHECK-NEXT: output [[#@LINE+3]]->[[#@LINE+3]] iterations=500 near=500 distance=1
APART void output(int count) {
  for (int i = 0; i < count; i++)
    cells[i / 2] = i;
}

// CHECK-NEXT: neighbouring_bytes:[[#@LINE+2]] calls=1 iterations=1000 most=1000 tracked=999
APART void neighbouring_bytes(int count) {
  for (int i = 0; i < count; i++)
    bytes[i] += (char)i;
}

// CHECK-NEXT: one_shared_byte:[[#@LINE+3]] calls=1
// CHECK-NEXT: output [[#@LINE+3]]->[[#@LINE+3]] iterations=999 near=999 distance=1
APART void one_shared_byte(long count, size_t size) {
  for (long i = 0; i < count; i++)
    memset(bytes + 2 * i, (int)i, size);
}

// The inner loop carries nothing, and the outer one only what spans its iterations.
// CHECK-NEXT: nest:[[#@LINE+4]] calls=1 iterations=10 most=10 tracked=9
// CHECK-NEXT: flow [[#@LINE+5]]->[[#@LINE+5]] iterations=9 near=9 distance=1
// CHECK-NEXT: nest:[[#@LINE+3]] calls=10 iterations=1000 most=100 tracked=990
APART void nest(int *to, const int *from, long rows, long columns) {
  for (long row = 0; row < rows; row++)
    for (long column = 0; column < columns; column++)
      to[row * columns + column] = from[row * columns + column] + 1;
}

APART int use_stack(int value) {
  int local;
  put(&local, value);
  return get(&local);
}

// CHECK-NEXT: reuse:[[#@LINE+2]] calls=1 iterations=1000 most=1000 tracked=999
APART void reuse(int count, int size) {
  for (int i = 0; i < count; i++) {
    int *block = malloc(size * sizeof *block), fixed, varying[size];
    put(block, use_stack(i));
    put(&fixed, get(block));
    put(varying, get(&fixed));
    order[i] = get(varying);
    free(block);
  }
}

// CHECK-NEXT: in_register:[[#@LINE+4]] calls=1
// CHECK-NEXT: value [[#@LINE+4]]->[[#@LINE+4]] iterations=999 near=999 distance=1
APART unsigned in_register(int count) {
  unsigned state = 1;
  for (int i = 0; i < count; i++)
    state = state * 69069 + 1;
  return state;
}
// CHECK-NOT: {{.}}

int main(void) {
  flow(cells + 20, cells, n);
  anti_in_callees(n);
  output(n);
  neighbouring_bytes(n);
  one_shared_byte(n, n / 300);
  nest(cells + 100, cells, n / 100, n / 10);
  reuse(n, n / 100);
  return in_register(n) == 0;
}
