/* Properties of the splits. tests/cli/data/test_data_seeded.py pins the rows that they choose. */
#include "support/support.h"

#include "core/random.h"
#include "data/split.h"

#include <math.h>

enum { MOST_ROWS = 200, MOST_CLASSES = 8, TRIALS = 500 };

typedef struct {
    int32_t labels[MOST_ROWS];
    size_t sizes[MOST_CLASSES], present;
    fb_dataset dataset;
} sample;

/* Class sizes are skewed, so that some classes have one row or none. */
static void draw_sample(fb_random *random, sample *s)
{
    const size_t rows = 20 + fb_random_below(random, MOST_ROWS - 20);
    *s = (sample){.dataset = {.rows = rows, .classes = MOST_CLASSES, .labels = s->labels}};
    for (size_t i = 0; i < rows; i++) {
        s->labels[i] = __builtin_ctzll(fb_random_next(random) | 1U << (MOST_CLASSES - 1));
        s->present += s->sizes[s->labels[i]]++ == 0;
    }
}

static size_t count_class(const sample *s, const uint32_t *rows, size_t count, int32_t label)
{
    size_t found = 0;
    for (size_t i = 0; i < count; i++)
        found += s->labels[rows[i]] == label;
    return found;
}

static void check_partition(const fb_split *split, size_t rows)
{
    assert_int_equal(split->train_rows + split->test_rows, rows);
    for (size_t row = 0, train = 0, test = 0; row < rows; row++) {
        if (train < split->train_rows && split->train[train] == row)
            train++;
        else
            assert_true(test < split->test_rows && split->test[test++] == row);
    }
}

static void shares_are_stratified_partitions(void **state)
{
    (void)state;
    fb_random random = {1};
    for (uint64_t trial = 1; trial <= TRIALS; trial++) {
        sample s;
        fb_split split;
        draw_sample(&random, &s);
        const size_t percent = 1 + trial % 99, rows = s.dataset.rows;
        assert_ok(fb_split_percent(&s.dataset, 1, (double)percent, trial, &split, &test_error));
        check_partition(&split, rows);
        const size_t nearest = (rows * percent + 50) / 100;
        assert_int_equal(split.train_rows, nearest < s.present ? s.present
                                           : nearest == rows   ? rows - 1
                                                               : nearest);
        for (int32_t c = 0; c < MOST_CLASSES; c++) {
            const size_t taken = count_class(&s, split.train, split.train_rows, c);
            assert_int_equal(taken > 0, s.sizes[c] > 0);
            assert_true((double)taken <= ceil((double)(s.sizes[c] * split.train_rows) / rows));
        }
        fb_split_free(&split);
    }
}

static void folds_test_each_row_once(void **state)
{
    (void)state;
    fb_random random = {2};
    for (uint64_t trial = 1; trial <= TRIALS; trial++) {
        sample s;
        size_t tested[MOST_ROWS] = {0};
        const size_t folds = 2 + trial % 9;
        draw_sample(&random, &s);
        for (size_t fold = 0; fold < folds; fold++) {
            fb_split split;
            assert_ok(fb_split_fold(&s.dataset, 1, folds, fold, trial, &split, &test_error));
            check_partition(&split, s.dataset.rows);
            for (size_t i = 0; i < split.test_rows; i++)
                tested[split.test[i]]++;
            for (int32_t c = 0; c < MOST_CLASSES; c++)
                assert_in_range(count_class(&s, split.test, split.test_rows, c), s.sizes[c] / folds,
                                (s.sizes[c] + folds - 1) / folds);
            fb_split_free(&split);
        }
        for (size_t i = 0; i < s.dataset.rows; i++)
            assert_int_equal(tested[i], s.sizes[s.labels[i]] > 1);
    }
}

static void class_numbers_do_not_matter(void **state)
{
    (void)state;
    fb_random random = {3};
    for (uint64_t trial = 1; trial <= TRIALS; trial++) {
        sample s;
        fb_split first, second;
        draw_sample(&random, &s);
        assert_ok(fb_split_percent(&s.dataset, trial, 30, 1, &first, &test_error));
        for (size_t i = 0; i < s.dataset.rows; i++)
            s.labels[i] = MOST_CLASSES - 1 - s.labels[i];
        assert_ok(fb_split_percent(&s.dataset, trial, 30, 1, &second, &test_error));
        assert_memory_equal(first.train, second.train, first.train_rows * sizeof *first.train);
        fb_split_free(&first);
        fb_split_free(&second);
    }
}

static void impossible_splits_are_refused(void **state)
{
    (void)state;
    const fb_dataset distinct = {.rows = 3, .classes = 3, .labels = (int32_t[]){0, 1, 2}};
    const fb_dataset unlabelled = {.rows = 3};
    fb_split split;
    assert_refused(fb_split_percent(&distinct, 1, 50, 1, &split, &test_error), "no test row");
    assert_refused(fb_split_percent(&unlabelled, 1, NAN, 1, &split, &test_error), "between 0");
    assert_refused(fb_split_fold(&unlabelled, 1, 4, 0, 1, &split, &test_error), "4 folds");
    assert_refused(fb_split_sample(&distinct, 1, 2, &split, &test_error), "one of each class");
    assert_refused(fb_split_every(&unlabelled, 4, &split, &test_error), "from 2 to 3");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(shares_are_stratified_partitions),
        cmocka_unit_test(folds_test_each_row_once),
        cmocka_unit_test(class_numbers_do_not_matter),
        cmocka_unit_test(impossible_splits_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
