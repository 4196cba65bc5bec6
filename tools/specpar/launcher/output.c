/* A run writes to a pipe and the launcher to the spool, so that a full disk is the launcher's
 * error to report and not one that the program might overlook. */
#include "output.h"
#include "spool.h"
#include "status.h"

#include <err.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static const char *name(const struct output *output) {
  return output->target == STDOUT_FILENO ? "standard output" : "standard error";
}

static bool writable(int descriptor) {
  return (fcntl(descriptor, F_GETFL) & O_ACCMODE) != O_RDONLY;
}

bool outputs_merged(void) {
  struct stat out, error;
  return writable(STDOUT_FILENO) && writable(STDERR_FILENO) && !fstat(STDOUT_FILENO, &out) &&
         !fstat(STDERR_FILENO, &error) && out.st_dev == error.st_dev && out.st_ino == error.st_ino;
}

int output_open(struct output *output, int target) {
  *output = (struct output){.target = target, .pipe = -1, .spool = -1};
  if (!writable(target) || (target == STDERR_FILENO && outputs_merged()))
    return -1;
  int ends[2];
  if (pipe2(ends, O_CLOEXEC))
    err(EXIT_LAUNCHER_FAILED, "cannot create a pipe");
  output->pipe = ends[0];
  output->spool = spool_create();
  return ends[1];
}

void output_close(struct output *output) {
  if (output->pipe >= 0)
    close(output->pipe);
  if (output->spool >= 0)
    close(output->spool);
  output->pipe = output->spool = -1;
}

void output_receive(struct output *output) {
  if (spool_fill(output->spool, output->pipe, name(output)))
    return;
  close(output->pipe);
  output->pipe = -1;
}

void output_commit(const struct output *output) {
  if (output->spool >= 0)
    spool_copy(output->spool, output->target, name(output));
}
