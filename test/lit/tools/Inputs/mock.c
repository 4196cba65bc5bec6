/* A program for the launcher to run: mock SPECULATIVE SEQUENTIAL. Each argument is a shell script,
 * and the environment selects one as it would in the runtime. The shell takes over this process,
 * and its command `fail` reports a failed speculation. */
#include <specpar/launcher.h>

#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_PROTOCOL = 99 };

int main(int argc, char **argv) {
  if (argc != 3)
    errx(EXIT_PROTOCOL, "usage: mock SPECULATIVE SEQUENTIAL");
  const char *launcher = getenv(SPECPAR_LAUNCHER_VARIABLE), *disable = getenv("SPECPAR_DISABLE");
  int speculative = launcher && !disable && atoi(launcher) == getppid();
  int sequential = !launcher && disable && strcmp(disable, "1") == 0;
  if (!speculative && !sequential)
    errx(EXIT_PROTOCOL, "the environment does not follow the protocol");

  char script[128];
  snprintf(script, sizeof script, "fail() { kill -%d $PPID; kill -KILL $$; }; eval \"$1\"",
           SPECPAR_LAUNCHER_SIGNAL);
  execlp("sh", "sh", "-c", script, "mock", argv[speculative ? 1 : 2], (char *)NULL);
  err(EXIT_PROTOCOL, "cannot run sh");
}
