/* Sampling and back-off, on a made-up clock. */
#include "policy/pace.h"
#include "core/os.h"
#include "unit.h"

/* The sampled loop takes 2 ns for each unit of work. */
static const uint64_t WORK = 1 << 20, TIME_NS = 2 << 20, NOW = (uint64_t)1000 * MILLISECOND;

static struct pace sampled(void) {
  struct pace pace = {0};
  specpar_pace_sampled(&pace, WORK, TIME_NS, NOW);
  return pace;
}

static uint64_t rest(struct pace *pace, bool conflicted) {
  specpar_pace_rest(pace, SPECPAR_TRACE, MILLISECOND, conflicted, NOW);
  return pace->accounts[SPECPAR_TRACE].rests_until - NOW;
}

TEST(pace, a_sample_gives_the_rate) {
  struct pace pace = {0};
  CHECK_EQ(specpar_pace_time(&pace, WORK), 0);
  CHECK(specpar_pace_sample_wanted(&pace, 123456, NOW) >= 123456);
  pace = sampled();
  CHECK_EQ(specpar_pace_time(&pace, 500), 1000);
  CHECK_EQ(specpar_pace_work(&pace, 1000), 500);
  CHECK((int64_t)specpar_pace_time(&pace, UINT64_MAX) > (int64_t)NOW);
}

TEST(pace, a_short_cold_step_is_no_sample) {
  struct pace pace = {0};
  specpar_pace_sampled(&pace, 10, 100 * MICROSECOND, NOW);
  CHECK_EQ(specpar_pace_time(&pace, WORK), 0);
  specpar_pace_sampled(&pace, WORK, TIME_NS, NOW);
  CHECK_EQ(specpar_pace_time(&pace, WORK), TIME_NS);
}

TEST(pace, samples_grow_rarer) {
  struct pace pace = sampled();
  for (uint64_t now = NOW, gap = 0, round = 0; round < 4; round++) {
    CHECK(pace.sample_due - now > gap);
    gap = pace.sample_due - now;
    now = pace.sample_due;
    CHECK_EQ(specpar_pace_sample_wanted(&pace, 1, now - 1), 0);
    CHECK(specpar_pace_sample_wanted(&pace, 1, now) > 0);
    specpar_pace_sampled(&pace, WORK, TIME_NS, now);
  }
}

TEST(pace, small_losses_add_up_to_a_debt) {
  struct pace pace = sampled();
  const uint64_t loss = 10 * MICROSECOND;
  uint64_t losses = 0, debt = 0;
  for (; !debt && losses < 1000; losses++)
    debt = specpar_pace_book(&pace, SPECPAR_TRACE, WORK, TIME_NS + loss);
  CHECK(losses > 1);
  CHECK_EQ(debt, losses * loss);
}

TEST(pace, savings_absorb_a_hiccup_but_not_a_new_phase) {
  struct pace pace = sampled();
  for (int call = 0; call < 10000; call++)
    CHECK_EQ(specpar_pace_book(&pace, SPECPAR_TRACE, WORK, TIME_NS / 2), 0);
  CHECK_EQ(specpar_pace_book(&pace, SPECPAR_TRACE, WORK, 3 * TIME_NS), 0);
  CHECK(specpar_pace_book(&pace, SPECPAR_TRACE, WORK, 100 * TIME_NS) > 0);
}

TEST(pace, rests_grow_up_to_a_limit) {
  struct pace pace = sampled();
  uint64_t last = 0;
  for (int loss = 0; loss < 100; loss++) {
    const uint64_t length = rest(&pace, false);
    CHECK(loss < 4 ? length > 2 * last : length >= last);
    last = length;
  }
  CHECK_EQ(rest(&pace, false), last);
  CHECK(last > 100 * MILLISECOND / 3); /* so that retries cost under 3% */
  CHECK_EQ(pace.accounts[SPECPAR_INSPECT].rests_until, 0);
}

TEST(pace, a_conflict_rests_longer_than_a_slow_run) {
  struct pace slow = sampled(), conflicting = sampled();
  CHECK(rest(&conflicting, true) > rest(&slow, false));
}

TEST(pace, lasting_gains_forgive_old_losses) {
  struct pace pace = sampled();
  const uint64_t first = rest(&pace, false);
  CHECK(rest(&pace, false) > first);
  for (int call = 0; call < 1000; call++)
    specpar_pace_book(&pace, SPECPAR_TRACE, WORK, TIME_NS / 2);
  CHECK_EQ(rest(&pace, false), first);
}
