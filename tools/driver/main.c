/* specpar-cc, specpar-c++ and specpar-fc: run clang, clang++ or flang with SpecPar added.
 *
 * The additions travel in a configuration file (--config), which spares the driver from working out
 * what the compiler is going to do. Such options come before the user's, so the user's win; they
 * never draw an unused-argument warning; and those marked with '$' come after all inputs, and only
 * if there is a link. */
#include "request.h"
#include "response_file.h"

#include <err.h>
#include <libgen.h>
#include <stb/stb_ds.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define COMPILER_PATH LLVM_BINDIR "/" DRIVER_COMPILER

/* In IR instructions. ThinLTO's default of 100 leaves most callees of a hot loop as bare
 * declarations, whose effects the plugin cannot see. */
#define THIN_LTO_IMPORT_LIMIT "5000"

/* Returns the lib/ beside this program's bin/. */
static const char *find_library_directory(void) {
  char *self = realpath("/proc/self/exe", NULL);
  if (!self)
    err(EXIT_FAILURE, "error: cannot resolve /proc/self/exe");
  const char *directory = format("%s/lib", dirname(dirname(self)));
  free(self);
  return directory;
}

/* In the pass's options, %XX stands for a byte. */
static const char *encode_path(const char *path) {
  const size_t plain = strcspn(path, "%;\r\n");
  return path[plain]
             ? format("%.*s%%%02X%s", (int)plain, path, path[plain], encode_path(path + plain + 1))
             : path;
}

static const char *pass_options(const struct request *request) {
  const char *list =
      format("%s%s%s%s", request->scheme ? format(";scheme=%s", request->scheme) : "",
             request->generates_profile ? ";profile-generate" : "",
             request->profile ? format(";profile-use=%s", encode_path(request->profile)) : "",
             request->lto ? ";defer" : "");
  return *list ? list + 1 : list;
}

static void add_compile_options(const char ***options, const struct request *request,
                                const char *plugin) {
  arrput(*options, format("-fpass-plugin=%s", plugin));
  /* Asking for any remark keeps source lines in the IR and emits no debug information. No pass has
   * this name, so nothing is printed. */
  arrput(*options, "-Rpass-missed=keep-source-lines");

  const bool is_flang = strcmp(DRIVER_COMPILER, "flang") == 0;
  if ((request->profile || request->generates_profile) && !is_flang)
    arrput(*options, "-Wno-error=backend-plugin"); /* A stale profile is no reason to stop. */

  const char *settings = pass_options(request);
  if (!*settings)
    return;
  /* A bare -mllvm would also reach the assembler, which does not load the plugin. */
  const char *to_front_end = is_flang ? "-Xflang" : "-Xclang";
  arrput(*options, to_front_end);
  arrput(*options, "-mllvm");
  arrput(*options, to_front_end);
  arrput(*options, format("-spec-par-options=%s", settings));
}

/* Unlike -Wl, -Xlinker does not split a path at its commas. */
static void add_linker_option(const char ***options, const char *option) {
  arrput(*options, "$-Xlinker");
  arrput(*options, format("$%s", option));
}

/* Under LTO the plugin does its work inside the linker, and only lld can load it. */
static void add_linker_plugin(const char ***options, const struct request *request,
                              const char *plugin) {
  bool chose_lld = links_with_our_lld(request);
  if (request->lto && request->linker && !chose_lld)
    errx(EXIT_FAILURE,
         "error: with -flto, loops are parallelised inside lld " LLVM_VERSION
         ", but '%s' chooses another linker; remove that option or -flto",
         request->linker);
  if (request->lto) {
    arrput(*options, "-fuse-ld=lld");
    add_linker_option(options, "--plugin-opt=-import-instr-limit=" THIN_LTO_IMPORT_LIMIT);
  }
  if (request->lto || chose_lld)
    add_linker_option(options, format("--load-pass-plugin=%s", plugin));
}

static void add_runtime(const char ***options, const struct request *request,
                        const char *directory) {
  if (request->static_link)
    errx(EXIT_FAILURE, "error: cannot link statically: the SpecPar runtime needs libomp, which is "
                       "only available as a shared library; remove -static");
  add_linker_option(options, format("-L%s", directory));
  add_linker_option(options, format("-rpath=%s", directory));
  /* Also a program without a parallel loop must write its statistics. */
  add_linker_option(options, "--push-state");
  add_linker_option(options, "--no-as-needed");
  add_linker_option(options, "-Bdynamic");
  add_linker_option(options, "-lspecpar");
  add_linker_option(options, "--pop-state");
}

int main(int argc, char **argv) {
  struct request request = parse_request(argc, argv);
  const char *directory = find_library_directory();
  const char *plugin = format("%s/SpecPar.so", directory);
  if (access(plugin, R_OK))
    err(EXIT_FAILURE, "error: cannot read the plugin '%s'", plugin);

  const char **options = NULL;
  add_compile_options(&options, &request, plugin);
  if (strcmp(DRIVER_COMPILER, "flang") != 0) { /* for specpar.h */
    arrput(options, "-idirafter");
    arrput(options, format("%s/../include", directory));
  }
  if (!request.stops_before_link) {
    add_linker_plugin(&options, &request, plugin);
    if (!request.relocatable)
      add_runtime(&options, &request, directory);
  }

  const char **command = NULL;
  arrput(command, COMPILER_PATH);
  arrput(command, format("--config=%s", write_arguments(options)));
  if (request.used_response_file) /* The arguments may be too long for a command line. */
    arrput(command, format("@%s", write_arguments(request.arguments)));
  else
    for (ptrdiff_t i = 0; i < arrlen(request.arguments); i++)
      arrput(command, request.arguments[i]);
  arrput(command, NULL);
  execv(COMPILER_PATH, (char **)command);
  err(EXIT_FAILURE, "error: cannot run " COMPILER_PATH);
}
