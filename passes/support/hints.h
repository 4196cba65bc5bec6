/* The hints of specpar.h. */
#ifndef SPECPAR_SUPPORT_HINTS_H
#define SPECPAR_SUPPORT_HINTS_H

#include "support/ir.h"

#define HINT_SEQUENTIAL "specpar.sequential"
#define HINT_TRY "specpar.try"

/* Turns the module's annotations into attributes, which also travel with an imported function. */
void read_hints(void);
bool has_hint(Value function, const char *hint);

#endif
