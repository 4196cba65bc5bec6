/* specpar COMMAND: runs the command. */
#include "commands.h"

#include <err.h>
#include <stdio.h>
#include <stdlib.h>

/* The C library looks this symbol up to implement --version. */
__attribute__((visibility("default"))) const char *argp_program_version =
    "specpar " SPECPAR_VERSION;

int main(int argc, char **argv) {
#define X(name, summary) {#name, "specpar " #name, summary, run_##name},
  static const struct command commands[] = {SPECPAR_COMMANDS(X){0}};
#undef X
  const int status = run_command(commands, "Tools for programs built with SpecPar.", argc, argv);
  if (fflush(stdout))
    err(EXIT_FAILURE, "cannot write the output");
  return status;
}
