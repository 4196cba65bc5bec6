/* What the decision tree says about a call, from what the site has measured so far. */
#ifndef SPECPAR_POLICY_ADVICE_H
#define SPECPAR_POLICY_ADVICE_H

#include "core/run.h"

/* Schemes, best first. */
struct ranking {
  unsigned count;
  uint8_t schemes[SPECPAR_SCHEME_COUNT];
};

/* Brings the record's features up to date. */
void specpar_advice_update(const struct run *run);
/* Those of `candidates` that are worth a window; none if the call is to run in order. */
struct ranking specpar_advise_schemes(const struct specpar_features *features, unsigned candidates);
/* For the scheme among the features. The two times are the parts of its last window, or 0. */
unsigned specpar_advise_threads(const struct specpar_features *features, uint64_t serial_ns,
                                uint64_t parallel_ns);
uint64_t specpar_advise_chunk(const struct specpar_features *features, unsigned threads);

#endif
