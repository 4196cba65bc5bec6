/* Reads the environment. A bad value costs one line on stderr and leaves the default. */
#include "core/config.h"

#include <errno.h>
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

static bool read_switch(const char *name) {
  const char *value = setting(name);
  long number = 0;
  const char *rest = value ? parse_number(value, 0, 1, &number) : "";
  if (rest && !*rest)
    return number;
  complain(name, value, "0 or 1");
  return false;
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
static const char *read_path(const char *name) {
  const char *value = setting(name);
  if (!value)
    return NULL;
  char *directory = *value == '/' ? NULL : get_current_dir_name(), *path = NULL;
  int length = asprintf(&path, "%s%s%s", directory ? directory : "", directory ? "/" : "", value);
  free(directory);
  return length < 0 ? NULL : path;
}

static void read_config(void) {
  int saved_errno = errno;
  config.disabled = read_switch("SPECPAR_DISABLE");
  config.threads = read_threads("OMP_NUM_THREADS");
  config.statistics = read_path("SPECPAR_STATS");
  errno = saved_errno;
}

const struct config *specpar_config(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, read_config);
  return &config;
}

__attribute__((constructor)) static void read_at_load(void) { specpar_config(); }
