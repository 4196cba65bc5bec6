/* Code that runs ahead of the program polls, so that it can be stopped. */
#ifndef SPECPAR_CORE_POLLS_H
#define SPECPAR_CORE_POLLS_H

#include "core/window.h"

/* Before the worker runs such code. */
void specpar_polls_begin(struct worker *worker);

#endif
