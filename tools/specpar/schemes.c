/* specpar schemes: prints the names that --specpar-scheme takes. */
#include "commands.h"

#include <specpar/schemes.h>

#include <argp.h>
#include <stdio.h>
#include <stdlib.h>

int run_schemes(int argc, char **argv) {
  static const struct argp parser = {
      .doc = "Print the name of each scheme on a line, cheapest guard first.",
  };
  if (argp_parse(&parser, argc, argv, 0, NULL, NULL))
    return EXIT_FAILURE;
  for (int scheme = 0; scheme < SPECPAR_SCHEME_COUNT; scheme++)
    puts(specpar_scheme_name(scheme));
  return EXIT_SUCCESS;
}
