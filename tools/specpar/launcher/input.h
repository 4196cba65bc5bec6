/* Gives every run the same standard input. */
#ifndef SPECPAR_LAUNCHER_INPUT_H
#define SPECPAR_LAUNCHER_INPUT_H

#include <stdbool.h>
#include <sys/types.h>

/* One run's input. At most one of the descriptors is open; the others are -1. */
struct input {
  int file;   /* a regular file, whose position is the run's */
  int pipe;   /* the end that the launcher writes */
  off_t sent; /* bytes written to the pipe */
};

/* Returns a new descriptor for the run to read, or -1 if it is to inherit the launcher's. */
int input_open(struct input *input);
void input_close(struct input *input);

/* Whether the run has been sent all that the launcher has read, and more may come. */
bool input_starved(const struct input *input);

/* Whether standard input is a terminal that another job is using. A read would stop this one. */
bool input_in_background(void);

/* Call when standard input is readable. */
void input_receive(void);

/* Call when the pipe is writable. */
void input_send(struct input *input);

/* Moves a regular file's position to where the run left its own. */
void input_commit(const struct input *input);

#endif
