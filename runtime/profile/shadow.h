/* Remembers who last touched each byte during a burst. It has a fixed size, and empties at once. */
#ifndef SPECPAR_PROFILE_SHADOW_H
#define SPECPAR_PROFILE_SHADOW_H

#include <stdbool.h>
#include <stdint.h>

enum {
  SHADOW_LINE = 64, /* bytes of the program's memory */
  SHADOW_WORD = 4,  /* A cell stands for so many, until an access splits one of its line's words. */
  SHADOW_SLOT_BITS = 19,
  SHADOW_LINES = 1 << 17,
  SHADOW_CELLS = SHADOW_LINES * (SHADOW_LINE / SHADOW_WORD),
};

/* An access. Time 0 is none. */
struct touch {
  uint32_t time, place;
};

/* The last write, the last read since, and one read between them from an earlier iteration. */
struct cell {
  struct touch write, read, earlier_read;
};

struct shadow_line {
  uintptr_t number;
  uint32_t slot, first_cell;
  bool is_split;
};

struct shadow {
  uint32_t line_count, cell_count;
  uint32_t slots[1 << SHADOW_SLOT_BITS]; /* One is in use if its line points back to it. */
  struct shadow_line lines[SHADOW_LINES];
  struct cell cells[SHADOW_CELLS];
};

/* The cells of some bytes within one line, and their number. Null if the shadow is full. */
struct cell *specpar_shadow_cells(struct shadow *shadow, uintptr_t address, unsigned size,
                                  unsigned *count);
/* Returns how many lines it looked at. */
uint64_t specpar_shadow_forget(struct shadow *shadow, uintptr_t address, uint64_t size);

#endif
