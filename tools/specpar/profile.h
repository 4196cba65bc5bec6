/* The subcommands of `specpar profile`, and what they share. */
#ifndef SPECPAR_TOOL_PROFILE_H
#define SPECPAR_TOOL_PROFILE_H

#include <specpar/profile.h>

#include <argp.h>

/* X(name, summary) */
#define SPECPAR_PROFILE_COMMANDS(X)                                                                \
  X(merge, "Combine profiles into one")                                                            \
  X(show, "Print a profile's loops and their dependences")

#define X(name, summary) int run_profile_##name(int argc, char **argv);
SPECPAR_PROFILE_COMMANDS(X)
#undef X

struct profile_paths {
  char **names;
  int count;
};

/* The part of an argp parser that takes one path or more. */
error_t parse_profile_paths(int key, struct argp_state *state, struct profile_paths *paths);
/* Their sum. Exits with a message if one cannot be read. */
json_t *read_profiles(struct profile_paths paths);

#endif
