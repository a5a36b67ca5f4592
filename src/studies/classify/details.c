/* A cell's confusion counts and predictions, with the classes by name. */
#include "studies/classify/classify.h"

#include "studies/common/inputs.h"

#include <stdlib.h>

fb_status fb_classify_want_details(const fb_source *source, fb_points *points, fb_error *error)
{
    static const fb_option key = FB_KEEP_PREDICTIONS_KEY;
    double keep;
    FB_TRY(fb_key_number(&key, &source->experiment, &keep, error));
    points->details |= 1U << FB_DETAIL_CONFUSION | (keep != 0 ? 1U << FB_DETAIL_PREDICTIONS : 0);
    return FB_OK;
}

static int by_pair(const void *left, const void *right)
{
    const uint64_t a = *(const uint64_t *)left, b = *(const uint64_t *)right;
    return (a > b) - (a < b);
}

/* Sorted pairs, since a full matrix of many classes would not fit. */
static void write_confusion(const fb_classifying *state, char *const *names, uint64_t *pairs,
                            fb_text *text)
{
    const size_t rows = state->test.rows;
    for (size_t q = 0; q < rows; q++)
        pairs[q] = (uint64_t)state->test.labels[q] << 32 | (uint32_t)state->predicted[q];
    qsort(pairs, rows, sizeof *pairs, by_pair);
    for (size_t first = 0, end = 0; first < rows; first = end) {
        while (end < rows && pairs[end] == pairs[first])
            end++;
        fb_text_printf(text, "%s,%s,%zu\n", names[pairs[first] >> 32],
                       names[(uint32_t)pairs[first]], end - first);
    }
}

static void write_predictions(const fb_classifying *state, char *const *names, fb_text *text)
{
    fb_text_add(text, "row,true,predicted\n");
    for (size_t q = 0; q < state->test.rows; q++)
        fb_text_printf(text, "%u,%s,%s\n", state->test_numbers[q], names[state->test.labels[q]],
                       names[state->predicted[q]]);
}

fb_status fb_classify_describe(const fb_classifying *state, const fb_cell *cell,
                               const fb_part *dataset, fb_details *details, fb_error *error)
{
    fb_arena arena = {0};
    char **names = fb_parts_class_fields(dataset, &arena);
    uint64_t *pairs = fb_arena_alloc(&arena, state->test.rows, sizeof *pairs);
    const bool failed = arena.failed || !names || !pairs;
    if (!failed)
        write_confusion(state, names, pairs, &details->of[FB_DETAIL_CONFUSION]);
    if (!failed && cell->details >> FB_DETAIL_PREDICTIONS & 1)
        write_predictions(state, names, &details->of[FB_DETAIL_PREDICTIONS]);
    fb_arena_free(&arena);
    return failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}
