/* One run of the program: its process, and what it has produced so far. */
#ifndef SPECPAR_LAUNCHER_ATTEMPT_H
#define SPECPAR_LAUNCHER_ATTEMPT_H

#include "input.h"
#include "output.h"

enum attempt_kind { SPECULATIVE, SEQUENTIAL, ATTEMPT_KINDS };
enum { OUTPUTS = 2 };

struct attempt {
  pid_t process; /* 0 before the start and after the end */
  bool own_group;
  struct input input;
  struct output outputs[OUTPUTS];
  int statistics; /* a spool, or -1 without SPECPAR_STATS */
};

/* Ends the launcher if the program cannot be started. */
void attempt_start(struct attempt *attempt, enum attempt_kind kind, char **command);

/* Whether the process has ended and nothing holds its outputs open. */
bool attempt_finished(const struct attempt *attempt);

/* Kills the run, if there is one, and drops what it produced. */
void attempt_discard(struct attempt *attempt);

/* Makes what a finished run produced the launcher's own. Returns its wait status. */
int attempt_commit(struct attempt *attempt);

#endif
