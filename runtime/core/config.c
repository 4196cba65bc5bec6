/* Reads the environment. A bad value costs one line on stderr and leaves the default. */
#include "core/config.h"

#include "specpar/launcher.h"

#include <errno.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static struct config config;

static const char *setting(const char *name) {
  const char *value = secure_getenv(name);
  return value && *value ? value : NULL;
}

static void complain(const char *name, const char *value, const char *expected) {
  fprintf(stderr, "specpar: ignoring %s=%.*s: expected %s\n", name, (int)strcspn(value, "\r\n"),
          value, expected);
}

/* Parses a number between blanks; returns what follows it, or null. */
static const char *parse_number(const char *text, long low, long high, long *number) {
  char *end = NULL;
  *number = strtol(text, &end, 10);
  return end == text || *number < low || *number > high ? NULL : end + strspn(end, " \t\r\n");
}

/* 0 if it is not set. */
static long read_number(const char *name, long low, long high, const char *expected) {
  const char *value = setting(name);
  long number = 0;
  const char *rest = value ? parse_number(value, low, high, &number) : "";
  if (rest && !*rest)
    return number;
  complain(name, value, expected);
  return 0;
}

static enum squash read_squash(const char *name) {
  static const char *const NAMES[] = {
      [SQUASH_EXCLUSIVE] = "exclusive", [SQUASH_INCLUSIVE] = "inclusive", [SQUASH_STOP] = "stop"};
  const char *value = setting(name);
  char word[16] = "", extra = 0;
  for (size_t n = 0; value && n < sizeof NAMES / sizeof *NAMES; n++)
    if (sscanf(value, "%15s %c", word, &extra) == 1 && strcasecmp(word, NAMES[n]) == 0)
      return n;
  if (value)
    complain(name, value, "exclusive, inclusive or stop");
  return SQUASH_EXCLUSIVE;
}

static struct injection read_injection(const char *name, const char *seed_name) {
  const char *value = setting(name), *rest = value;
  struct injection injection = {
      .seed = read_number(seed_name, 0, INT_MAX, "a number from 0 to 2147483647")};
  long number = 0;
  if (value && (rest = parse_number(value, 1, 1, &number)) && *rest == '/') {
    rest = parse_number(rest + 1, 1, INT_MAX, &number);
    injection.period = number;
  } else if (value) {
    for (rest = value; (rest = parse_number(rest, 0, LONG_MAX - 1, &number)); rest++) {
      injection.chunks[injection.count++] = number;
      if (*rest != ',' || injection.count == MOST_INJECTED)
        break;
    }
  }
  if (!value || (rest && !*rest))
    return injection;
  complain(name, value, "up to 64 numbers of chunks, as in 0,7, or a share, as in 1/20");
  return (struct injection){0};
}

/* OpenMP allows a list with a number for each nesting level; the first is ours. */
static unsigned read_threads(const char *name) {
  const char *value = setting(name);
  long first = 0, deeper = 0;
  const char *rest = value ? parse_number(value, 1, MAX_THREADS, &first) : "";
  while (rest && *rest == ',')
    rest = parse_number(rest + 1, 1, MAX_THREADS, &deeper);
  if (rest && !*rest)
    return (unsigned)first;
  complain(name, value, "a number of threads from 1 to 1024");
  return 0;
}

/* The program may change its directory and its environment before it exits. */
static const char *read_path(const char *name, const char *otherwise) {
  const char *value = setting(name) ? setting(name) : otherwise;
  if (!value)
    return NULL;
  char *directory = *value == '/' ? NULL : get_current_dir_name(), *path = NULL;
  int length = asprintf(&path, "%s%s%s", directory ? directory : "", directory ? "/" : "", value);
  free(directory);
  return length < 0 ? NULL : path;
}

static void read_config(void) {
  int saved_errno = errno;
  config.disabled = read_number("SPECPAR_DISABLE", 0, 1, "0 or 1");
  config.launcher = read_number(SPECPAR_LAUNCHER_VARIABLE, 1, INT_MAX, "the number of a process");
  config.chunk =
      read_number("SPECPAR_CHUNK", 1, 1 << 30, "a number of iterations from 1 to 1073741824");
  config.table_size =
      read_number("SPECPAR_TABLE_SIZE", 1, 1 << 28, "a number of entries from 1 to 268435456");
  config.buffer_size = read_number("SPECPAR_BUFFER_SIZE", 256, MOST_BUFFER_SIZE,
                                   "a number of bytes from 256 to 1073741824");
  config.squash = read_squash("SPECPAR_SQUASH");
  config.injection = read_injection("SPECPAR_INJECT", "SPECPAR_INJECT_SEED");
  config.threads = read_threads("OMP_NUM_THREADS");
  config.statistics = read_path("SPECPAR_STATS", NULL);
  config.profile = read_path("SPECPAR_PROFILE", "specpar-profile.json");
  config.profile_effort = read_number("SPECPAR_PROFILE_EFFORT", 1, 1000, "a number from 1 to 1000");
  errno = saved_errno;
}

const struct config *specpar_config(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_config);
  return &config;
}

__attribute__((constructor)) static void read_at_load(void) { specpar_config(); }
