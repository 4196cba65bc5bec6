/* Parses the pass's options. */
#include "options.h"

#include "plan/plan.h"

#include <ctype.h>
#include <stdlib.h>

static const char *parse_scheme(const char *name, struct options *options) {
  const char *choices = "";
  for (int scheme = 0; scheme < SPECPAR_SCHEME_COUNT; scheme++) {
    if (strcmp(name, specpar_scheme_name(scheme)) == 0) {
      options->scheme = scheme;
      return NULL;
    }
    choices = format("%s%s%s", choices, scheme ? ", " : "", specpar_scheme_name(scheme));
  }
  return format("unknown scheme '%s'; the schemes are %s", name, choices);
}

/* %XX stands for a byte, such as the separators of this list and of opt's. */
static const char *decode_path(const char *text) {
  char *path = format("%s", text), *end = path;
  for (; *text; text++) {
    const bool is_escape =
        *text == '%' && isxdigit((unsigned char)text[1]) && isxdigit((unsigned char)text[2]);
    *end++ = is_escape ? (char)strtol(format("%.2s", text + 1), NULL, 16) : *text;
    text += is_escape ? 2 : 0;
  }
  *end = '\0';
  return path;
}

/* What follows the prefix, or null if the option does not start with it. */
static const char *value_of(const char *option, const char *prefix) {
  return strncmp(option, prefix, strlen(prefix)) == 0 ? option + strlen(prefix) : NULL;
}

static const char *parse_option(const char *option, struct options *options) {
  if (value_of(option, "scheme="))
    return parse_scheme(value_of(option, "scheme="), options);
  if (value_of(option, "profile-use="))
    options->profile = decode_path(value_of(option, "profile-use="));
  else if (strcmp(option, "profile-generate") == 0)
    options->generates_profile = true;
  else if (strcmp(option, "defer") == 0)
    options->defer = true;
  else if (*option)
    return format("unknown option '%s'; the options are scheme=NAME, defer, profile-generate and "
                  "profile-use=FILE",
                  option);
  return NULL;
}

const char *parse_options(const char *text, struct options *options) {
  *options = (struct options){.scheme = ANY_SCHEME};
  char *rest = format("%s", text);
  const char *error = NULL;
  while (rest && !error)
    error = parse_option(strsep(&rest, ";"), options);
  if (!error && options->generates_profile && options->profile)
    return "profile-generate and profile-use exclude each other";
  return error;
}
