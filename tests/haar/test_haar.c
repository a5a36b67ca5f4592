/* Every detector against the plain one, and the plain one's parts against their definitions. With
 * the argument "opencl" it covers the OpenCL methods, on a GPU if there is one. tests/cli compares
 * them with OpenCV. */
#include "core/random.h"
#include "haar/generate.h"
#include "haar/methods/detector.h"
#include "haar/window.h"
#include "support/paths.h"
#include "support/support.h"

#include <stdlib.h>

static bool on_opencl;

static const fb_haar_search every_scale = {.scale_factor = 1.25};

/* A scene, then frames with black, white and flat patches, and pure noise. */
static fb_frames make_frames(size_t width, size_t height, size_t count)
{
    uint8_t *pixels = must_alloc(count, width * height);
    fb_random random = {width};
    for (size_t frame = 0; frame < count; frame++) {
        uint8_t *at = pixels + frame * width * height;
        fb_draw_scene(7, frame, width, height, at);
        for (size_t i = 0; frame % 3 > 0 && i < width * height; i++) {
            if (frame % 3 == 2)
                at[i] = (uint8_t)fb_random_next(&random);
            else if (i % width > width / 3)
                at[i] = i / width < height / 2 ? 0 : UINT8_MAX;
        }
    }
    return (fb_frames){pixels, width, height, count};
}

static int32_t below(fb_random *random, uint32_t bound)
{
    return (int32_t)fb_random_below(random, bound);
}

/* Answers of a few units, so that sums often tie with the threshold, and carry from low to high. */
static fb_cascade random_stumps(uint64_t seed, uint32_t width, uint32_t height, uint32_t stages)
{
    enum { CHAINS = 2, WEAKS = 5, HALF = 1 << (FB_HAAR_LOW_BITS - 1) };
    fb_random random = {seed};
    fb_cascade cascade;
    const fb_haar_shape shape = {FB_HAAR_STUMPS, width,           height,
                                 CHAINS,         CHAINS * stages, CHAINS * stages * WEAKS};
    assert_ok(fb_cascade_allocate(&cascade, shape, &test_error));
    for (uint32_t i = 0; i < CHAINS; i++)
        cascade.chains[i] = (fb_haar_chain){i * stages, stages};
    for (uint32_t i = 0; i < shape.stages; i++)
        cascade.stages[i] =
            (fb_haar_stage){i * WEAKS, WEAKS, i % stages ? -1 : -3, i % stages ? 0 : HALF};
    for (size_t i = 0; i < shape.weaks; i++) {
        fb_haar_rectangle part = {.width = 1 + below(&random, width - 1),
                                  .height = 1 + below(&random, height - 1)};
        const int32_t others = 1 + below(&random, 2);
        for (int32_t number = 0; number <= others; number++) {
            part.x = below(&random, width - (uint32_t)part.width + 1);
            part.y = below(&random, height - (uint32_t)part.height + 1);
            fb_haar_add_rectangle(&cascade.weaks[i], part, number ? -1 : others, 0);
        }
        cascade.weaks[i].threshold = (float)(below(&random, 3) - 1) / 128;
        cascade.tables[2 * i] = below(&random, 2);
        cascade.tables[2 * i + 1] = HALF;
    }
    return cascade;
}

/* False if this machine cannot run it. */
static bool detect(const fb_method_info *info, fb_haar_job job, const fb_cascade *cascade,
                   fb_haar_search search, fb_frames frames, fb_boxes *boxes)
{
    fb_detector detector = {(const fb_haar_method *)info, .job = job};
    assert_ok(fb_haar_plan_make(&detector.job.plan, cascade, search, frames.width, frames.height,
                                &test_error));
    const fb_status status = fb_detector_open(&detector, &test_error);
    if (status != FB_UNAVAILABLE || info->gpu) {
        assert_ok(status);
        assert_ok(fb_detector_run(&detector, frames, boxes, &(fb_trace){0}, &test_error));
    }
    fb_detector_close(&detector);
    return status == FB_OK;
}

static const fb_haar_job simple_job = {.batch = 1, .early_exit = true};

static fb_haar_job job_number(size_t number)
{
    static const char *const kernels[] = {"avx512", "avx2", "portable"};
    fb_haar_job job = {.batch = 1 + number % 3,
                       .early_exit = number % 4 != 3,
                       .params = {.threads = 1 + number % 2,
                                  .layout = number % 2 ? FB_LAYOUT_ROWS : FB_LAYOUT_PHASES,
                                  .tables = number % 2 ? FB_TABLES_IN_IMAGE : FB_TABLES_IN_BUFFER}};
    snprintf(job.params.kernel, sizeof job.params.kernel, "%s", kernels[number % 3]);
    snprintf(job.params.device, sizeof job.params.device, "%s",
             getenv("FORESTBENCH_REQUIRE_GPU") ? "gpu" : "auto");
    return job;
}

/* Each method gets some of the jobs, and other ones in the next call. Returns the windows found. */
static size_t compare_methods(const fb_cascade *cascade, fb_haar_search search, fb_frames frames)
{
    static size_t calls;
    fb_boxes expected = {0}, found = {0};
    detect(fb_haar_methods(0), simple_job, cascade, search, frames, &expected);
    calls++;
    const fb_method_info *info;
    for (size_t m = 0; (info = fb_haar_methods(m)); m++) {
        const size_t jobs = info->gpu != on_opencl ? 0 : info->params && !on_opencl ? 6 : 1;
        for (size_t i = 0; i < jobs; i++) {
            if (!detect(info, job_number(calls + i), cascade, search, frames, &found))
                continue;
            if (found.count != expected.count ||
                (found.count &&
                 memcmp(found.items, expected.items, found.count * sizeof(fb_box)) != 0))
                fail_msg("%s, job %zu, step %u: %zu boxes differ from the plain %zu", info->name,
                         calls + i, search.step, found.count, expected.count);
        }
    }
    free(expected.items);
    free(found.items);
    return expected.windows;
}

