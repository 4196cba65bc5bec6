// What the executing tests share. Each loop under test has a function of its own, whose name
// identifies it in the statistics.
#ifndef SPECPAR_TEST_RUN_H
#define SPECPAR_TEST_RUN_H

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>

// Keeps a function out of its callers.
#define KERNEL __attribute__((noinline))
// Set-up and checking stay sequential, and out of the statistics.
#define SEQUENTIAL __attribute__((noinline, optnone))

static inline uint64_t mix(uint64_t x) {
  x = (x ^ x >> 30) * 0xbf58476d1ce4e5b9 + 1;
  x = (x ^ x >> 27) * 0x94d049bb133111eb;
  return x ^ x >> 31;
}

// Some tens of nanoseconds of work, without a loop.
#define MIX4(x) mix(mix(mix(mix(x))))
__attribute__((always_inline)) static inline uint64_t churn(uint64_t x) {
  return MIX4(MIX4(MIX4(MIX4(x))));
}

SEQUENTIAL static inline void show(const char *label, const void *memory, size_t size) {
  uint64_t hash = 0;
  for (size_t at = 0; at < size; at++)
    hash = (hash ^ ((const unsigned char *)memory)[at]) * 0x100000001b3 + 1;
  printf("%s %016llx\n", label, (unsigned long long)hash);
}
#define SHOW(array) show(#array, array, sizeof(array))

SEQUENTIAL static inline void randomise(uint64_t *values, int n) {
  for (int i = 0; i < n; i++)
    values[i] = mix(i + 1);
}

// A permutation of 0 to n - 1, where n is no multiple of 7919.
SEQUENTIAL static inline void permute(int *indices, int n) {
  for (int i = 0; i < n; i++)
    indices[i] = (int)((int64_t)i * 7919 % n);
}

#endif
