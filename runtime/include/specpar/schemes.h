/* The schemes, cheapest guard first. The plugin, the runtime and the tools all read this table. */
#ifndef SPECPAR_SCHEMES_H
#define SPECPAR_SCHEMES_H

/* X(identifier, name, summary) */
#define SPECPAR_SCHEMES(X)                                                                         \
  X(STATIC, "static", "independence is proven at compile time")                                    \
  X(RANGES, "ranges", "strided address ranges are compared on entry")                              \
  X(WAVEFRONT, "wavefront",                                                                        \
    "iterations follow each other through their inner loop, as a pipeline")                        \
  X(INSPECT, "inspect", "the addresses are computed ahead, and the verdict is kept")               \
  X(TRACE, "trace", "runs speculatively with exact access traces, and rolls back on a conflict")

enum specpar_scheme {
#define X(identifier, name, summary) SPECPAR_##identifier,
  SPECPAR_SCHEMES(X)
#undef X
      SPECPAR_SCHEME_COUNT
};

static inline const char *specpar_scheme_name(enum specpar_scheme scheme) {
#define X(identifier, name, summary) name,
  static const char *const names[] = {SPECPAR_SCHEMES(X)};
#undef X
  return (unsigned)scheme < SPECPAR_SCHEME_COUNT ? names[scheme] : "";
}

#endif
