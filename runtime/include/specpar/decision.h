/* The decision tree: one tree for each stage of choosing a policy. The plugin and the runtime walk
 * the same tables, which utils/train.sh writes. The plugin knows only a range for some features. */
#ifndef SPECPAR_DECISION_H
#define SPECPAR_DECISION_H

#include "specpar/schemes.h"

#include <stdint.h>
#include <stdio.h>

/* X(identifier, name); docs/policy.md explains each. These are fixed when a loop is compiled. */
#define SPECPAR_FIXED_FEATURES(X)                                                                  \
  X(INSTRUCTIONS, "instructions")                                                                  \
  X(ACCESSES, "accesses")                                                                          \
  X(RATIO, "instructions_per_access")                                                              \
  X(BYTES, "bytes")                                                                                \
  X(WRITES, "writes")                                                                              \
  X(WRITE_RATIO, "instructions_per_write")                                                         \
  X(INDIRECT_READS, "indirect_reads")                                                              \
  X(INDIRECT_WRITES, "indirect_writes")                                                            \
  X(INDIRECT_RATIO, "instructions_per_indirect")                                                   \
  X(EXITS, "exits")                                                                                \
  X(UNEVEN, "uneven")

#define SPECPAR_FEATURES(X)                                                                        \
  SPECPAR_FIXED_FEATURES(X)                                                                        \
  X(TRIPS, "trips")                                                                                \
  X(FOOTPRINT, "footprint")                                                                        \
  X(CORES, "cores")                                                                                \
  X(ITERATION_PS, "iteration_ps")                                                                  \
  X(CALL_NS, "call_ns")                                                                            \
  X(CONFLICTS, "conflicts_per_million")                                                            \
  X(GUARD, "guard")                                                                                \
  X(SCHEME, "scheme")

enum specpar_feature {
#define X(identifier, name) SPECPAR_FEATURE_##identifier,
  SPECPAR_FEATURES(X)
#undef X
      SPECPAR_FEATURE_COUNT,
};
enum { SPECPAR_FIXED_FEATURE_COUNT = SPECPAR_FEATURE_TRIPS };

struct specpar_features {
  uint64_t of[SPECPAR_FEATURE_COUNT];
};

/* The stages, and what a leaf of each holds. */
enum specpar_stage {
  SPECPAR_STAGE_PARALLEL, /* 1 or 0 */
  SPECPAR_STAGE_SCHEME,   /* the schemes that may pay, best first */
  SPECPAR_STAGE_THREADS,  /* a number, or 0 for as many as were measured */
  SPECPAR_STAGE_CHUNK,    /* how often the trip count is halved */
  SPECPAR_STAGE_COUNT,
};

/* A split is followed by its subtree for values up to the threshold. */
struct specpar_decision {
  uint64_t threshold;
  uint16_t above; /* the other subtree's index; 0 in a leaf */
  uint8_t feature;
  uint8_t count;
  uint16_t answers[SPECPAR_SCHEME_COUNT];
};

extern const struct specpar_decision *const specpar_trees[SPECPAR_STAGE_COUNT];
extern const unsigned specpar_trained_cores;

const char *specpar_feature_name(enum specpar_feature feature);
const char *specpar_stage_name(enum specpar_stage stage);
/* The leaf for these features. */
const struct specpar_decision *specpar_decide(enum specpar_stage stage,
                                              const struct specpar_features *features);
/* Calls `visit` for each leaf that features between `low` and `high` can reach, with those of them
 * that do. */
typedef void specpar_leaf_visitor(const struct specpar_decision *leaf,
                                  const struct specpar_features *low,
                                  const struct specpar_features *high, void *argument);
void specpar_decide_between(enum specpar_stage stage, const struct specpar_features *low,
                            const struct specpar_features *high, specpar_leaf_visitor *visit,
                            void *argument);
/* Prints the way to the leaf, as in "call_ns > 9000, exits <= 0: yes". */
void specpar_decision_print(FILE *stream, enum specpar_stage stage,
                            const struct specpar_features *features);

#endif
