/* Walks the trees. */
#include "specpar/decision.h"

#include <inttypes.h>
#include <sys/param.h>

const char *specpar_feature_name(enum specpar_feature feature) {
#define X(identifier, name) name,
  static const char *const NAMES[] = {SPECPAR_FEATURES(X)};
#undef X
  return NAMES[feature];
}

const char *specpar_stage_name(enum specpar_stage stage) {
  static const char *const NAMES[] = {"parallel", "scheme", "threads", "chunk"};
  return NAMES[stage];
}

static const struct specpar_decision *next(enum specpar_stage stage,
                                           const struct specpar_decision *split,
                                           const struct specpar_features *features) {
  return features->of[split->feature] > split->threshold ? specpar_trees[stage] + split->above
                                                         : split + 1;
}

const struct specpar_decision *specpar_decide(enum specpar_stage stage,
                                              const struct specpar_features *features) {
  const struct specpar_decision *node = specpar_trees[stage];
  while (node->above)
    node = next(stage, node, features);
  return node;
}

struct search {
  const struct specpar_decision *tree;
  specpar_leaf_visitor *visit;
  void *argument;
};

static void descend(const struct search *search, const struct specpar_decision *node,
                    struct specpar_features low, struct specpar_features high) {
  if (!node->above) {
    search->visit(node, &low, &high, search->argument);
    return;
  }
  const uint64_t highest = high.of[node->feature];
  high.of[node->feature] = MIN(highest, node->threshold);
  if (low.of[node->feature] <= node->threshold)
    descend(search, node + 1, low, high);
  high.of[node->feature] = highest;
  low.of[node->feature] = MAX(low.of[node->feature], node->threshold + 1);
  if (highest > node->threshold)
    descend(search, search->tree + node->above, low, high);
}

void specpar_decide_between(enum specpar_stage stage, const struct specpar_features *low,
                            const struct specpar_features *high, specpar_leaf_visitor *visit,
                            void *argument) {
  descend(&(struct search){specpar_trees[stage], visit, argument}, specpar_trees[stage], *low,
          *high);
}

static void print_answer(FILE *stream, enum specpar_stage stage,
                         const struct specpar_decision *leaf) {
  const unsigned first = leaf->answers[0];
  if (stage == SPECPAR_STAGE_PARALLEL)
    fputs(first ? "yes" : "no", stream);
  else if (stage == SPECPAR_STAGE_CHUNK)
    fprintf(stream, "1/%" PRIu64, (uint64_t)1 << first);
  else if (stage == SPECPAR_STAGE_THREADS)
    first ? fprintf(stream, "%u", first) : fputs("all", stream);
  else if (!leaf->count)
    fputs("none", stream);
  for (unsigned a = 0; stage == SPECPAR_STAGE_SCHEME && a < leaf->count; a++)
    fprintf(stream, "%s%s", a ? " " : "", specpar_scheme_name(leaf->answers[a]));
}

void specpar_decision_print(FILE *stream, enum specpar_stage stage,
                            const struct specpar_features *features) {
  const struct specpar_decision *node = specpar_trees[stage];
  while (node->above) {
    const struct specpar_decision *split = node;
    node = next(stage, split, features);
    fprintf(stream, "%s %s %" PRIu64 "%s", specpar_feature_name(split->feature),
            node == split + 1 ? "<=" : ">", split->threshold, node->above ? ", " : ": ");
  }
  print_answer(stream, stage, node);
}
