/* The length of an ordered scheme's chunks, which follows each one that is committed. */
#ifndef SPECPAR_POLICY_STRIDE_H
#define SPECPAR_POLICY_STRIDE_H

#include "core/window.h"

/* At the start of the chunk's turn. */
void specpar_stride_adapt(struct window *window, const struct chunk *chunk);

#endif
