/* The runtime's small arithmetic. */
#include "core/os.h"
#include "unit.h"

/* Stands for a length that another thread doubles. */
static uint64_t growing(void) {
  static uint64_t length = 2;
  return length *= 2;
}

TEST(os, a_bound_holds_for_a_value_that_changes) {
  CHECK_EQ(MIN(growing(), 5), 4);
  CHECK_EQ(MAX(MIN(growing(), 9), 1), 8);
}
