/* What a kernel runs in place of some functions of the C and C++ libraries. Like the hooks, these
 * are inlined from bitcode, but before analysis, so their loads and stores are guarded like any. */
#include "specpar/abi.h"

typedef const unsigned char *bytes;

size_t library_strnlen(bytes text, size_t limit) {
  size_t length = 0;
  while (length < limit && text[length])
    length++;
  return length;
}

size_t library_strlen(bytes text) {
  size_t length = 0;
  while (text[length])
    length++;
  return length;
}

/* The comparisons return the difference of the bytes, as glibc's do. */
int library_strncmp(bytes first, bytes second, size_t limit) {
  for (size_t at = 0; at < limit; at++)
    if (first[at] != second[at] || !first[at])
      return first[at] - second[at];
  return 0;
}

int library_strcmp(bytes first, bytes second) { return library_strncmp(first, second, SIZE_MAX); }

int library_memcmp(bytes first, bytes second, size_t size) {
  for (size_t at = 0; at < size; at++)
    if (first[at] != second[at])
      return first[at] - second[at];
  return 0;
}

bytes library_memchr(bytes memory, int wanted, size_t size) {
  for (size_t at = 0; at < size; at++)
    if (memory[at] == (unsigned char)wanted)
      return memory + at;
  return NULL;
}

bytes library_strchr(bytes text, int wanted) {
  for (; *text != (unsigned char)wanted; text++)
    if (!*text)
      return NULL;
  return text;
}

bytes library_strrchr(bytes text, int wanted) {
  for (bytes last = NULL;; text++) {
    last = *text == (unsigned char)wanted ? text : last;
    if (!*text)
      return last;
  }
}

void *library_strcpy(void *to, bytes from) {
  return __builtin_memcpy(to, from, library_strlen(from) + 1);
}

/* A size that no allocation can have ends the chunk, and the real function then deals with it. */
static size_t product(size_t count, size_t size) {
  size_t result = 0;
  return __builtin_mul_overflow(count, size, &result) ? SIZE_MAX : result;
}

void *library_malloc(size_t size) { return __specpar_allocate(size); }

void library_free(void *block) { __specpar_release(block); }

/* The zeros must be stores of the chunk, since it may already have a copy of the block's page. */
void *library_calloc(size_t count, size_t size) {
  return __builtin_memset(__specpar_allocate(product(count, size)), 0, product(count, size));
}

void *library_realloc(void *block, size_t size) {
  void *moved = __specpar_allocate(size ? size : SIZE_MAX);
  size_t old_size = __specpar_block_size(block);
  __builtin_memcpy(moved, block, old_size < size ? old_size : size);
  __specpar_release(block);
  return moved;
}

void *library_new(size_t size) {
  __specpar_check_new();
  return __specpar_allocate(size);
}

void library_delete(void *block) {
  __specpar_check_new();
  __specpar_release(block);
}

void library_sized_delete(void *block, size_t size) {
  (void)size;
  library_delete(block);
}

/* libc sorts a private copy, so that equal elements end up in libc's own order. */
void library_qsort(void *array, size_t count, size_t size, specpar_comparison *compare) {
  void *copy = __specpar_scratch(product(count, size));
  __builtin_memcpy(copy, array, count * size);
  __specpar_sort(copy, count, size, compare);
  __builtin_memcpy(array, copy, count * size);
  __specpar_unscratch(copy);
}

void *library_keep_array(bytes array, size_t size, size_t count) {
  return __builtin_memcpy(__specpar_keep(product(count, size)), array, count * size);
}

void *library_keep_string(bytes text) {
  return library_keep_array(text, 1, library_strlen(text) + 1);
}

void *const runtime_functions[] = {(void *)__specpar_check_stream,
                                   (void *)__specpar_scratch_on_stack, (void *)__specpar_stack_save,
                                   (void *)__specpar_stack_end, (void *)__specpar_stack_restore};
