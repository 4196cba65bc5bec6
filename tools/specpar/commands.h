/* The commands of `specpar`. Each lives in a file of its own and parses its own arguments. */
#ifndef SPECPAR_TOOL_COMMANDS_H
#define SPECPAR_TOOL_COMMANDS_H

/* X(name, summary) */
#define SPECPAR_COMMANDS(X)                                                                        \
  X(run, "Run a program, and run it sequentially if its speculation fails")                        \
  X(schemes, "List the parallelisation schemes")

/* argv[0] is "specpar NAME". Returns the exit status. */
#define X(name, summary) int run_##name(int argc, char **argv);
SPECPAR_COMMANDS(X)
#undef X

#endif
