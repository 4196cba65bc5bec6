/* specpar COMMAND: finds the command and hands it the rest of the command line. */
#include "commands.h"

#include <argp.h>
#include <err.h>
#include <stdlib.h>
#include <string.h>

/* The C library looks this symbol up to implement --version. */
__attribute__((visibility("default"))) const char *argp_program_version =
    "specpar " SPECPAR_VERSION;

static const struct command {
  const char *name;
  char *full_name;
  int (*run)(int argc, char **argv);
} commands[] = {
#define X(name, summary) {#name, "specpar " #name, run_##name},
    SPECPAR_COMMANDS(X)
#undef X
};

static const struct command *find_command(const char *name) {
  for (size_t i = 0; i < sizeof commands / sizeof *commands; i++)
    if (strcmp(name, commands[i].name) == 0)
      return &commands[i];
  return NULL;
}

static error_t parse_argument(int key, char *argument, struct argp_state *state) {
  if (key == ARGP_KEY_NO_ARGS)
    argp_error(state, "no command given");
  if (key != ARGP_KEY_ARG)
    return ARGP_ERR_UNKNOWN;

  const struct command *command = find_command(argument);
  if (!command) {
#define X(name, summary) " " #name
    argp_error(state, "unknown command '%s'; the commands are:" SPECPAR_COMMANDS(X), argument);
#undef X
    return EINVAL;
  }
  int first = state->next - 1;
  state->argv[first] = command->full_name;
  *(int *)state->input = command->run(state->argc - first, state->argv + first);
  state->next = state->argc;
  return 0;
}

int main(int argc, char **argv) {
#define X(name, summary) "\n  " #name "\t" summary
  static const struct argp parser = {
      .parser = parse_argument,
      .args_doc = "COMMAND [ARGUMENT...]",
      .doc = "Tools for programs built with SpecPar.\vCommands:" SPECPAR_COMMANDS(X),
  };
#undef X
  int status = EXIT_FAILURE;
  argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &status);
  if (fflush(stdout))
    err(EXIT_FAILURE, "cannot write the output");
  return status;
}
