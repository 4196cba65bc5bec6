/* specpar run: reads the launcher's command line. */
#include "commands.h"
#include "launcher/supervise.h"

#include <argp.h>
#include <stdlib.h>

enum { OPTION_RESTART = 256, OPTION_COMPETE };

struct request {
  bool restart, compete;
  char **command;
};

static error_t parse_argument(int key, char *argument, struct argp_state *state) {
  (void)argument;
  struct request *request = state->input;
  switch (key) {
  case OPTION_RESTART:
    request->restart = true;
    return 0;
  case OPTION_COMPETE:
    request->compete = true;
    return 0;
  case ARGP_KEY_ARGS:
    request->command = state->argv + state->next;
    return 0;
  case ARGP_KEY_END:
    if (!request->command)
      argp_error(state, "no program given");
    if (request->restart == request->compete)
      argp_error(state, "give exactly one of --restart and --compete before the program");
    return 0;
  default:
    return ARGP_ERR_UNKNOWN;
  }
}

int run_run(int argc, char **argv) {
  static const struct argp_option options[] = {
      {.name = "restart",
       .key = OPTION_RESTART,
       .doc = "Start the sequential run once speculation has failed"},
      {.name = "compete",
       .key = OPTION_COMPETE,
       .doc = "Start both runs at once; the first valid result wins"},
      {0},
  };
  static const struct argp parser = {
      .options = options,
      .parser = parse_argument,
      .args_doc = "--restart PROGRAM [ARG...]\n--compete PROGRAM [ARG...]",
      .doc = "Let PROGRAM speculate without undo (the scheme check-only), with a sequential run "
             "to take its place if that fails.\v"
             "Both runs read the same standard input. Standard output and standard error are held "
             "back in $TMPDIR until the end, and they and the exit status are the valid run's.\n\n"
             "Other side effects (files written, network traffic, ...) are not undone, and happen "
             "twice when there are two runs.",
  };
  struct request request = {0};
  if (argp_parse(&parser, argc, argv, ARGP_IN_ORDER, NULL, &request))
    return EXIT_FAILURE;
  return supervise(request.command, request.compete);
}
