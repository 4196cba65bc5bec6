/* Test cases in C, which shim.cpp hands to googletest:
 *
 *   TEST(suite, name) { CHECK(1 < 2); CHECK_EQ(1 + 1, 2); }
 *
 * A failed check is reported and the case goes on. Checks may run on any thread, and return whether
 * they held. */
#ifndef SPECPAR_TEST_UNIT_H
#define SPECPAR_TEST_UNIT_H

#include <stdbool.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

void unit_register(const char *suite, const char *name, const char *file, int line,
                   void (*body)(void));
bool unit_check(bool holds, const char *text, const char *file, int line);
bool unit_check_equal(uint64_t left, uint64_t right, const char *text, const char *file, int line);

#ifdef __cplusplus
}
#else

#define TEST(suite, name)                                                                          \
  static void suite##_##name##_test(void);                                                         \
  __attribute__((constructor)) static void suite##_##name##_register(void) {                       \
    unit_register(#suite, #name, __FILE__, __LINE__, suite##_##name##_test);                       \
  }                                                                                                \
  static void suite##_##name##_test(void)

#define CHECK(condition) unit_check((condition), #condition, __FILE__, __LINE__)

/* For integers and pointers. */
#define CHECK_EQ(left, right)                                                                      \
  unit_check_equal((uint64_t)(left), (uint64_t)(right), #left " == " #right, __FILE__, __LINE__)

#endif
#endif
