/* The instrumented files that are or were loaded. */
#ifndef SPECPAR_PROFILE_MODULES_H
#define SPECPAR_PROFILE_MODULES_H

#include "specpar/profiler.h"

struct module {
  const struct module *previous;
  struct specpar_bases bases, ends;
  char description[]; /* a copy, which outlives a dlclose */
};

/* Null if this is not a profiling build. */
const struct module *specpar_last_module(void);
uint32_t specpar_loop_count(void);

/* report.c. Writes the profile; does nothing in a program that has no module. */
void specpar_write_profile(void);

#endif
