// Registers the C test cases of unit.h with googletest, and reports their failed checks.
#include "unit.h"

#include <gtest/gtest.h>

namespace {

class Case : public testing::Test {
public:
  explicit Case(void (*body)()) : body(body) {}
  void TestBody() override { body(); }

private:
  void (*body)();
};

} // namespace

void unit_register(const char *suite, const char *name, const char *file, int line,
                   void (*body)()) {
  // NOLINTNEXTLINE(clang-analyzer-cplusplus.NewDeleteLeaks): googletest owns the factory.
  testing::RegisterTest(suite, name, nullptr, nullptr, file, line, [=] { return new Case(body); });
}

bool unit_check(bool holds, const char *text, const char *file, int line) {
  if (!holds)
    ADD_FAILURE_AT(file, line) << text;
  return holds;
}

bool unit_check_equal(uint64_t left, uint64_t right, const char *text, const char *file, int line) {
  if (left != right)
    ADD_FAILURE_AT(file, line) << text << "\n  left:  " << static_cast<int64_t>(left)
                               << "\n  right: " << static_cast<int64_t>(right);
  return left == right;
}
