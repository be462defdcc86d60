#include <gtest/gtest.h>

TEST(Bill, Passes) {}
TEST(Bill, Fails) { FAIL() << "wrong total"; }
TEST(Bill, Skips) { GTEST_SKIP() << "not yet"; }
TEST(Bill, DISABLED_NeverRuns) { FAIL(); }
