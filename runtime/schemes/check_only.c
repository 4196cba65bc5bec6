/* Scheme `check-only` (Powell, chapter 6): `trace` without saving pages. A store in place cannot be
 * undone, so if one must be, the process ends and `specpar run` falls back on a sequential run. */
#include "core/config.h"
#include "schemes/scheme.h"
#include "specpar/launcher.h"

#include <signal.h>
#include <unistd.h>

enum { CLEAN_WINDOWS = 3 }; /* under `trace`, before a loop is trusted with the whole run */

/* A child of the program has the launcher's variable too, but nobody to run it again. */
bool specpar_may_check_only(const struct run *run) {
  const struct record *record = run->record;
  return specpar_config()->launcher && specpar_config()->launcher == getppid() &&
         (run->site->flags & SPECPAR_SITE_FORCED ||
          (record->clean_windows >= CLEAN_WINDOWS && !record->conflicts));
}

static void give_up(const struct specpar_page *page) {
  uint64_t written = 0;
  for (size_t word = 0; word < SPECPAR_PAGE_WORDS; word++)
    written |= page->bits[WRITES][word];
  if (!written)
    return;
  if (specpar_config()->launcher == getppid())
    kill(specpar_config()->launcher, SPECPAR_LAUNCHER_SIGNAL);
  raise(SIGKILL);
}

const struct scheme specpar_check_only = TRACING_SCHEME(give_up);
