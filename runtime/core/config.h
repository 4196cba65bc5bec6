/* The settings that come from the environment and the machine. */
#ifndef SPECPAR_CORE_CONFIG_H
#define SPECPAR_CORE_CONFIG_H

#include <stdbool.h>

enum { MAX_THREADS = 1024 };

struct config {
  bool disabled;
  unsigned threads;       /* 0 leaves the choice to the machine */
  const char *statistics; /* an absolute path, or null */
};

/* Read once, when the runtime is loaded. */
const struct config *specpar_config(void);
/* The processors in the affinity mask, capped by the cgroup's quota. */
unsigned specpar_available_processors(void);

#endif
