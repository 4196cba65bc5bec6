/* specpar profile: finds the subcommand. */
#include "profile.h"

#include "commands.h"

#include <err.h>
#include <stdlib.h>

json_t *read_profiles(struct profile_paths paths) {
  json_t *sum = specpar_profile_new();
  for (int index = 0; index < paths.count; index++) {
    struct specpar_cause cause;
    json_t *profile = specpar_profile_read(paths.names[index], &cause);
    if (!profile)
      errx(EXIT_FAILURE, "cannot read the profile '%s': %s", paths.names[index], cause.text);
    specpar_profile_merge(sum, profile);
    json_decref(profile);
  }
  return sum;
}

error_t parse_profile_paths(int key, struct argp_state *state, struct profile_paths *paths) {
  if (key == ARGP_KEY_NO_ARGS)
    argp_error(state, "no profile given");
  if (key != ARGP_KEY_ARGS)
    return ARGP_ERR_UNKNOWN;
  *paths = (struct profile_paths){state->argv + state->next, state->argc - state->next};
  return 0;
}

int run_profile(int argc, char **argv) {
#define X(name, summary) {#name, "specpar profile " #name, summary, run_profile_##name},
  static const struct command commands[] = {SPECPAR_PROFILE_COMMANDS(X){0}};
#undef X
  return run_command(commands, "Work with the profiles that --specpar-profile-generate records.",
                     argc, argv);
}
