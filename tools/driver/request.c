/* Takes the --specpar-* options out of a compiler command line and notes the few compiler options
 * that matter to SpecPar. Everything else is the compiler's to understand. */
#include "request.h"

#include "response_file.h"
#include <specpar/schemes.h>

#include <err.h>
#include <fnmatch.h>
#include <stb/stb_ds.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Options whose next argument could be mistaken for an option or for a header to precompile. */
#define TAKES_VALUE "-@(o|x|X*|mllvm|M[FJQT]|include|include-pch|imacros|[DUIL]|-include|-output)"
#define HEADER_FILE "[!-]*.@(h|hh|hpp|hxx|H)"

/* `pattern` is a shell pattern, where @(a|b) is a or b and ?(a) is a or nothing. */
static bool matches(const char *pattern, const char *text) {
  return fnmatch(pattern, text, FNM_EXTMATCH) == 0;
}

static const char *value_of(const char *option) { return strchr(option, '=') + 1; }

static _Noreturn void print_help(void) {
  puts("Usage: " DRIVER_NAME " [OPTION...] FILE...\n"
       "Runs " DRIVER_COMPILER " with the SpecPar plugin and runtime added. Every option that is\n"
       "not listed here goes to " DRIVER_COMPILER ". Loops are parallelised when optimising.\n\n"
       "  -Rpass=spec-par          report the loops that were parallelised\n"
       "  -Rpass-missed=spec-par   report the other loops, and why\n"
       "  --specpar-help           print this help\n"
       "  --specpar-profile-generate\n"
       "                           build a sequential program that records its loops' times and\n"
       "                           dependences in $SPECPAR_PROFILE, or in specpar-profile.json\n"
       "  --specpar-profile-use=FILE\n"
       "                           choose the loops and their schemes by that profile\n"
       "  --specpar-scheme=NAME    use one scheme wherever it is legal, even at a loss:");
#define X(identifier, name, summary) printf("      %-16s %s\n", name, summary);
  SPECPAR_SCHEMES(X)
#undef X
  puts("\nSpecPar " SPECPAR_VERSION);
  exit(EXIT_SUCCESS);
}

static const char *checked_scheme(const char *wanted) {
  for (int scheme = 0; scheme < SPECPAR_SCHEME_COUNT; scheme++)
    if (strcmp(wanted, specpar_scheme_name(scheme)) == 0)
      return wanted;
#define X(identifier, name, summary) " " name
  errx(EXIT_FAILURE, "error: unknown scheme '%s'; the schemes are:" SPECPAR_SCHEMES(X), wanted);
#undef X
}

static void parse_own_option(struct request *request, const char *option) {
  if (matches("--specpar-scheme=*", option))
    request->scheme = checked_scheme(value_of(option));
  else if (matches("--specpar-profile-generate", option))
    request->generates_profile = true;
  else if (matches("--specpar-profile-use=?*", option))
    request->profile = value_of(option);
  else if (matches("--specpar-profile-use?(=)", option))
    errx(EXIT_FAILURE, "error: '%s' needs a file, as in --specpar-profile-use=FILE", option);
  else if (matches("--specpar-help", option))
    print_help();
  else
    errx(EXIT_FAILURE,
         "error: unknown option '%s'; the options are: --specpar-scheme=NAME "
         "--specpar-profile-generate --specpar-profile-use=FILE --specpar-help",
         option);
  if (request->generates_profile && request->profile)
    errx(EXIT_FAILURE,
         "error: --specpar-profile-generate and --specpar-profile-use exclude each other");
}

static void note_compiler_argument(struct request *request, const char *argument) {
  if (matches("-@(c|S|E|M|MM|fsyntax-only|-precompile|x*-header)", argument) ||
      matches(HEADER_FILE, argument))
    request->stops_before_link = true;
  else if (matches("-flto?(=*)", argument))
    request->lto = true;
  else if (matches("-fno-lto", argument))
    request->lto = false;
  else if (matches("-r", argument))
    request->relocatable = true;
  else if (matches("?(-)-static?(-pie)", argument))
    request->static_link = true;
  else if (matches("--ld-path=*", argument) ||
           (matches("-fuse-ld=*", argument) && /* --ld-path wins in any order */
            !(request->linker && matches("--ld-path=*", request->linker))))
    request->linker = argument;
}

struct request parse_request(int argc, char **argv) {
  struct request request = {0};
  const char **words = NULL;
  for (int i = 1; i < argc; i++)
    request.used_response_file |= append_expanded(&words, argv[i]);

  bool only_files_follow = false;
  for (ptrdiff_t i = 0; i < arrlen(words); i++) {
    const char *word = words[i];
    if (!only_files_follow && matches("--specpar*", word)) {
      parse_own_option(&request, word);
      continue;
    }
    arrput(request.arguments, word);
    only_files_follow |= matches("--", word);
    if (only_files_follow) {
      request.stops_before_link |= matches(HEADER_FILE, word);
    } else if (matches(TAKES_VALUE, word) && i + 1 < arrlen(words)) {
      const char *value = words[++i];
      arrput(request.arguments, value);
      request.stops_before_link |= matches("-x", word) && matches("*-header", value);
    } else {
      note_compiler_argument(&request, word);
    }
  }
  arrfree(words);
  return request;
}

bool links_with_our_lld(const struct request *request) {
  if (!request->linker)
    return false;
  /* The compiler looks for a linker's name in its own directory first. */
  const char *name = value_of(request->linker);
  const char *prefix = matches("-fuse-ld=*", request->linker) ? "ld." : "";
  if (matches("?(ld.)lld-" LLVM_VERSION, name))
    return true;
  char *chosen =
      realpath(strchr(name, '/') ? name : format(LLVM_BINDIR "/%s%s", prefix, name), NULL);
  char *ours = realpath(LLVM_BINDIR "/ld.lld", NULL);
  bool same = chosen && ours && strcmp(chosen, ours) == 0;
  free(chosen);
  free(ours);
  return same;
}
