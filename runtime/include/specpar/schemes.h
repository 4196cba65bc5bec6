/* The schemes, cheapest guard first. The plugin, the runtime and the tools all read this table. */
#ifndef SPECPAR_SCHEMES_H
#define SPECPAR_SCHEMES_H

#include <stdbool.h>

/* X(identifier, name, summary) */
#define SPECPAR_SCHEMES(X)                                                                         \
  X(STATIC, "static", "independence is proven at compile time")                                    \
  X(RANGES, "ranges", "strided address ranges are compared on entry")                              \
  X(WAVEFRONT, "wavefront",                                                                        \
    "iterations follow each other through their inner loop, as a pipeline")                        \
  X(INSPECT, "inspect", "the addresses are computed ahead, and the verdict is kept")               \
  X(TRACE, "trace", "runs speculatively with exact access traces, and rolls back on a conflict")   \
  X(REPAIR, "repair", "reads are validated by value, and only failed iterations run again")        \
  X(SERIAL_COMMIT, "serial-commit", "the oldest chunk writes back, and squashes later readers")    \
  X(PIPELINED_COMMIT, "pipelined-commit", "chunks compare hashed writes, and write back together") \
  X(IN_PLACE, "in-place", "stores go to memory with an undo log, and are checked as they happen")  \
  X(FORWARD, "forward", "a sliding window of chunks, which forward values to later ones")          \
  X(CHECK_ONLY, "check-only", "trace without undo, under a launcher that can restart the program")

enum specpar_scheme {
#define X(identifier, name, summary) SPECPAR_##identifier,
  SPECPAR_SCHEMES(X)
#undef X
      SPECPAR_SCHEME_COUNT
};

/* Fewer long iterations would need huge logs, and one conflict would waste them all. */
enum { SPECPAR_FEWEST_SPECULATED = 16 };

static inline bool specpar_scheme_speculates(int scheme) { return scheme >= SPECPAR_TRACE; }

/* These run a journalled body, and commit its chunks one after another. */
enum { SPECPAR_ORDERED_SCHEMES = (2 << SPECPAR_FORWARD) - (1 << SPECPAR_REPAIR) };

static inline bool specpar_scheme_is_ordered(int scheme) {
  return scheme >= 0 && SPECPAR_ORDERED_SCHEMES >> scheme & 1;
}

static inline const char *specpar_scheme_name(enum specpar_scheme scheme) {
#define X(identifier, name, summary) name,
  static const char *const names[] = {SPECPAR_SCHEMES(X)};
#undef X
  return (unsigned)scheme < SPECPAR_SCHEME_COUNT ? names[scheme] : "";
}

#endif
