/* An arena is a list of allocations from malloc. */
#include "support/arena.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct allocation {
  struct allocation *previous;
  size_t size;
  max_align_t memory[];
};

static _Thread_local struct arena *current;

void arena_open(struct arena *arena) {
  *arena = (struct arena){.outer = current};
  current = arena;
}

void arena_leave(struct arena *arena) { current = arena->outer; }

void arena_free(struct arena *arena) {
  while (arena->last) {
    struct allocation *previous = arena->last->previous;
    free(arena->last);
    arena->last = previous;
  }
}

static void *checked(void *memory) {
  if (!memory) {
    fputs("spec-par: out of memory\n", stderr);
    abort();
  }
  return memory;
}

void *arena_allocate(size_t size) {
  struct allocation *allocation = checked(calloc(1, sizeof *allocation + size));
  allocation->previous = current->last;
  allocation->size = size;
  current->last = allocation;
  return allocation->memory;
}

void *arena_resize(void *memory, size_t size) {
  void *resized = arena_allocate(size);
  if (memory) {
    size_t old_size = ((struct allocation *)memory - 1)->size;
    memcpy(resized, memory, old_size < size ? old_size : size);
  }
  return resized;
}

char *adopt(char *text) {
  size_t size = strlen(checked(text)) + 1;
  char *copy = memcpy(arena_allocate(size), text, size);
  free(text);
  return copy;
}

char *format(const char *pattern, ...) {
  va_list arguments;
  char *text = NULL;
  va_start(arguments, pattern);
  int length = vasprintf(&text, pattern, arguments);
  va_end(arguments);
  return adopt(length < 0 ? NULL : text);
}

void map_put(Map *map, const void *key, const void *value) { hmput(*map, key, (void *)value); }

void *map_get(Map map, const void *key) { return map ? hmget(map, key) : NULL; }

_Bool set_add(Map *set, const void *key) {
  if (map_get(*set, key))
    return 0;
  map_put(set, key, key);
  return 1;
}
