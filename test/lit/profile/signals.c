// Hooks interrupt each other in a signal handler, which may also jump out of them, and they run in
// the program's own allocator.
// RUN: %specpar-cc -O2 --specpar-profile-generate %s -o %t && rm -f %t.json
// RUN: env SPECPAR_PROFILE=%t.json %t && %counts %t.json | FileCheck %s
#include <setjmp.h>
#include <signal.h>
#include <stddef.h>
#include <string.h>
#include <sys/time.h>

static _Alignas(16) char heap[1 << 24];
static size_t used;
static sigjmp_buf escape;
static volatile sig_atomic_t signals;
int n = 1000, cells[1000], own_cells[1000];

void *malloc(size_t size) {
  void *block = heap + used;
  for (size_t at = 0; at <= size; at += 16)
    used += 16;
  return block;
}

void *calloc(size_t count, size_t size) { return malloc(count * size); }
void *realloc(void *old, size_t size) { return memmove(malloc(size), old ? old : heap, size); }
void free(void *block) { (void)block; }

__attribute__((noinline)) void sweep(int *to) {
  for (int i = 0; i < n; i++)
    to[i] ^= i;
}

static void interrupt(int number) {
  (void)number;
  sweep(own_cells);
  if (++signals % 2 == 0)
    siglongjmp(escape, 1);
}

int main(void) {
  if (!sigsetjmp(escape, 1)) {
    signal(SIGALRM, interrupt);
    setitimer(ITIMER_REAL, &(struct itimerval){{0, 1000}, {0, 1000}}, NULL);
  }
  while (signals < 100)
    sweep(cells);
  signal(SIGALRM, SIG_IGN);
  // CHECK: main:[[#@LINE+1]] calls=1 iterations=1000
  for (int i = 0; i < n; i++)
    sweep(cells);
  return 0;
}
