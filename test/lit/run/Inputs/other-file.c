// The callee of other-file.c, with a work array that only this file can name.
#include "test.h"

static uint64_t work[16];

uint64_t digest(uint64_t key, int length) {
  for (int j = 0; j < length; j++)
    work[j] = mix(key + j);
  for (int j = 0; j < length; j++)
    key = mix(key ^ work[length - 1 - j]);
  return key;
}

SEQUENTIAL void show_work(void) { SHOW(work); }
