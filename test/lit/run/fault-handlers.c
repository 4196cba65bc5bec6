// After a speculative loop, the program's handlers and signal mask are back, and they work.
// RUN: %same --specpar-scheme=trace %s | FileCheck %s
// CHECK: threads=2 function=scatter {{.*}} calls=2 parallel_calls=2
#include "Inputs/test.h"

#include <signal.h>

enum { N = 3000 };
static uint64_t values[N];
static int indices[N];
static volatile sig_atomic_t caught;

static void on_fault(int number) { caught = number; }

KERNEL void scatter(uint64_t *out, const int *to, int n) {
  for (int i = 0; i < n; i++)
    out[to[i]] = mix(out[to[i]] + i);
}

SEQUENTIAL static void report(void) {
  sigset_t mask;
  sigprocmask(SIG_SETMASK, NULL, &mask);
  for (int number = 1; number <= SIGSYS; number++) {
    struct sigaction action;
    sigaction(number, NULL, &action);
    printf("%d: default %d, ours %d, restarts %d, masks %d, blocked %d\n", number,
           action.sa_handler == SIG_DFL, action.sa_handler == on_fault,
           !!(action.sa_flags & SA_RESTART), sigismember(&action.sa_mask, SIGUSR1),
           sigismember(&mask, number));
  }
}

SEQUENTIAL int main(void) {
  permute(indices, N);
  scatter(values, indices, N);
  report();

  struct sigaction action = {.sa_handler = on_fault, .sa_flags = SA_RESTART};
  sigemptyset(&action.sa_mask);
  sigaddset(&action.sa_mask, SIGUSR1);
  sigaction(SIGSEGV, &action, NULL);
  sigaction(SIGBUS, &action, NULL);
  sigprocmask(SIG_BLOCK, &action.sa_mask, NULL);
  scatter(values, indices, N);
  report();
  raise(SIGSEGV);
  printf("caught %d\n", caught);
  SHOW(values);
}
