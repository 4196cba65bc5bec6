/* Signal masks, and the containment of faults in code that runs ahead of the program. */
#include "core/signals.h"

#include "core/os.h"

#include <fenv.h>
#include <setjmp.h>

/* Generated code checks its divisors, so only memory accesses fault in it. */
static const int CAUGHT[] = {SIGSEGV, SIGBUS};
static const int SYNCHRONOUS[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGTRAP, SIGSYS};
enum { CAUGHT_COUNT = sizeof CAUGHT / sizeof *CAUGHT };

static struct sigaction programs_own[CAUGHT_COUNT];
static bool catching;
static THREAD_LOCAL sigjmp_buf *landing;

static bool is_handler(const struct sigaction *action) {
  return action->sa_handler != SIG_DFL && action->sa_handler != SIG_IGN;
}

static bool has_handler(int number) {
  struct sigaction action;
  return sigaction(number, NULL, &action) == 0 && is_handler(&action);
}

void specpar_signals_hold(bool for_long, sigset_t *previous) {
  sigset_t held;
  sigfillset(&held);
  if (for_long) {
    pthread_sigmask(SIG_SETMASK, NULL, previous);
    for (int number = 1; number < SIGSYS; number++)
      if (!sigismember(previous, number) && !has_handler(number))
        sigdelset(&held, number);
  }
  for (size_t s = 0; s < sizeof SYNCHRONOUS / sizeof *SYNCHRONOUS; s++)
    sigdelset(&held, SYNCHRONOUS[s]);
  pthread_sigmask(SIG_SETMASK, &held, previous);
}

void specpar_signals_restore(const sigset_t *previous) {
  pthread_sigmask(SIG_SETMASK, previous, NULL);
}

bool specpar_program_handles_faults(bool including_division) {
  for (int c = 0; c < CAUGHT_COUNT; c++)
    if (catching ? is_handler(&programs_own[c]) : has_handler(CAUGHT[c]))
      return true;
  return including_division && has_handler(SIGFPE);
}

static void on_fault(int number, siginfo_t *info, void *context) {
  bool sent = info->si_code <= 0;
  if (landing && !sent)
    siglongjmp(*landing, SPECPAR_FAULTED);
  /* It belongs to another thread of the program. */
  const struct sigaction *own = &programs_own[number == CAUGHT[0] ? 0 : 1];
  if (is_handler(own) && !(own->sa_flags & SA_RESETHAND)) {
    pthread_sigmask(SIG_BLOCK, &own->sa_mask, NULL);
    if (own->sa_flags & SA_SIGINFO)
      own->sa_sigaction(number, info, context);
    else
      own->sa_handler(number);
  } else if (!sent || own->sa_handler != SIG_IGN) {
    sigaction(number, own, NULL);
    if (sent)
      raise(number); /* A fault recurs by itself on return. */
  }
}

void specpar_faults_catch(void) {
  const struct sigaction ours = {.sa_sigaction = on_fault,
                                 .sa_flags = SA_SIGINFO | SA_NODEFER | SA_ONSTACK};
  for (int c = 0; c < CAUGHT_COUNT && !catching; c++)
    sigaction(CAUGHT[c], &ours, &programs_own[c]);
  catching = true;
}

void specpar_faults_release(void) {
  for (int c = 0; c < CAUGHT_COUNT && catching; c++) {
    struct sigaction found;
    sigaction(CAUGHT[c], &programs_own[c], &found);
    if (found.sa_sigaction != on_fault) /* Another thread installed it meanwhile. */
      sigaction(CAUGHT[c], &found, NULL);
  }
  catching = false;
}

enum specpar_status specpar_contain(enum specpar_status (*action)(void *), void *argument) {
  sigjmp_buf here;
  femode_t mode;
  fegetmode(&mode);
  const int flags = fetestexcept(FE_ALL_EXCEPT);
  int status = sigsetjmp(here, 0);
  if (status) {
    /* The kernel gives a handler a clean floating-point state, and only its return undoes that. */
    fesetmode(&mode);
    fesetexcept(flags);
  } else {
    landing = &here;
    status = action(argument);
  }
  landing = NULL;
  return status;
}

void __specpar_abandon(enum specpar_status status) { siglongjmp(*landing, status); }
