/* An open hash table of lines, whose cells are handed out in order. */
#include "profile/shadow.h"

#include <string.h>
#include <sys/param.h>

/* The line, or null and the slot that it would have. */
static inline struct shadow_line *find(struct shadow *shadow, uintptr_t number, uint32_t *slot) {
  for (*slot = number * 0x9E3779B97F4A7C15 >> (64 - SHADOW_SLOT_BITS);;
       *slot = (*slot + 1) % (1 << SHADOW_SLOT_BITS)) {
    struct shadow_line *line = &shadow->lines[shadow->slots[*slot]];
    if (shadow->slots[*slot] >= shadow->line_count || line->slot != *slot)
      return NULL;
    if (line->number == number)
      return line;
  }
}

static struct shadow_line *add_line(struct shadow *shadow, uintptr_t number, uint32_t slot) {
  enum { WORDS = SHADOW_LINE / SHADOW_WORD };
  if (shadow->cell_count + WORDS > SHADOW_CELLS)
    return NULL;
  struct shadow_line *line = &shadow->lines[shadow->line_count];
  *line = (struct shadow_line){number, slot, shadow->cell_count, false};
  memset(shadow->cells + line->first_cell, 0, WORDS * sizeof(struct cell));
  shadow->slots[slot] = shadow->line_count++;
  shadow->cell_count += WORDS;
  return line;
}

static bool split(struct shadow *shadow, struct shadow_line *line) {
  if (shadow->cell_count + SHADOW_LINE > SHADOW_CELLS)
    return false;
  for (unsigned byte = 0; byte < SHADOW_LINE; byte++)
    shadow->cells[shadow->cell_count + byte] = shadow->cells[line->first_cell + byte / SHADOW_WORD];
  line->first_cell = shadow->cell_count;
  line->is_split = true;
  shadow->cell_count += SHADOW_LINE;
  return true;
}

static inline struct cell *cells_of(struct shadow *shadow, struct shadow_line *line,
                                    unsigned offset, unsigned size, unsigned *count) {
  if (!line || (!line->is_split && (offset | size) % SHADOW_WORD && !split(shadow, line)))
    return NULL;
  *count = line->is_split ? size : size / SHADOW_WORD;
  return shadow->cells + line->first_cell + (line->is_split ? offset : offset / SHADOW_WORD);
}

struct cell *specpar_shadow_cells(struct shadow *shadow, uintptr_t address, unsigned size,
                                  unsigned *count) {
  uint32_t slot = 0;
  struct shadow_line *line = find(shadow, address / SHADOW_LINE, &slot);
  return cells_of(shadow, line ? line : add_line(shadow, address / SHADOW_LINE, slot),
                  address % SHADOW_LINE, size, count);
}

static void forget_in_line(struct shadow *shadow, struct shadow_line *line, uintptr_t low,
                           uintptr_t high) {
  low = MAX(low, line->number * SHADOW_LINE);
  high = MIN(high, (line->number + 1) * SHADOW_LINE);
  unsigned count = 0;
  struct cell *cells =
      low < high ? cells_of(shadow, line, low % SHADOW_LINE, high - low, &count) : NULL;
  if (cells)
    memset(cells, 0, count * sizeof *cells);
}

uint64_t specpar_shadow_forget(struct shadow *shadow, uintptr_t address, uint64_t size) {
  const uintptr_t end = address + MIN(size, UINTPTR_MAX - address);
  if (size / SHADOW_LINE > shadow->line_count) {
    for (uint32_t line = 0; line < shadow->line_count; line++)
      forget_in_line(shadow, &shadow->lines[line], address, end);
    return shadow->line_count;
  }
  for (uintptr_t number = address / SHADOW_LINE; number <= end / SHADOW_LINE; number++) {
    uint32_t slot = 0;
    struct shadow_line *line = find(shadow, number, &slot);
    if (line)
      forget_in_line(shadow, line, address, end);
  }
  return size / SHADOW_LINE + 1;
}
