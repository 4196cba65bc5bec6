/* Compares each tracked access with the earlier ones of the same bytes. */
#include "profile/tracker.h"

#include <dlfcn.h>
#include <malloc.h>
#include <string.h>

static bool knows_block_sizes;

/* A program's own allocator may leave malloc_usable_size to the C library. */
void specpar_accesses_open(void) {
  Dl_info sizer, freer;
  knows_block_sizes = dladdr((void *)malloc_usable_size, &sizer) && dladdr((void *)free, &freer) &&
                      sizer.dli_fbase == freer.dli_fbase;
}

/* The thread, within a hook, if some running loop of it is tracked. */
static inline struct thread *begin_tracked_hook(void) {
  struct thread *thread = specpar_own_thread;
  if (!__specpar_profile_tracking || !hook_begins(thread))
    return NULL;
  if (thread->tracker && thread->floor < thread->depth)
    return thread;
  spend_events(thread, 1);
  hook_ends(thread);
  return NULL;
}

/* The running loop that was in an earlier iteration at that time, if any was. */
static inline struct frame *carrier(struct thread *thread, uint32_t time) {
  const uint32_t *starts = thread->tracker->starts;
  struct frame *low = thread->frames + thread->floor, *high = thread->frames + thread->depth - 1;
  if (time < starts[0] || time >= starts[high->last])
    return NULL;
  while (low < high) {
    struct frame *middle = high - (high - low) / 2;
    if (starts[middle->first] <= time)
      low = middle;
    else
      high = middle - 1;
  }
  return time < starts[low->last] ? low : NULL;
}

static uint32_t distance(const uint32_t *starts, const struct frame *frame, uint32_t time) {
  uint32_t low = frame->first, high = frame->last - 1;
  if (starts[high] <= time)
    return 1;
  while (low < high) {
    const uint32_t middle = high - (high - low) / 2;
    if (starts[middle] <= time)
      low = middle;
    else
      high = middle - 1;
  }
  return frame->last - low;
}

static inline void depend(struct thread *thread, struct touch earlier, uint32_t place,
                          enum specpar_dependence_kind kind) {
  struct frame *frame = carrier(thread, earlier.time);
  if (frame)
    specpar_count_dependence(
        thread, frame,
        (struct pair){.from = earlier.place,
                      .to = place,
                      .kind = kind,
                      .least_distance = distance(thread->tracker->starts, frame, earlier.time)});
}

/* Of two reads that this one replaces, that of the outer loop is kept. */
static inline void read_cell(struct thread *thread, struct cell *cell, struct touch now) {
  depend(thread, cell->write, now.place, SPECPAR_FLOW);
  const struct frame *last = carrier(thread, cell->read.time);
  if (last) {
    const struct frame *earlier = carrier(thread, cell->earlier_read.time);
    if (!earlier || last <= earlier)
      cell->earlier_read = cell->read;
  }
  cell->read = now;
}

static inline void write_cell(struct thread *thread, struct cell *cell, struct touch now) {
  depend(thread, cell->write, now.place, SPECPAR_OUTPUT);
  depend(thread, cell->read, now.place, SPECPAR_ANTI);
  depend(thread, cell->earlier_read, now.place, SPECPAR_ANTI);
  *cell = (struct cell){.write = now};
}

/* Neighbouring cells mostly have the same history, and then the same future. */
static inline void touch_cells(struct thread *thread, struct cell *cells, unsigned count,
                               uint32_t place, bool writes) {
  const struct touch now = {thread->tracker->time, place};
  for (unsigned first = 0, end = 0; first < count; first = end) {
    for (end = first + 1; end < count && memcmp(cells + first, cells + end, sizeof *cells) == 0;)
      end++;
    (writes ? write_cell : read_cell)(thread, cells + first, now);
    for (unsigned same = first + 1; same < end; same++)
      cells[same] = cells[first];
  }
}

__attribute__((always_inline)) static inline void touch(uintptr_t address, uint64_t size,
                                                        uint32_t place, bool writes) {
  struct thread *thread = begin_tracked_hook();
  if (!thread)
    return;
  while (size && thread->tracker) {
    const unsigned part = MIN(size, SHADOW_LINE - address % SHADOW_LINE);
    unsigned count = 0;
    struct cell *cells = specpar_shadow_cells(&thread->tracker->shadow, address, part, &count);
    if (!cells) {
      specpar_pause_burst(thread);
      break;
    }
    touch_cells(thread, cells, count, place, writes);
    spend_events(thread, 1 + count / 4);
    address += part;
    size -= part;
  }
  hook_ends(thread);
}

void __specpar_profile_read(uintptr_t address, uint64_t size, uint32_t place) {
  touch(address, size, place, false);
}

void __specpar_profile_write(uintptr_t address, uint64_t size, uint32_t place) {
  touch(address, size, place, true);
}

void __specpar_profile_carry(uint32_t from, uint32_t to, uint32_t has_changed) {
  struct thread *thread = has_changed ? begin_tracked_hook() : NULL;
  if (!thread)
    return;
  struct frame *frame = &thread->frames[thread->depth - 1];
  if (frame->last > frame->first)
    specpar_count_dependence(
        thread, frame,
        (struct pair){.from = from, .to = to, .kind = SPECPAR_VALUE, .least_distance = 1});
  spend_events(thread, 1);
  hook_ends(thread);
}

void __specpar_profile_forget(uintptr_t address, uint64_t size) {
  struct thread *thread = address ? begin_tracked_hook() : NULL;
  if (!thread)
    return;
  spend_events(thread, specpar_shadow_forget(&thread->tracker->shadow, address, size));
  hook_ends(thread);
}

void __specpar_profile_free(void *block) {
  if (__specpar_profile_tracking && knows_block_sizes)
    __specpar_profile_forget((uintptr_t)block, malloc_usable_size(block));
}
