/* Writes a profile beside its destination and renames it, so that a crash or a full disk leaves the
 * old one. */
#include "specpar/profile.h"

#include <errno.h>
#include <fcntl.h>
#include <libgen.h>
#include <limits.h>
#include <stdlib.h>
#include <sys/file.h>
#include <sys/stat.h>
#include <unistd.h>

/* Closes the file. A temporary one must be on the disk before it replaces the old. */
static bool dump(const json_t *profile, FILE *file, bool is_temporary,
                 struct specpar_cause *cause) {
  bool done = (json_dumpf(profile, file, JSON_INDENT(1)) == 0 && fputc('\n', file) != EOF &&
               fflush(file) == 0 && (!is_temporary || fsync(fileno(file)) == 0)) ||
              specpar_fail(cause, "%m");
  if (done && ftell(file) > (long)SPECPAR_PROFILE_MOST_MIB << 20)
    done = specpar_fail(cause, "it would pass the limit of %d MiB", SPECPAR_PROFILE_MOST_MIB);
  fclose(file);
  return done;
}

/* A symbolic link stays, and its target is replaced. */
static const char *follow(const char *path, char resolved[PATH_MAX]) {
  return realpath(path, resolved) ? resolved : path;
}

bool specpar_profile_write(const json_t *profile, const char *path, struct specpar_cause *cause) {
  struct stat old;
  const bool exists = path && stat(path, &old) == 0;
  if (!path || (exists && !S_ISREG(old.st_mode))) { /* such as /dev/null */
    FILE *stream = path ? fopen(path, "we") : fdopen(dup(STDOUT_FILENO), "w");
    return stream ? dump(profile, stream, false, cause) : specpar_fail(cause, "%m");
  }
  char resolved[PATH_MAX], temporary[PATH_MAX + 32];
  path = follow(path, resolved);
  snprintf(temporary, sizeof temporary, "%s.%d.part", path, getpid());
  unlink(temporary);
  FILE *file = fopen(temporary, "wxe");
  if (!file)
    return specpar_fail(cause, "%m");
  if (exists)
    fchmod(fileno(file), old.st_mode & ACCESSPERMS);
  if (dump(profile, file, true, cause) &&
      (rename(temporary, path) == 0 || specpar_fail(cause, "%m")))
    return true;
  unlink(temporary);
  return false;
}

/* The file itself cannot hold the lock, since it is replaced. Closing the result unlocks. */
static int lock_directory(const char *path) {
  char resolved[PATH_MAX], copy[PATH_MAX];
  snprintf(copy, sizeof copy, "%s", follow(path, resolved));
  const int directory = open(dirname(copy), O_RDONLY | O_DIRECTORY | O_CLOEXEC);
  if (directory >= 0)
    TEMP_FAILURE_RETRY(flock(directory, LOCK_EX));
  return directory;
}

bool specpar_profile_accumulate(const json_t *profile, const char *path,
                                struct specpar_cause *cause) {
  const int lock = lock_directory(path);
  struct stat old;
  json_t *sum = stat(path, &old) == 0 && S_ISREG(old.st_mode) && old.st_size
                    ? specpar_profile_read(path, cause)
                    : specpar_profile_new();
  if (sum)
    specpar_profile_merge(sum, profile);
  const bool done = sum && specpar_profile_write(sum, path, cause);
  json_decref(sum);
  if (lock >= 0)
    close(lock);
  return done;
}
