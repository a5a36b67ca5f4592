/* A cell's confusion counts and predictions, with the classes by name. */
#include "studies/classify/classify.h"

#include "core/buckets.h"
#include "studies/common/inputs.h"

fb_status fb_classify_want_details(const fb_source *source, fb_points *points, fb_error *error)
{
    static const fb_option key = FB_KEEP_PREDICTIONS_KEY;
    double keep;
    FB_TRY(fb_key_number(&key, &source->experiment, &keep, error));
    points->details |= 1U << FB_DETAIL_CONFUSION | (keep != 0 ? 1U << FB_DETAIL_PREDICTIONS : 0);
    return FB_OK;
}

/* Sorts the test rows by true class and then by predicted class, since a full matrix of many
 * classes would not fit. */
static void write_confusion(const fb_classifying *state, char *const *names, fb_arena *arena,
                            fb_text *text)
{
    const size_t rows = state->test.rows;
    const size_t classes = fb_max_size(state->train.classes, state->test.classes);
    uint32_t *by_predicted = fb_arena_alloc(arena, rows, sizeof *by_predicted);
    uint32_t *truths = fb_arena_alloc(arena, rows, sizeof *truths);
    uint32_t *places = fb_arena_alloc(arena, rows, sizeof *places);
    uint32_t *starts = fb_arena_alloc(arena, classes + 1, sizeof *starts);
    if (arena->failed)
        return;
    const fb_threads one = {NULL, 1};
    fb_sort_into_buckets((const uint32_t *)state->predicted, rows, classes, by_predicted, starts,
                         one);
    for (size_t i = 0; i < rows; i++)
        truths[i] = (uint32_t)state->test.labels[by_predicted[i]];
    fb_sort_into_buckets(truths, rows, classes, places, starts, one);
    for (size_t first = 0, end = 0; first < rows; first = end) {
        const uint32_t truth = truths[places[first]];
        const int32_t predicted = state->predicted[by_predicted[places[first]]];
        while (end < starts[truth + 1] && state->predicted[by_predicted[places[end]]] == predicted)
            end++;
        fb_text_printf(text, "%s,%s,%zu\n", names[truth], names[predicted], end - first);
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
    if (names && state->test.rows > 0)
        write_confusion(state, names, &arena, &details->of[FB_DETAIL_CONFUSION]);
    const bool failed = arena.failed || !names;
    if (!failed && cell->details >> FB_DETAIL_PREDICTIONS & 1)
        write_predictions(state, names, &details->of[FB_DETAIL_PREDICTIONS]);
    fb_arena_free(&arena);
    return failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}
