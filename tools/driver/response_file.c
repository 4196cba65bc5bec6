/* Response files: white space separates arguments, quotes group, and a backslash escapes. */
#include "response_file.h"

#include <ctype.h>
#include <err.h>
#include <stb/stb_ds.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

/* Files nested deeper than this are taken to include themselves. */
enum { NESTING_LIMIT = 64 };

char *format(const char *pattern, ...) {
  char *text;
  va_list values;
  va_start(values, pattern);
  if (vasprintf(&text, pattern, values) < 0)
    err(EXIT_FAILURE, "error: cannot format an argument");
  va_end(values);
  return text;
}

/* Returns the next argument, or NULL if the file holds no more. */
static char *read_argument(FILE *file) {
  char *argument = NULL;
  int quote = 0;
  for (int c; (c = getc(file)) != EOF;) {
    if (c == '\\') {
      if ((c = getc(file)) == EOF)
        break;
      arrput(argument, (char)c);
    } else if (quote ? c == quote : c == '"' || c == '\'') {
      quote = quote ? 0 : c;
    } else if (quote || !isspace(c)) {
      arrput(argument, (char)c);
    } else if (argument) {
      break;
    }
  }
  if (argument)
    arrput(argument, '\0');
  return argument;
}

static bool expand(const char ***list, const char *argument, int depth) {
  FILE *file = argument[0] == '@' ? fopen(argument + 1, "r") : NULL;
  if (!file) {
    arrput(*list, argument);
    return false;
  }
  if (depth == NESTING_LIMIT)
    errx(EXIT_FAILURE, "error: response file '%s' includes itself", argument + 1);
  for (const char *inner; !feof(file) && !ferror(file) && (inner = read_argument(file));)
    expand(list, inner, depth + 1);
  if (ferror(file) || fclose(file))
    err(EXIT_FAILURE, "error: cannot read response file '%s'", argument + 1);
  return true;
}

bool append_expanded(const char ***list, const char *argument) { return expand(list, argument, 0); }

const char *write_arguments(const char **list) {
  char *text = NULL;
  for (ptrdiff_t i = 0; i < arrlen(list); i++) {
    for (const char *c = list[i]; *c; c++) {
      if (!isalnum((unsigned char)*c))
        arrput(text, '\\');
      arrput(text, *c);
    }
    arrput(text, '\n');
  }
  arrput(text, '\0');
  int descriptor = memfd_create("specpar-arguments", 0);
  if (descriptor < 0 || dprintf(descriptor, "%s", text) < 0)
    err(EXIT_FAILURE, "error: cannot pass arguments to the compiler");
  arrfree(text);
  return format("/proc/self/fd/%d", descriptor);
}
