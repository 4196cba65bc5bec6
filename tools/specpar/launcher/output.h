/* Holds back one output stream of one run. */
#ifndef SPECPAR_LAUNCHER_OUTPUT_H
#define SPECPAR_LAUNCHER_OUTPUT_H

#include <stdbool.h>

struct output {
  int target; /* STDOUT_FILENO or STDERR_FILENO */
  int pipe;   /* the end that the launcher reads; -1 after the end of the stream */
  int spool;  /* -1 if nothing is held */
};

/* Whether both streams go to one place. They then share a pipe, which keeps their order. */
bool outputs_merged(void);

/* Returns a new descriptor for the run to write to, or -1 if the stream needs none: it cannot be
 * written, or it is standard error and merged. */
int output_open(struct output *output, int target);
void output_close(struct output *output);

/* Call when the pipe is readable. */
void output_receive(struct output *output);

void output_commit(const struct output *output);

#endif
