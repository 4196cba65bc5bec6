/* The launcher's event loop: moves the runs' input and output, and decides which run is valid.
 * There is one thread, and while a run is alive it waits only in poll(). */
#include "supervise.h"
#include "attempt.h"
#include "signals.h"
#include "status.h"

#include <specpar/launcher.h>

#include <err.h>
#include <fcntl.h>
#include <poll.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

/* No event tells a running job that it has been brought to the foreground. */
enum { FOREGROUND_CHECK_MS = 100 };

/* The poll set: two shared entries, then each run's input and outputs. */
enum { POLL_SIGNALS, POLL_STDIN, POLL_SHARED };
enum { POLL_PER_ATTEMPT = 1 + OUTPUTS };

static struct attempt attempts[ATTEMPT_KINDS];

static void discard_all_but(const struct attempt *kept) {
  for (int kind = 0; kind < ATTEMPT_KINDS; kind++)
    if (&attempts[kind] != kept)
      attempt_discard(&attempts[kind]);
}

static void discard_all(void) { discard_all_but(NULL); }

/* Keeps the launcher's own files off the numbers of closed standard streams. The placeholder can
 * be neither read nor written, and is closed again in the program. */
static void reserve_closed_streams(void) {
  for (int stream = STDIN_FILENO; stream <= STDERR_FILENO; stream++)
    if (fcntl(stream, F_GETFD) < 0 && open("/", O_PATH | O_CLOEXEC) != stream)
      err(EXIT_LAUNCHER_FAILED, "cannot reserve descriptor %d", stream);
}

/* Returns whether the run needs more of the launcher's standard input. */
static bool watch_streams(const struct attempt *attempt, struct pollfd *events) {
  bool alive = attempt->process, starved = alive && input_starved(&attempt->input);
  events[0] = (struct pollfd){alive && !starved ? attempt->input.pipe : -1, POLLOUT, 0};
  for (int i = 0; i < OUTPUTS; i++)
    events[1 + i] = (struct pollfd){alive ? attempt->outputs[i].pipe : -1, POLLIN, 0};
  return starved;
}

static void serve_streams(struct attempt *attempt, const struct pollfd *events) {
  if (events[0].revents)
    input_send(&attempt->input);
  for (int i = 0; i < OUTPUTS; i++)
    if (events[1 + i].revents)
      output_receive(&attempt->outputs[i]);
}

/* Waits for a signal or for a stream to be ready, and moves a block on each one that is. */
static void wait_and_serve(int watcher) {
  struct pollfd events[POLL_SHARED + ATTEMPT_KINDS * POLL_PER_ATTEMPT];
  bool starved = false;
  for (int kind = 0; kind < ATTEMPT_KINDS; kind++)
    starved |= watch_streams(&attempts[kind], &events[POLL_SHARED + kind * POLL_PER_ATTEMPT]);
  bool postponed = starved && input_in_background();
  events[POLL_SIGNALS] = (struct pollfd){watcher, POLLIN, 0};
  events[POLL_STDIN] = (struct pollfd){starved && !postponed ? STDIN_FILENO : -1, POLLIN, 0};

  if (poll(events, sizeof events / sizeof *events, postponed ? FOREGROUND_CHECK_MS : -1) < 0)
    err(EXIT_LAUNCHER_FAILED, "cannot wait for the program");
  if (events[POLL_STDIN].revents && !input_in_background())
    input_receive();
  for (int kind = 0; kind < ATTEMPT_KINDS; kind++)
    serve_streams(&attempts[kind], &events[POLL_SHARED + kind * POLL_PER_ATTEMPT]);
}

static void handle_signals(int watcher, char **command) {
  for (int number = 0; (number = signals_next(watcher));) {
    if (number == SPECPAR_LAUNCHER_SIGNAL) {
      attempt_discard(&attempts[SPECULATIVE]);
      if (!attempts[SEQUENTIAL].process)
        attempt_start(&attempts[SEQUENTIAL], SEQUENTIAL, command);
    } else if (number != SIGCHLD) {
      discard_all();
      signals_die(number);
    }
  }
}

static struct attempt *first_finished(void) {
  for (int kind = 0; kind < ATTEMPT_KINDS; kind++)
    if (attempt_finished(&attempts[kind]))
      return &attempts[kind];
  return NULL;
}

/* A failed run sends its signal before it dies, so a finished run is valid if it survives the
 * signals that are read afterwards. Those may include the only notice that another has finished. */
static struct attempt *find_winner(int watcher, char **command) {
  handle_signals(watcher, command);
  for (struct attempt *finished = NULL; (finished = first_finished());) {
    handle_signals(watcher, command);
    if (finished->process)
      return finished;
  }
  return NULL;
}

int supervise(char **command, bool compete) {
  reserve_closed_streams();
  int watcher = signals_watch();
  atexit(discard_all);
  attempt_start(&attempts[SPECULATIVE], SPECULATIVE, command);
  if (compete)
    attempt_start(&attempts[SEQUENTIAL], SEQUENTIAL, command);

  struct attempt *winner = NULL;
  while (!(winner = find_winner(watcher, command)))
    wait_and_serve(watcher);

  discard_all_but(winner);
  signals_release();
  int status = attempt_commit(winner);
  if (WIFSIGNALED(status))
    signals_die(WTERMSIG(status));
  return WEXITSTATUS(status);
}
