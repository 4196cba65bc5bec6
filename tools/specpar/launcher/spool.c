/* Creates, fills and reads spools. A spool's file position is always its end. */
#include "spool.h"
#include "status.h"

#include <err.h>
#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static const char *directory(void) {
  const char *path = getenv("TMPDIR");
  return path && *path ? path : P_tmpdir;
}

/* The launcher may have inherited a descriptor that does not block. */
static bool write_all(int target, const char *bytes, size_t size) {
  while (size) {
    ssize_t written = write(target, bytes, size);
    if (written >= 0) {
      bytes += written;
      size -= written;
    } else if (errno != EAGAIN || poll(&(struct pollfd){target, POLLOUT, 0}, 1, -1) < 0) {
      return false;
    }
  }
  return true;
}

int spool_create(void) {
  char *path = NULL;
  int spool =
      asprintf(&path, "%s/specpar-XXXXXX", directory()) < 0 ? -1 : mkostemp(path, O_CLOEXEC);
  if (spool < 0 || unlink(path))
    err(EXIT_LAUNCHER_FAILED, "cannot create a temporary file in %s", directory());
  free(path);
  return spool;
}

off_t spool_size(int spool) { return lseek(spool, 0, SEEK_END); }

bool spool_fill(int spool, int source, const char *source_name) {
  char block[BLOCK_BYTES];
  ssize_t size = read(source, block, sizeof block);
  if (size < 0 && errno != EAGAIN)
    err(EXIT_LAUNCHER_FAILED, "cannot read %s", source_name);
  if (size > 0 && !write_all(spool, block, size))
    err(EXIT_LAUNCHER_FAILED, "cannot keep %s in %s", source_name, directory());
  return size != 0;
}

size_t spool_read(int spool, off_t offset, char block[BLOCK_BYTES]) {
  ssize_t size = pread(spool, block, BLOCK_BYTES, offset);
  if (size < 0)
    err(EXIT_LAUNCHER_FAILED, "cannot read a temporary file in %s", directory());
  return size;
}

void spool_copy(int spool, int target, const char *target_name) {
  char block[BLOCK_BYTES];
  size_t size = 0;
  for (off_t offset = 0; (size = spool_read(spool, offset, block)); offset += size)
    if (!write_all(target, block, size))
      err(EXIT_LAUNCHER_FAILED, "cannot write %s", target_name);
}
