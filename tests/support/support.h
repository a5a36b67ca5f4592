/* What the C tests share. */
#ifndef FB_TESTS_SUPPORT_H
#define FB_TESTS_SUPPORT_H

#include "core/context.h"
#include "metric/metric.h"

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#include <cmocka.h>

/* The error that `assert_ok` and `assert_refused` report; pass &test_error to the call. */
extern fb_error test_error;

/* For every call that needs one. */
extern fb_context test_context;

/* The metric that awkward inputs are made for, and that code paths are built with. */
extern fb_metric_id test_metric;

#define assert_ok(call) check_status((call), FB_OK, "", __FILE__, __LINE__)

/* The call is FB_INVALID, and its message holds `text`. */
#define assert_refused(call, text) check_status((call), FB_INVALID, (text), __FILE__, __LINE__)

/* Unlike cmocka's, this fails on NaN. */
#define assert_near(value, expected, tolerance)                                                    \
    check_near((value), (expected), (tolerance), __FILE__, __LINE__)

void check_status(fb_status status, fb_status expected, const char *text, const char *file,
                  int line);
void check_near(double value, double expected, double tolerance, const char *file, int line);

/* The path of a reference file under $FORESTBENCH_SHARED, valid until the next call. Skips the
 * test when that variable is not set. */
const char *shared_path(const char *format, ...) __attribute__((format(printf, 1, 2)));

/* Skips the test when there is no GPU; fails it instead if $FORESTBENCH_REQUIRE_GPU is set. */
void require_gpu(void);

/* Zeroed memory, or the end of the test program. */
void *must_alloc(size_t count, size_t size) __attribute__((returns_nonnull));

#endif
