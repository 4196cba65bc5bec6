/* The commands of `specpar`. Each lives in a file of its own and parses its own arguments. */
#ifndef SPECPAR_TOOL_COMMANDS_H
#define SPECPAR_TOOL_COMMANDS_H

/* X(name, summary) */
#define SPECPAR_COMMANDS(X)                                                                        \
  X(profile, "Merge or show the profiles of a profiling build")                                    \
  X(run, "Run a program, and run it sequentially if its speculation fails")                        \
  X(schemes, "List the parallelisation schemes")

/* argv[0] is "specpar NAME". Returns the exit status. */
#define X(name, summary) int run_##name(int argc, char **argv);
SPECPAR_COMMANDS(X)
#undef X

struct command {
  const char *name;
  char *full_name;
  const char *summary;
  int (*run)(int argc, char **argv);
};

/* Runs the command that the first argument names. The table ends with one that has no name. */
int run_command(const struct command *commands, const char *purpose, int argc, char **argv);

#endif
