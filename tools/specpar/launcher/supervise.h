/* The launcher behind `specpar run`. */
#ifndef SPECPAR_LAUNCHER_SUPERVISE_H
#define SPECPAR_LAUNCHER_SUPERVISE_H

#include <stdbool.h>

/* Runs `command` speculatively, and sequentially too: from the start if `compete`, otherwise after
 * a failure. Returns the valid run's exit status, or dies of the signal that ended that run. */
int supervise(char **command, bool compete);

#endif
