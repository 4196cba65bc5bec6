/* The pass's options: `spec-par<scheme=NAME;defer>`, or the same text in -spec-par-options. */
#ifndef SPECPAR_OPTIONS_H
#define SPECPAR_OPTIONS_H

#include <stdbool.h>

struct options {
  int scheme; /* to force, or ANY_SCHEME */
  bool defer; /* to the link, which will load the plugin too */
  bool generates_profile;
  const char *profile; /* the path of one to use, or null */
};

/* Returns what is wrong with the text, or null. */
const char *parse_options(const char *text, struct options *options);

#endif
