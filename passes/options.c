/* Parses the pass's options. */
#include "options.h"

#include "plan/plan.h"

static bool parse_scheme(const char *name, struct options *options) {
  const char *choices = "";
  for (int scheme = 0; scheme < SPECPAR_SCHEME_COUNT; scheme++) {
    if (strcmp(name, specpar_scheme_name(scheme)) == 0) {
      options->scheme = scheme;
      return true;
    }
    choices = format("%s%s%s", choices, scheme ? ", " : "", specpar_scheme_name(scheme));
  }
  sp_error(ir.module, format("spec-par: unknown scheme '%s'; the schemes are %s", name, choices));
  return false;
}

bool parse_options(const char *text, struct options *options) {
  static const char SCHEME[] = "scheme=";
  *options = (struct options){.scheme = ANY_SCHEME};
  char *rest = format("%s", text);
  for (const char *option = strsep(&rest, ";"); option; option = strsep(&rest, ";")) {
    if (strncmp(option, SCHEME, strlen(SCHEME)) == 0) {
      if (!parse_scheme(option + strlen(SCHEME), options))
        return false;
    } else if (strcmp(option, "defer") == 0) {
      options->defer = true;
    } else if (*option) {
      sp_error(
          ir.module,
          format("spec-par: unknown option '%s'; the options are scheme=NAME and defer", option));
      return false;
    }
  }
  return true;
}