static void all_agree_on_stumps(void **state)
{
    (void)state;
    /* The window, the frame, the stages and the step. */
    static const uint32_t cases[][6] = {{24, 24, 24, 24, 1, 0},  {20, 14, 83, 61, 12, 0},
                                        {4, 4, 35, 34, 3, 0},    {9, 30, 42, 300, 9, 0},
                                        {12, 12, 75, 40, 10, 1}, {12, 13, 140, 150, 8, 3},
                                        {16, 7, 99, 31, 2, 8},   {24, 24, 57, 49, 9, 0},
                                        {8, 8, 300, 20, 11, 0},  {110, 96, 190, 140, 5, 0}};
    for (size_t i = 0; i < FB_COUNT(cases); i++) {
        fb_cascade cascade = random_stumps(i, cases[i][0], cases[i][1], cases[i][4]);
        const fb_frames frames = make_frames(cases[i][2], cases[i][3], 4);
        fb_haar_search search = every_scale;
        search.step = cases[i][5];
        const size_t accepted = compare_methods(&cascade, search, frames);
        assert_true(i == 0 || accepted > 0);
        free((void *)frames.pixels);
        fb_cascade_free(&cascade);
    }
}

static void all_agree_on_tables(void **state)
{
    (void)state;
    const fb_frames frames = make_frames(101, 67, 4);
    fb_cascade cascade;
    assert_ok(fb_cascade_generate(&(fb_cascade_recipe){2, 10, 0.3, 1}, frames, every_scale,
                                  &cascade, &test_error));
    for (uint32_t step = 0; step <= 5; step++) {
        fb_haar_search search = every_scale;
        search.step = step;
        assert_true(compare_methods(&cascade, search, frames) > 0);
    }
    free((void *)frames.pixels);
    fb_cascade_free(&cascade);
}

static void generated_stages_reject_their_share(void **state)
{
    (void)state;
    const size_t side = 200;
    uint8_t *pixels = must_alloc(side, side);
    fb_draw_scene(1, 0, side, side, pixels);
    const fb_frames frame = {pixels, side, side, 1};
    const fb_haar_search search = {.scale_factor = 2, .max_size = 24, .step = 1};
    fb_cascade cascade;
    assert_ok(fb_cascade_generate(&(fb_cascade_recipe){1, 4, 0.4, 5}, frame, search, &cascade,
                                  &test_error));
    fb_boxes boxes = {0};
    for (size_t stages = 4; stages > 0; stages--) {
        fb_cascade_cut(&cascade, stages);
        detect(fb_haar_methods(0), simple_job, &cascade, search, frame, &boxes);
        assert_near((double)boxes.windows / (177 * 177), pow(0.6, (double)stages), 0.015);
    }
    free(boxes.items);
    free(pixels);
    fb_cascade_free(&cascade);
}

static void bins_follow_the_papers_scaling(void **state)
{
    (void)state;
    assert_int_equal(fb_haar_bin(0, 900), 0);
    assert_int_equal(fb_haar_bin(899, 900), FB_HAAR_BINS - 2);
    assert_int_equal(fb_haar_bin(900, 900), FB_HAAR_BINS - 1);
    /* A feature of (3 - 1) / 4 is three quarters of the way, and black is a feature of 0. */
    assert_int_equal(fb_haar_bin(3, 4), 47);
    assert_int_equal(fb_haar_bin(0, 0), fb_haar_bin(450, 900));
}

static void the_phase_layout_makes_a_grid_dense(void **state)
{
    (void)state;
    enum { WIDTH = 13, HEIGHT = 10 };
    for (size_t step = 1; step <= 8; step++) {
        const fb_haar_layout layout = fb_haar_layout_for(step, WIDTH, HEIGHT);
        bool *used = must_alloc(step * step, layout.plane);
        for (size_t y = 0; y <= HEIGHT; y++) {
            for (size_t x = 0; x <= WIDTH; x++) {
                const size_t offset = fb_haar_offset(layout, x, y);
                assert_true(offset < step * step * layout.plane && !used[offset]);
                used[offset] = true;
                assert_int_equal(fb_haar_offset(layout, x + step, y), offset + 1);
            }
        }
        free(used);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest methods[] = {
        cmocka_unit_test(all_agree_on_stumps),
        cmocka_unit_test(all_agree_on_tables),
    };
    const struct CMUnitTest parts[] = {
        cmocka_unit_test(generated_stages_reject_their_share),
        cmocka_unit_test(bins_follow_the_papers_scaling),
        cmocka_unit_test(the_phase_layout_makes_a_grid_dense),
    };
    on_opencl = argc > 1 && strcmp(argv[1], "opencl") == 0;
    const fb_method_info *info;
    for (size_t m = 0; on_opencl && (info = fb_haar_methods(m)); m++) {
        if (info->available && info->available(&test_error) != FB_OK) {
            printf("%s\n", test_error.message);
            return getenv("FORESTBENCH_REQUIRE_GPU") ? EXIT_FAILURE : EXIT_SKIPPED;
        }
    }
    const int failures = cmocka_run_group_tests(methods, NULL, NULL);
    return on_opencl ? failures : failures + cmocka_run_group_tests(parts, NULL, NULL);
}
