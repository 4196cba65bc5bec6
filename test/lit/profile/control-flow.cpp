// The profiling build behaves as the plain one, and keeps count, whatever way a loop ends.
// RUN: rm -f %t.json && %clangxx -O2 %s -o %t.plain
// RUN: %specpar-c++ -O2 --specpar-profile-generate -Xclang -llvm-verify-each %s -o %t
// RUN: (%t.plain || echo "status $?") > %t.expected
// RUN: (env SPECPAR_PROFILE=%t.json %t || echo "status $?") | diff - %t.expected
// RUN: %counts %t.json | FileCheck %s
#include <errno.h>
#include <pthread.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

#define APART __attribute__((noinline))
int n = 100;
thread_local unsigned state;
jmp_buf escape;

// CHECK: runs=2
APART void step() { state = state * 69069 + 1; }

APART void throws(int last) {
  // CHECK: throws:[[#@LINE+1]] calls=100 iterations=5050 most=100
  for (int i = 0; i < n; i++) {
    step();
    if (state && i >= last)
      throw 1;
  }
}

APART void stop_at(int i, int last) {
  if (i == last)
    longjmp(escape, 1);
}

APART void jumps(int last) {
  // CHECK: jumps:[[#@LINE+1]] calls=100 iterations=5050 most=100
  for (int i = 0; i < n; i++)
    stop_at(i, last);
}

APART void recurse(int depth, int width) {
  step();
  // CHECK: recurse:[[#@LINE+1]] calls=121 iterations=363 most=3
  for (int i = 0; depth && i < width; i++)
    recurse(depth - 1, width);
}

APART void *in_thread(void *) {
  // CHECK: in_thread:[[#@LINE+1]] calls=8 iterations=80000 most=10000
  for (int i = 0; i < 100 * n; i++)
    step();
  return nullptr;
}

APART void in_both_processes() {
  // CHECK: in_both_processes:[[#@LINE+1]] calls=2 iterations=200 most=100
  for (int i = 0; i < n; i++)
    step();
}

APART void exit_at(int i) {
  if (i == 41) {
    printf("%u %d\n", state, errno);
    exit(7);
  }
}

int main() {
  printf("%d\n", errno);
  errno = EDOM;
  // CHECK: main:[[#@LINE+1]] calls=1 iterations=100 most=100
  for (int i = 0; i < n; i++) {
    try {
      throws(i);
    } catch (int) {
      step();
    }
    if (!setjmp(escape))
      jumps(i);
  }
  recurse(n / 20, n / 30);
  pthread_t threads[8];
  for (pthread_t &thread : threads)
    pthread_create(&thread, nullptr, in_thread, nullptr);
  for (pthread_t thread : threads)
    pthread_join(thread, nullptr);
  fflush(stdout);
  const pid_t child = fork();
  in_both_processes();
  if (!child)
    return 0;
  wait(nullptr);
  // CHECK: main:[[#@LINE+1]] calls=1 iterations=42 most=42
  for (int i = 0; i < n; i++)
    exit_at(i);
}
