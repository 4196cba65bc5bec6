#include "specpar/decision.h"
static const struct specpar_decision PARALLEL[] = {{.count = 1, .answers = {1}}};
static const struct specpar_decision SCHEME[] = {{.count = 6, .answers = {0, 1, 2, 3, 4, 5}}};
static const struct specpar_decision THREADS[] = {{.count = 1, .answers = {0}}};
static const struct specpar_decision CHUNK[] = {{.count = 1, .answers = {7}}};
const struct specpar_decision *const specpar_trees[] = {PARALLEL, SCHEME, THREADS, CHUNK};
const unsigned specpar_trained_cores = 2;
