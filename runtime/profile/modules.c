/* Gives each instrumented file its numbers as it is loaded. The first one starts the profiler. */
#include "profile/modules.h"

#include "profile/tracker.h"

#include <errno.h>
#include <pthread.h>
#include <stdlib.h>
#include <string.h>

static _Atomic(const struct module *) last;

const struct module *specpar_last_module(void) { return last; }

uint32_t specpar_loop_count(void) {
  const struct module *module = last;
  return module ? module->ends.loop : 0;
}

/* A library that is loaded again keeps its numbers. */
static const struct module *find_module(const char *description) {
  const struct module *module = last;
  while (module && strcmp(module->description, description) != 0)
    module = module->previous;
  return module;
}

static const struct module *add_module(uint32_t loops, uint32_t places, const char *description) {
  const size_t size = strlen(description) + 1;
  const struct module *previous = last;
  const struct specpar_bases bases = previous ? previous->ends : (struct specpar_bases){0};
  const bool fits = bases.loop + loops <= MOST_LOOPS && bases.place + places < SPECPAR_UNREGISTERED;
  struct module *module = fits ? malloc(sizeof *module + size) : NULL;
  if (!module) {
    fprintf(stderr, "specpar: the profile leaves out a file: %s\n",
            fits ? "there is no memory" : "the program has too many loops");
    return NULL;
  }
  *module = (struct module){previous, bases, {bases.loop + loops, bases.place + places}};
  memcpy(module->description, description, size);
  return last = module;
}

static void start_profiler(void) {
  specpar_accesses_open();
  specpar_threads_open();
}

/* The loader runs one constructor at a time. */
void __specpar_profile_register_v1(struct specpar_bases *bases, uint32_t loops, uint32_t places,
                                   const char *description) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  const int saved_errno = errno;
  pthread_once(&once, start_profiler);
  const struct module *module = find_module(description);
  if (module || (module = add_module(loops, places, description)))
    *bases = module->bases;
  errno = saved_errno;
}

__attribute__((destructor(101))) static void stop_profiler(void) { specpar_write_profile(); }
