/* The pass's options: `spec-par<scheme=NAME;defer>`, or the same text in -spec-par-options. */
#ifndef SPECPAR_OPTIONS_H
#define SPECPAR_OPTIONS_H

#include <stdbool.h>

struct options {
  int scheme; /* to force, or ANY_SCHEME */
  bool defer; /* to the link, which will load the plugin too */
};

/* Reports an error to the compiler and returns false if the text is not understood. */
bool parse_options(const char *text, struct options *options);

#endif
