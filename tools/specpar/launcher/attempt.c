/* Starts and ends runs. A process is reaped only when its run is discarded or committed, so until
 * then its ID, and its group's, cannot pass to another process. */
#include "attempt.h"
#include "signals.h"
#include "spool.h"
#include "status.h"

#include <specpar/launcher.h>

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { STREAMS = 1 + OUTPUTS };

static const char *statistics_path(void) {
  const char *path = getenv("SPECPAR_STATS");
  return path && *path ? path : NULL;
}

/* A process group lets the launcher kill a run's descendants. But it would take the run out of a
 * terminal's job, so that Ctrl-Z missed it and a prompt on /dev/tty stopped it. */
static bool has_terminal(void) {
  int terminal = open("/dev/tty", O_RDONLY | O_NONBLOCK | O_CLOEXEC);
  if (terminal >= 0)
    close(terminal);
  return terminal >= 0;
}

static bool set_environment(const struct attempt *attempt, enum attempt_kind kind, pid_t launcher) {
  char text[64];
  if (attempt->statistics >= 0) {
    snprintf(text, sizeof text, "/proc/%d/fd/%d", launcher, attempt->statistics);
    if (setenv("SPECPAR_STATS", text, true))
      return false;
  }
  if (kind == SEQUENTIAL)
    return !unsetenv(SPECPAR_LAUNCHER_VARIABLE) && !setenv("SPECPAR_DISABLE", "1", true);
  snprintf(text, sizeof text, "%d", launcher);
  return !setenv(SPECPAR_LAUNCHER_VARIABLE, text, true);
}

static bool redirect(const int streams[STREAMS]) {
  bool merged = outputs_merged();
  for (int i = 0; i < STREAMS; i++)
    if (streams[i] >= 0 && dup2(streams[i], i) < 0)
      return false;
  return !merged || dup2(STDOUT_FILENO, STDERR_FILENO) >= 0;
}

/* The child dies with the launcher, even if that is killed outright. */
static bool tie_to(pid_t launcher) {
  return !prctl(PR_SET_PDEATHSIG, SIGKILL) && getppid() == launcher;
}

void attempt_start(struct attempt *attempt, enum attempt_kind kind, char **command) {
  int streams[STREAMS] = {input_open(&attempt->input)};
  for (int i = 0; i < OUTPUTS; i++)
    streams[STDOUT_FILENO + i] = output_open(&attempt->outputs[i], STDOUT_FILENO + i);
  attempt->statistics = statistics_path() ? spool_create() : -1;
  attempt->own_group = !has_terminal();

  /* The child sends its errno through `report`, which a successful exec closes. */
  int report[2], error = 0;
  pid_t launcher = getpid(), child = pipe2(report, O_CLOEXEC) ? -1 : fork();
  if (child < 0)
    err(EXIT_LAUNCHER_FAILED, "cannot create a process");
  if (child == 0) {
    signals_restore();
    if (tie_to(launcher) && !(attempt->own_group && setpgid(0, 0)) && redirect(streams) &&
        set_environment(attempt, kind, launcher))
      execvp(command[0], command);
    write(report[1], &errno, sizeof errno);
    _exit(EXIT_LAUNCHER_FAILED);
  }

  attempt->process = child;
  for (int i = 0; i < STREAMS; i++)
    if (streams[i] >= 0)
      close(streams[i]);
  close(report[1]);
  if (read(report[0], &error, sizeof error) > 0) {
    errno = error;
    err(error == ENOENT ? EXIT_NOT_FOUND : EXIT_CANNOT_EXECUTE, "cannot run '%s'", command[0]);
  }
  close(report[0]);
}

bool attempt_finished(const struct attempt *attempt) {
  if (!attempt->process)
    return false;
  for (int i = 0; i < OUTPUTS; i++)
    if (attempt->outputs[i].pipe >= 0)
      return false;
  siginfo_t info = {0};
  if (waitid(P_PID, attempt->process, &info, WEXITED | WNOHANG | WNOWAIT))
    err(EXIT_LAUNCHER_FAILED, "cannot wait for the program");
  return info.si_pid != 0;
}

static int reap(struct attempt *attempt) {
  int status = 0;
  waitpid(attempt->process, &status, 0);
  attempt->process = 0;
  return status;
}

void attempt_discard(struct attempt *attempt) {
  if (!attempt->process)
    return;
  /* The process may have left its group. */
  kill(attempt->process, SIGKILL);
  if (attempt->own_group)
    kill(-attempt->process, SIGKILL);
  reap(attempt);
  input_close(&attempt->input);
  for (int i = 0; i < OUTPUTS; i++)
    output_close(&attempt->outputs[i]);
  if (attempt->statistics >= 0)
    close(attempt->statistics);
}

/* As in the runtime, a path that cannot be opened costs a message and not the exit status. */
static void commit_statistics(int spool) {
  const char *path = statistics_path();
  if (!path || !spool_size(spool))
    return;
  int file = open(path, O_WRONLY | O_CREAT | O_TRUNC | O_CLOEXEC, 0666);
  if (file < 0) {
    warn("cannot write SPECPAR_STATS=%s", path);
    return;
  }
  spool_copy(spool, file, path);
  close(file);
}

int attempt_commit(struct attempt *attempt) {
  int status = reap(attempt);
  input_commit(&attempt->input);
  commit_statistics(attempt->statistics);
  for (int i = 0; i < OUTPUTS; i++)
    output_commit(&attempt->outputs[i]);
  return status;
}
