/* Calls into the runtime: hooks, which are inlined from embedded bitcode, and its entry points. */
#ifndef SPECPAR_SUPPORT_HOOKS_H
#define SPECPAR_SUPPORT_HOOKS_H

#include "support/ir.h"

#define STRING(name) #name
#define NAME_OF(macro) STRING(macro)

void hooks_open(void);
void hooks_close(void);
/* Whether the runtime can be linked into this module's program. */
bool hooks_fit_target(void);

/* The name is that of a function in runtime/hooks/ or specpar/abi.h. */
Value hook_function(const char *name);
Value call_hook(Builder builder, const char *name, Value *arguments, size_t count);
/* Whether the function is a marker, a hook or the runtime's. */
bool is_generated(Value function);
void inline_hooks(Value function);

#endif
