/* specpar profile merge: writes the sum of some profiles. */
#include "profile.h"

#include <err.h>
#include <stdlib.h>

struct request {
  struct profile_paths inputs;
  const char *output;
};

static error_t parse_argument(int key, char *argument, struct argp_state *state) {
  struct request *request = state->input;
  if (key != 'o')
    return parse_profile_paths(key, state, &request->inputs);
  request->output = argument;
  return 0;
}

int run_profile_merge(int argc, char **argv) {
  static const struct argp_option options[] = {
      {.name = "output",
       .key = 'o',
       .arg = "FILE",
       .doc = "Replace FILE, which may be one of the inputs; the default is standard output"},
      {0},
  };
  static const struct argp parser = {
      .options = options,
      .parser = parse_argument,
      .args_doc = "PROFILE...",
      .doc = "Combine the profiles of several runs, adding up their times and counts.\v"
             "Nothing is written unless every input can be read.",
  };
  struct request request = {0};
  if (argp_parse(&parser, argc, argv, 0, NULL, &request))
    return EXIT_FAILURE;
  json_t *sum = read_profiles(request.inputs);
  struct specpar_cause cause;
  if (!specpar_profile_write(sum, request.output, &cause))
    errx(EXIT_FAILURE, "cannot write the profile '%s': %s",
         request.output ? request.output : "standard output", cause.text);
  json_decref(sum);
  return EXIT_SUCCESS;
}
