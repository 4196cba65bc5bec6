/* Changes the launcher's signal state, and remembers the original for its children. */
#include "signals.h"
#include "status.h"

#include <specpar/launcher.h>

#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <unistd.h>

static sigset_t original_mask;
static struct sigaction original_child_action;

/* Not so for SIGHUP under nohup, for example. */
static bool would_end_launcher(int number) {
  struct sigaction action;
  sigaction(number, NULL, &action);
  return action.sa_handler == SIG_DFL && !sigismember(&original_mask, number);
}

int signals_watch(void) {
  static const int ending[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM};
  sigprocmask(SIG_BLOCK, NULL, &original_mask);
  /* While SIGCHLD is ignored, exit statuses are thrown away. */
  sigaction(SIGCHLD, &(struct sigaction){.sa_handler = SIG_DFL}, &original_child_action);

  sigset_t watched;
  sigemptyset(&watched);
  sigaddset(&watched, SIGCHLD);
  sigaddset(&watched, SPECPAR_LAUNCHER_SIGNAL);
  for (size_t i = 0; i < sizeof ending / sizeof *ending; i++)
    if (would_end_launcher(ending[i]))
      sigaddset(&watched, ending[i]);

  /* With these two blocked, the write that would raise them fails instead. */
  sigset_t blocked = watched;
  sigaddset(&blocked, SIGPIPE);
  sigaddset(&blocked, SIGXFSZ);
  sigprocmask(SIG_BLOCK, &blocked, NULL);

  int watcher = signalfd(-1, &watched, SFD_CLOEXEC | SFD_NONBLOCK);
  if (watcher < 0)
    err(EXIT_LAUNCHER_FAILED, "cannot watch for signals");
  return watcher;
}

int signals_next(int watcher) {
  struct signalfd_siginfo info;
  return read(watcher, &info, sizeof info) == sizeof info ? (int)info.ssi_signo : 0;
}

void signals_restore(void) {
  sigaction(SIGCHLD, &original_child_action, NULL);
  sigprocmask(SIG_SETMASK, &original_mask, NULL);
}

void signals_release(void) {
  /* Ignoring a signal discards it. A run that closed its input left a SIGPIPE pending, and one
   * that lost may have reported a failure just before it was killed. */
  signal(SIGPIPE, signal(SIGPIPE, SIG_IGN));
  signal(SPECPAR_LAUNCHER_SIGNAL, SIG_IGN);
  signals_restore();
}

void signals_die(int number) {
  /* The launcher's core file would replace the program's. */
  prctl(PR_SET_DUMPABLE, 0);
  signal(number, SIG_DFL);
  sigset_t only;
  sigemptyset(&only);
  sigaddset(&only, number);
  sigprocmask(SIG_UNBLOCK, &only, NULL);
  raise(number);
  /* The first process of a container is immune to its own signals. */
  exit(128 + number);
}
