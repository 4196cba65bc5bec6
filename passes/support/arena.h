/* All of the plugin's memory comes from the current arena and is freed with it, including that of
 * stb_ds's growable arrays and hash maps. Maps iterate in insertion order, so output is stable. */
#ifndef SPECPAR_SUPPORT_ARENA_H
#define SPECPAR_SUPPORT_ARENA_H

#include <stddef.h>

struct arena {
  struct allocation *last;
  struct arena *outer;
};

void arena_open(struct arena *arena);
/* Makes the enclosing arena current again. This one's memory stays valid until it is freed. */
void arena_leave(struct arena *arena);
void arena_free(struct arena *arena);

/* Returns zeroed memory. */
void *arena_allocate(size_t size);
void *arena_resize(void *memory, size_t size);
__attribute__((format(printf, 1, 2))) char *format(const char *pattern, ...);
/* Moves a string from malloc into the arena. */
char *adopt(char *text);

#define NEW(type) ((type *)arena_allocate(sizeof(type)))

#define STBDS_REALLOC(context, memory, size) arena_resize(memory, size)
#define STBDS_FREE(context, memory) ((void)(memory))
#include <stb/stb_ds.h>

/* `item` points to each element in turn. The array must not grow meanwhile. */
#define EACH(item, array)                                                                          \
  for (__typeof__(&*(array)) item = (array), item##_end = item ? item + arrlen(item) : NULL;       \
       item != item##_end; item++)

/* A map from pointers to pointers, which is also used as a set. Null is an empty map. */
typedef struct mapping {
  const void *key;
  void *value;
} *Map;

void map_put(Map *map, const void *key, const void *value);
void *map_get(Map map, const void *key);
/* True if the key was not there before. */
_Bool set_add(Map *set, const void *key);

#endif
