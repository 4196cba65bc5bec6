/* The library calls of traced bodies. None ends its chunk from inside libc. */
#include "memory/heap.h"

#include "memory/journal.h"

#include <dlfcn.h>
#include <malloc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { BLOCKS_PER_LIST = 30, LARGEST_STACK_ARRAY = 4 << 20 };

struct block_list {
  struct block_list *next;
  size_t count;
  void *blocks[BLOCKS_PER_LIST];
};

static bool new_is_standard;

void specpar_check_operator_new(void) {
  static const char *const NAMES[] = {"_Znwm", "_Znam", "_ZdlPv", "_ZdaPv", "_ZdlPvm", "_ZdaPvm"};
  static bool asked;
  for (size_t n = 0; !asked && n < sizeof NAMES / sizeof *NAMES; n++) {
    Dl_info found;
    void *function = dlsym(RTLD_DEFAULT, NAMES[n]);
    new_is_standard =
        function && dladdr(function, &found) &&
        (strstr(found.dli_fname, "/libstdc++.so") || strstr(found.dli_fname, "/libc++"));
    if (!new_is_standard)
      break;
  }
  asked = true;
}

void __specpar_check_new(void) {
  if (!new_is_standard)
    __specpar_abandon(SPECPAR_FAULTED);
}

void specpar_heap_open(struct worker *worker) {
  worker->scratch_used = worker->scratch_blocks = worker->stack_used = 0;
  worker->chunk->allocated = worker->chunk->released = NULL;
  worker->chunk->heap_bytes = 0;
}

void *__specpar_keep(size_t size) {
  void *memory =
      size <= POOL_MAX_ALLOCATION ? specpar_pool_allocate(&specpar_running->pool, size) : NULL;
  if (!memory)
    __specpar_abandon(SPECPAR_FULL);
  return memory;
}

/* Where to note a block that was allocated or released, as the flag says. */
static void **new_slot(unsigned flag) {
  struct worker *worker = specpar_running;
  if (worker->window->sequence)
    return (void **)&specpar_journal_append(worker, 0, 0, flag)->address;
  struct block_list **list =
      flag == SPECPAR_ENTRY_ALLOCATED ? &worker->chunk->allocated : &worker->chunk->released;
  if (!*list || (*list)->count == BLOCKS_PER_LIST) {
    struct block_list *fresh = __specpar_keep(sizeof *fresh);
    *fresh = (struct block_list){.next = *list};
    *list = fresh;
  }
  return &(*list)->blocks[(*list)->count++];
}

void *__specpar_allocate(size_t size) {
  struct chunk *chunk = specpar_running->chunk;
  const size_t limit = specpar_running->window->heap_limit;
  if (size > limit || chunk->heap_bytes + size > limit)
    __specpar_abandon(SPECPAR_FULL);
  chunk->heap_bytes += size;
  void **slot = new_slot(SPECPAR_ENTRY_ALLOCATED);
  *slot = malloc(size);
  if (!*slot)
    __specpar_abandon(SPECPAR_FULL);
  return *slot;
}

void __specpar_release(void *block) {
  if (block)
    *new_slot(SPECPAR_ENTRY_RELEASED) = block;
}

/* It takes no lock, so a stale pointer can only fault. */
size_t __specpar_block_size(void *block) {
  const size_t size = malloc_usable_size(block);
  /* Validating the pointer by value would not show that it has been freed and allocated again. */
  if (specpar_running->window->sequence)
    memcpy(specpar_journal_append(specpar_running, (uintptr_t)block, sizeof size,
                                  SPECPAR_ENTRY_MEASURED)
               ->bytes,
           &size, sizeof size);
  return size;
}

void specpar_heap_settle(const struct chunk *chunk, bool kept) {
  for (const struct block_list *list = kept ? chunk->released : chunk->allocated; list;
       list = list->next)
    for (size_t b = 0; b < list->count; b++)
      free(list->blocks[b]);
}

void specpar_heap_free_noted(const char *from, const char *to, unsigned flag) {
  EACH_ENTRY(entry, from, to)
    if (entry->flags & flag)
      free((void *)entry->address);
}

/* A block for which the list has no room is never freed. */
static void hold(struct held_blocks *held, void *block) {
  if (held->count == held->capacity) {
    const size_t capacity = 2 * held->capacity + BLOCKS_PER_LIST;
    void **blocks = (void **)realloc((void *)held->blocks, capacity * sizeof *blocks);
    if (!blocks)
      return;
    held->blocks = blocks;
    held->capacity = capacity;
  }
  held->blocks[held->count++] = block;
  held->bytes += malloc_usable_size(block);
}

void specpar_heap_hold_released(struct held_blocks *held, const char *from, const char *to) {
  EACH_ENTRY(entry, from, to)
    if (entry->flags & SPECPAR_ENTRY_RELEASED)
      hold(held, (void *)entry->address);
}

void specpar_heap_free_held(struct held_blocks *held) {
  for (size_t b = 0; b < held->count; b++)
    free(held->blocks[b]);
  free((void *)held->blocks);
}

/* Scratch space costs nothing until it is touched. Returns the bytes that a new block takes. */
static size_t find_room(struct worker *worker, size_t size) {
  if (!worker->hooks.scratch) {
    size_t wanted = 2 * specpar_memory_budget();
    void *area = mmap(NULL, wanted, PROT_READ | PROT_WRITE,
                      MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    worker->hooks.scratch = area == MAP_FAILED ? NULL : area;
    worker->hooks.scratch_size = worker->hooks.scratch ? wanted / CACHE_LINE * CACHE_LINE : 0;
  }
  if (!worker->hooks.scratch ||
      size >= worker->hooks.scratch_size - worker->scratch_used - worker->stack_used)
    __specpar_abandon(SPECPAR_FULL);
  return roundup(size + 1, CACHE_LINE);
}

/* Variable-length arrays grow down from its end. One that might not fit the program's stack is left
 * to the program. */
void *__specpar_scratch_on_stack(size_t count, size_t size) {
  struct worker *worker = specpar_running;
  if (size && count > LARGEST_STACK_ARRAY / size)
    __specpar_abandon(SPECPAR_FULL);
  worker->stack_used += find_room(worker, count * size);
  return worker->hooks.scratch + worker->hooks.scratch_size - worker->stack_used;
}

size_t __specpar_stack_save(void) { return specpar_running->stack_used; }

void __specpar_stack_end(void *array) { (void)array; }

void __specpar_stack_restore(size_t mark) { specpar_running->stack_used = mark; }

/* Heap blocks grow up from its start, and go when the last of them is freed. */
void *__specpar_scratch(size_t size) {
  struct worker *worker = specpar_running;
  const size_t taken = find_room(worker, size);
  char *block = worker->hooks.scratch + worker->scratch_used;
  worker->scratch_used += taken;
  worker->scratch_blocks++;
  return block;
}

void __specpar_unscratch(void *block) {
  struct worker *worker = specpar_running;
  worker->scratch_blocks -= block && worker->scratch_blocks;
  if (!worker->scratch_blocks)
    worker->scratch_used = 0;
}

void __specpar_sort(void *array, size_t count, size_t size, specpar_comparison *compare) {
  qsort(array, count, size, compare);
}

/* A stream without a file writes into the program's memory, or calls its functions. */
void __specpar_check_stream(void *stream) {
  if (fileno_unlocked(stream) < 0)
    __specpar_abandon(SPECPAR_FAULTED);
}
