/* The test mode, in which chosen chunks fail although nothing is wrong with them. */
#ifndef SPECPAR_CORE_INJECT_H
#define SPECPAR_CORE_INJECT_H

#include "core/window.h"

/* Numbers the process's next chunk, and says whether SPECPAR_INJECT has chosen it. */
bool specpar_inject_failure(struct record *record);
/* The same for the chunks that the window would keep, which it cuts at the first. */
void specpar_inject_into(struct window *window);

#endif
