/* Chunks are numbered from 0 over the whole process, in the order in which they would commit. */
#include "core/inject.h"

#include "core/config.h"

#include <stdlib.h>

bool specpar_inject_failure(struct record *record) {
  static uint64_t number; /* Whoever commits has it to itself. */
  static unsigned seed;
  const struct injection *injection = &specpar_config()->injection;
  if (!injection->period && !injection->count)
    return false;
  seed = number ? seed : injection->seed;
  bool fails = injection->period && rand_r(&seed) % injection->period == 0;
  for (size_t c = 0; c < injection->count; c++)
    fails |= injection->chunks[c] == number;
  number++;
  count(&record->injected_failures, fails);
  return fails;
}

void specpar_inject_into(struct window *window) {
  for (size_t c = 0; c < window->kept; c++)
    if (specpar_inject_failure(window->run->record))
      specpar_window_cut(window, c, SPECPAR_DOOMED);
}
