/* Finds a command in a table, and hands it the rest of the command line. */
#include "commands.h"

#include <argp.h>
#include <err.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>

struct choice {
  const struct command *commands;
  int status;
};

/* The text, then the commands: on one line, or as argp's help with a line for each. */
static char *list_commands(const struct command *commands, const char *text, bool has_summaries) {
  char *list = NULL;
  size_t size = 0;
  FILE *stream = open_memstream(&list, &size);
  if (!stream)
    err(EXIT_FAILURE, "cannot list the commands");
  fprintf(stream, has_summaries ? "%s\vCommands:" : "%s", text);
  for (const struct command *command = commands; command->name; command++)
    if (has_summaries)
      fprintf(stream, "\n  %-10s%s", command->name, command->summary);
    else
      fprintf(stream, " %s", command->name);
  fclose(stream);
  return list;
}

static error_t parse_argument(int key, char *argument, struct argp_state *state) {
  struct choice *choice = state->input;
  if (key == ARGP_KEY_NO_ARGS)
    argp_error(state, "no command given");
  if (key != ARGP_KEY_ARG)
    return ARGP_ERR_UNKNOWN;

  const struct command *command = choice->commands;
  while (command->name && strcmp(argument, command->name) != 0)
    command++;
  if (!command->name) {
    char *list = list_commands(choice->commands, "the commands are:", false);
    argp_error(state, "unknown command '%s'; %s", argument, list);
    free(list);
    return EINVAL;
  }
  int first = state->next - 1;
  state->argv[first] = command->full_name;
  choice->status = command->run(state->argc - first, state->argv + first);
  state->next = state->argc;
  return 0;
}

int run_command(const struct command *commands, const char *purpose, int argc, char **argv) {
  char *help = list_commands(commands, purpose, true);
  const struct argp parser = {
      .parser = parse_argument, .args_doc = "COMMAND [ARGUMENT...]", .doc = help};
  struct choice choice = {commands, EXIT_FAILURE};
  argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &choice);
  free(help);
  return choice.status;
}
