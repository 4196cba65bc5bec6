/* The compiled-in trees, whatever training made of them, and the model beyond them. */
#include "policy/advice.h"
#include "policy/allowance.h"
#include "policy/crowd.h"
#include "unit.h"

static struct specpar_features filled(uint64_t value) {
  struct specpar_features features;
  for (int feature = 0; feature < SPECPAR_FEATURE_COUNT; feature++)
    features.of[feature] = value;
  return features;
}

struct tally {
  enum specpar_stage stage;
  unsigned leaves;
};

static void check_corners(const struct specpar_decision *leaf, const struct specpar_features *low,
                          const struct specpar_features *high, void *argument) {
  struct tally *tally = argument;
  CHECK_EQ(specpar_decide(tally->stage, low), leaf);
  CHECK_EQ(specpar_decide(tally->stage, high), leaf);
  tally->leaves++;
}

TEST(decision, ranges_reach_the_leaves_that_their_values_do) {
  const struct specpar_features low = filled(0), high = filled(UINT64_MAX);
  for (int stage = 0; stage < SPECPAR_STAGE_COUNT; stage++) {
    struct tally all = {stage, 0}, one = {stage, 0};
    specpar_decide_between(stage, &low, &high, check_corners, &all);
    specpar_decide_between(stage, &high, &high, check_corners, &one);
    CHECK(all.leaves > (stage == SPECPAR_STAGE_SCHEME));
    CHECK_EQ(one.leaves, 1);
  }
}

static unsigned threads(uint64_t cores, uint64_t call_ns, uint64_t serial_ns,
                        uint64_t parallel_ns) {
  struct specpar_features features = filled(1000);
  features.of[SPECPAR_FEATURE_CORES] = cores;
  features.of[SPECPAR_FEATURE_CALL_NS] = call_ns;
  features.of[SPECPAR_FEATURE_SCHEME] = SPECPAR_STATIC;
  return specpar_advise_threads(&features, serial_ns, parallel_ns);
}

TEST(decision, a_long_call_gets_more_cores_than_training_had) {
  CHECK_EQ(threads(64, 100 * MILLISECOND, 0, 0), 64);
  CHECK_EQ(threads(1000, 1000 * MILLISECOND, 0, 0), 1000);
  CHECK_EQ(threads(3, 100 * MILLISECOND, 0, 0), 3);
}

TEST(decision, a_short_or_serial_call_does_not) {
  CHECK_EQ(threads(64, 30 * MICROSECOND, 0, 0), MAX(4, specpar_trained_cores));
  CHECK_EQ(threads(64, 100 * MILLISECOND, 1000, 5000), MAX(8, specpar_trained_cores));
}

TEST(allowance, losses_use_it_up_and_time_restores_it) {
  const uint64_t now = now_ns(), minute = (uint64_t)60000 * MILLISECOND;
  const int64_t all = specpar_allowance(now, minute);
  CHECK(all > 0 && all < (int64_t)(specpar_age_ns(now) + minute) / 100 * 3);
  specpar_allowance_book(-all - 1);
  CHECK(specpar_allowance(now, minute) < 0);
  CHECK(specpar_allowance(now + minute, minute) > 0);
}

static unsigned cores_had(unsigned threads, uint64_t processor_ms, uint64_t preemptions) {
  return specpar_cores_had((struct usage){(uint64_t)30 * MILLISECOND, (uint64_t)20 * MILLISECOND,
                                          (10 + processor_ms) * MILLISECOND, preemptions},
                           threads);
}

TEST(crowd, only_preemption_takes_cores_away) {
  CHECK_EQ(cores_had(2, 39, 9), 2);
  CHECK_EQ(cores_had(2, 30, 9), 1);
  CHECK_EQ(cores_had(2, 22, 1), 2);
  CHECK_EQ(cores_had(64, 640, 200), 32);
}
