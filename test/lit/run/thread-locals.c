// Workers read and write the thread-local variables of whichever thread called the loop.
// RUN: %same -pthread --specpar-scheme=ranges %s | FileCheck %s
// RUN: %same -pthread --specpar-scheme=trace %s | FileCheck %s
// CHECK: threads=2 function=fill {{.*}} calls=2 parallel_calls=2
#include "Inputs/test.h"

#include <pthread.h>

enum { N = 2000 };
_Thread_local uint64_t salt, table[N];

KERNEL void fill(int n) {
  for (int i = 0; i < n; i++)
    table[i] = mix(table[i] + salt + i);
}

SEQUENTIAL static void *work(void *argument) {
  salt = (uintptr_t)argument;
  fill(N);
  SHOW(table);
  return NULL;
}

SEQUENTIAL int main(void) {
  pthread_t thread;
  work((void *)1);
  if (pthread_create(&thread, NULL, work, (void *)2))
    abort();
  pthread_join(thread, NULL);
  SHOW(table);
}
