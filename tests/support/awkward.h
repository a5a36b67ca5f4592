/* Seeded inputs on which nearest-neighbour tools and spanning trees are known to go wrong. */
#ifndef FB_TESTS_AWKWARD_H
#define FB_TESTS_AWKWARD_H

#include "core/error.h"

typedef struct {
    const char *name;
    fb_matrix rows, queries;
    int32_t *labels;
} awkward_input;

extern const size_t awkward_count;

/* Whether to use fewer rows, because the code runs under a sanitizer or an emulator. */
bool small_tests(void);

/* The queries are of the rows' kind, then copies of rows, fractional, and far out of range.
 * Under another test_metric there are fewer rows, and only values that it is defined for. */
awkward_input awkward_make(size_t which);

/* The input of that name, at another size. */
awkward_input awkward_sized(const char *name, size_t rows, size_t queries);

void awkward_free(awkward_input *input);

#endif
