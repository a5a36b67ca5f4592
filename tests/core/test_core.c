#include "support/support.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/random.h"

#include <math.h>
#include <stdlib.h>
#include <unistd.h>

static void sizes_that_overflow_are_refused(void **state)
{
    (void)state;
    fb_arena arena = {0};
    assert_non_null(fb_arena_alloc(&arena, 0, 8));
    assert_false(arena.failed);
    assert_null(fb_arena_alloc(&arena, SIZE_MAX / 4 + 2, 4));
    assert_true(arena.failed);
    fb_arena_free(&arena);
}

static void generator_is_splitmix64(void **state)
{
    (void)state;
    fb_random random = {0};
    assert_true(fb_random_next(&random) == 0xe220a8397b1dcdafU);
    assert_true(fb_random_next(&random) == 0x6e789e6aa1b965f4U);
}

static void normal_draws_match_libm(void **state)
{
    (void)state;
    fb_random ours = {7}, theirs = {7};
    for (int i = 0; i < 10000; i++) {
        double u, s;
        do {
            u = 2 * fb_random_uniform(&theirs) - 1;
            const double v = 2 * fb_random_uniform(&theirs) - 1;
            s = u * u + v * v;
        } while (s >= 1);
        assert_near(fb_random_normal(&ours), u * sqrt(-2 * log(s) / s), 1e-13);
    }
}

static void numbers_are_parsed_strictly(void **state)
{
    (void)state;
    uint64_t value = 0;
    assert_true(fb_parse_unsigned("18446744073709551615", &value) && value == UINT64_MAX);
    const char *const bad[] = {"", "-1", "1.5", "1 ", "0x10", "18446744073709551616"};
    for (size_t i = 0; i < FB_COUNT(bad); i++)
        assert_false(fb_parse_unsigned(bad[i], &value));
}

static void speller_finds_the_nearest_word(void **state)
{
    (void)state;
    fb_speller speller = {.typed = "Ruonds"};
    fb_speller_offer(&speller, "ranks");
    fb_speller_offer(&speller, "rounds");
    fb_speller_offer(&speller, "seed");
    assert_string_equal(speller.nearest, "rounds");
}

static void a_discarded_output_keeps_the_old_file(void **state)
{
    (void)state;
    char path[] = "/tmp/forestbench-XXXXXX";
    close(mkstemp(path));
    assert_ok(fb_file_write(path, "old", 3, &test_error));
    fb_output output;
    assert_ok(fb_output_open(&output, path, &test_error));
    fputs("new", output.stream);
    fb_output_discard(&output);
    fb_text text = {0};
    assert_ok(fb_file_read(path, 3, &text, &test_error));
    assert_string_equal(fb_text_string(&text), "old");
    assert_refused(fb_file_read(path, 2, &text, &test_error), "limit of 2 bytes");
    fb_text_free(&text);
    unlink(path);
    assert_int_equal(fb_file_write("/dev/full", "x", 1, &test_error), FB_IO);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(sizes_that_overflow_are_refused),
        cmocka_unit_test(generator_is_splitmix64),
        cmocka_unit_test(normal_draws_match_libm),
        cmocka_unit_test(numbers_are_parsed_strictly),
        cmocka_unit_test(speller_finds_the_nearest_word),
        cmocka_unit_test(a_discarded_output_keeps_the_old_file),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
