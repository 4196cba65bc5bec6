/* What a driver's command line asks for, as far as it decides which options SpecPar adds. */
#ifndef SPECPAR_DRIVER_REQUEST_H
#define SPECPAR_DRIVER_REQUEST_H

#include <stdbool.h>

struct request {
  const char **arguments; /* for the compiler, without the --specpar-* options; an stb_ds array */
  const char *scheme;     /* the forced scheme, or NULL */
  const char *linker;     /* the option that chooses the linker, or NULL */
  const char *profile;    /* the path of the profile to use, or NULL */
  bool generates_profile;
  bool used_response_file;
  bool stops_before_link; /* -c and the like, or a header to precompile */
  bool lto;
  bool relocatable;
  bool static_link;
};

/* Exits after --specpar-help, and with a message after a bad --specpar-* option. */
struct request parse_request(int argc, char **argv);

/* Whether the command line chooses the lld of the LLVM that the plugin was built for. */
bool links_with_our_lld(const struct request *request);

#endif
