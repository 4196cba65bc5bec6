/* A regular file is opened again for each run, which can then seek in it. Any other input is
 * recorded in a spool and sent to each run through a pipe. The launcher reads on only for a run
 * that has been sent everything, so it stays within a pipe and a block of the fastest reader. */
#include "input.h"
#include "spool.h"
#include "status.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static int recording = -1;
static bool ended;

static int open_file(struct input *input) {
  input->file = open("/proc/self/fd/0", O_RDONLY | O_CLOEXEC);
  int copy = input->file < 0 ? -1 : fcntl(input->file, F_DUPFD_CLOEXEC, 0);
  if (copy < 0 || lseek(copy, lseek(STDIN_FILENO, 0, SEEK_CUR), SEEK_SET) < 0)
    err(EXIT_LAUNCHER_FAILED, "cannot open the file on standard input again");
  return copy;
}

static int open_pipe(struct input *input) {
  if (recording < 0)
    recording = spool_create();
  int ends[2];
  if (pipe2(ends, O_CLOEXEC) || fcntl(ends[1], F_SETFL, O_NONBLOCK))
    err(EXIT_LAUNCHER_FAILED, "cannot create a pipe");
  input->pipe = ends[1];
  return ends[0];
}

int input_open(struct input *input) {
  *input = (struct input){.file = -1, .pipe = -1};
  struct stat status;
  if (fstat(STDIN_FILENO, &status))
    err(EXIT_LAUNCHER_FAILED, "cannot examine standard input");
  /* What cannot be read fails alike in every run. A closed input's placeholder is a directory. */
  if (S_ISDIR(status.st_mode) || (fcntl(STDIN_FILENO, F_GETFL) & O_ACCMODE) == O_WRONLY)
    return -1;
  return S_ISREG(status.st_mode) ? open_file(input) : open_pipe(input);
}

void input_close(struct input *input) {
  if (input->file >= 0)
    close(input->file);
  if (input->pipe >= 0)
    close(input->pipe);
  input->file = input->pipe = -1;
}

bool input_starved(const struct input *input) {
  return input->pipe >= 0 && !ended && input->sent == spool_size(recording);
}

bool input_in_background(void) {
  pid_t foreground = tcgetpgrp(STDIN_FILENO);
  return foreground > 0 && foreground != getpgrp();
}

void input_receive(void) { ended = !spool_fill(recording, STDIN_FILENO, "standard input"); }

void input_send(struct input *input) {
  char block[BLOCK_BYTES];
  size_t size = spool_read(recording, input->sent, block);
  ssize_t written = write(input->pipe, block, size);
  if (written < 0 && errno != EAGAIN && errno != EPIPE)
    err(EXIT_LAUNCHER_FAILED, "cannot pass on standard input");
  if (written > 0)
    input->sent += written;
  else if (size ? errno == EPIPE : ended)
    input_close(input);
}

void input_commit(const struct input *input) {
  if (input->file >= 0)
    lseek(STDIN_FILENO, lseek(input->file, 0, SEEK_CUR), SEEK_SET);
}
