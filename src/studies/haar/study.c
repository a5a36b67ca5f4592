/* The Viola-Jones study: frames per second against stitching, the grid's step and early exit,
 * after Gladilin et al. (docs/haar.md). */
#include "core/clock.h"
#include "core/random.h"
#include "haar/image/image.h"
#include "studies/common/variants.h"
#include "studies/digest.h"
#include "studies/haar/inputs.h"
#include "studies/haar/keys.h"

#include <limits.h>
#include <stdlib.h>
#include <string.h>

enum { STITCH, STEP, EARLY_EXIT };

enum { FRAMES, WINDOWS, ACCEPTED, BOXES, FRAME_S, KERNEL_S, FRAMES_PER_S, BATCHES_PER_S };

static const fb_column columns[] = {
    [FRAMES] = {.name = "frames"},
    [WINDOWS] = {.name = "windows"},
    [ACCEPTED] = {.name = "accepted"},
    [BOXES] = {.name = "boxes"},
    [FRAME_S] = {"frame_s", "Time per frame", FB_SECONDS, FB_MEDIAN_AND_SD},
    [KERNEL_S] = {"kernel_s", "Device time per frame", FB_SECONDS, FB_MEDIAN},
    [FRAMES_PER_S] = {"frames_per_s", "Frames per second", FB_NUMBER, FB_MEDIAN},
    [BATCHES_PER_S] = {"batches_per_s", "Stitched images per second", FB_NUMBER, FB_MEDIAN},
    {0},
};

static const fb_presentation presentation = {
    .axes = {{"stitch", .label = "Stitched frames"},
             {"step", .label = "Step"},
             {"early_exit", .label = "Early exit"}},
    .measures = {{.column = "frames_per_s"},
                 {"frame_s", .gated = true},
                 {.column = "batches_per_s"}},
    .speedups = {{"speedup", "Speed-up", .measure = "frame_s"},
                 {"early_exit_gain", "Gain of early exit", "frame_s", "early_exit", .from = "0"},
                 {"stitch_gain", "Gain of stitching", "frame_s", "stitch", .from = "1"}},
    .figures = {{"haar-stitch", "stitching", .swept = true,
                 .panels = {{"stitch", "frames_per_s", .x_scale = FB_SCALE_LINEAR},
                            {"stitch", "batches_per_s", .x_scale = FB_SCALE_LINEAR}}},
                {"haar-step", "sparse grids", .swept = true,
                 .panels = {{"step", .y = "frames_per_s"}, {"step", .y = "speedup"}}},
                {"haar-exit", "with early exit (1) and without (0)", .swept = true,
                 .panels = {{"early_exit", .y = "frames_per_s"}}}},
    .baselines = {{.method = "haar-plain"}},
};

static fb_status list_variants(const fb_section *section, fb_variants *variants, fb_error *error)
{
    return fb_listed_variants(fb_haar_methods, section, variants, error);
}

static fb_status list_points(const fb_source *source, fb_points *points, fb_error *error)
{
    const fb_section *settings = &source->experiment;
    fb_numbers stitches, steps, exits;
    fb_haar_settings single;
    FB_TRY(fb_haar_inputs_check(source, error));
    FB_TRY(fb_key_numbers(&fb_haar_keys[FB_HAAR_KEY_STITCH], settings, &stitches, error));
    FB_TRY(fb_key_numbers(&fb_haar_keys[FB_HAAR_KEY_STEP], settings, &steps, error));
    FB_TRY(fb_key_numbers(&fb_haar_keys[FB_HAAR_KEY_EARLY_EXIT], settings, &exits, error));
    FB_TRY(fb_section_read(settings, fb_haar_keys, &single, error));
    const double frames = (double)single.frames;
    if (stitches.values[stitches.count - 1] > frames) {
        fb_error_set(error, FB_INVALID, "stitch is more than the %g frames", frames);
        return fb_setting_refuse(fb_section_find(settings, "stitch"), error);
    }
    for (size_t i = exits.count; i-- > 0;) {
        for (size_t j = steps.count; j-- > 0;) {
            const double step = steps.values[j] > 0 ? steps.values[j] : 1;
            fb_point point = {{[STEP] = steps.values[j], [EARLY_EXIT] = exits.values[i]},
                              (exits.values[i] > 0 ? 1 : 10) / (step * step)};
            for (size_t k = 0; k < stitches.count; k++) {
                point.axes[STITCH] = stitches.values[k];
                FB_TRY(fb_points_add(points, point, error));
            }
        }
    }
    return FB_OK;
}

typedef struct {
    fb_haar_inputs inputs; /* with whole batches only */
    fb_detector detector;
    fb_boxes boxes;
} haar_state;

static fb_status open_detector(const haar_state *work, const fb_method_info *info, fb_haar_job job,
                               fb_detector *detector, fb_error *error)
{
    const fb_haar_inputs *inputs = &work->inputs;
    *detector = (fb_detector){(const fb_haar_method *)info, .job = job};
    FB_TRY(fb_haar_plan_make(&detector->job.plan, &inputs->cascade, inputs->search,
                             inputs->frames.width, inputs->frames.height, error));
    return fb_detector_open(detector, error);
}

static fb_status start(const fb_variant *variant, fb_context *context, fb_error *error)
{
    (void)context;
    const fb_method_info *info;
    FB_TRY(fb_method_list_find(fb_haar_methods, variant->algorithm, &info, error));
    return info->available ? info->available(error) : FB_OK;
}

static fb_status prepare(void *state, const fb_cell *cell, fb_error *error)
{
    haar_state *work = state;
    fb_detector_close(&work->detector);
    const fb_haar_job job = {.params = cell->variant.values,
                             .batch = (size_t)cell->point.axes[STITCH],
                             .early_exit = cell->point.axes[EARLY_EXIT] > 0};
    work->inputs = fb_haar_inputs_view(cell->parts);
    work->inputs.search.step = (uint32_t)cell->point.axes[STEP];
    work->inputs.frames.count -= work->inputs.frames.count % job.batch;
    const fb_method_info *info;
    FB_TRY(fb_method_list_find(fb_haar_methods, cell->variant.algorithm, &info, error));
    FB_TRY(open_detector(work, info, job, &work->detector, error));
    /* Pages are mapped, and an OpenCL driver may compile, when they are first used. */
    const fb_frames first = fb_frames_part(work->inputs.frames, 0, info->gpu ? job.batch : 1);
    return fb_detector_run(&work->detector, first, &work->boxes, &(fb_trace){0}, error);
}

static void poison(void *state)
{
    haar_state *work = state;
    fb_poison(work->boxes.items, work->boxes.count * sizeof *work->boxes.items);
    fb_poison(&work->boxes.windows, sizeof work->boxes.windows);
    fb_poison(work->detector.hits.items, work->detector.hits.capacity * sizeof(fb_haar_hit));
}

static fb_status measure(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    haar_state *work = state;
    fb_trace trace = {0};
    const double begin = fb_now();
    FB_TRY(fb_detector_run(&work->detector, work->inputs.frames, &work->boxes, &trace, error));
    const double seconds = fb_now() - begin, frames = (double)work->inputs.frames.count;

    double *values = outcome->values;
    values[FRAMES] = frames;
    values[WINDOWS] = frames * (double)work->detector.job.plan.windows;
    values[ACCEPTED] = (double)work->boxes.windows;
    values[BOXES] = (double)work->boxes.count;
    values[FRAME_S] = seconds / frames;
    values[FRAMES_PER_S] = frames / seconds;
    values[BATCHES_PER_S] = frames / seconds / cell->point.axes[STITCH];
    if (cell->variant.gpu)
        values[KERNEL_S] = trace.kernel_s / frames;
    snprintf(outcome->device, sizeof outcome->device, "%s", fb_detector_device(&work->detector));
    fb_outcome_trace(outcome, "detect", &trace);
    return FB_OK;
}

static bool has_boxes(const fb_boxes *all, size_t frame, const fb_boxes *expected)
{
    size_t found = 0;
    for (size_t i = 0; i < all->count; i++) {
        fb_box box = all->items[i];
        box.frame -= (int32_t)frame;
        if (box.frame == 0 &&
            (found == expected->count || memcmp(&box, &expected->items[found++], sizeof box) != 0))
            return false;
    }
    return found == expected->count;
}

static fb_status check_one_frame(const haar_state *work, size_t frame, fb_outcome *outcome,
                                 fb_error *error)
{
    fb_detector plain;
    fb_boxes expected = {0};
    fb_status status = open_detector(work, fb_haar_methods(0),
                                     (fb_haar_job){.batch = 1, .early_exit = true}, &plain, error);
    if (status == FB_OK)
        status = fb_detector_run(&plain, fb_frames_part(work->inputs.frames, frame, 1), &expected,
                                 &(fb_trace){0}, error);
    if (status == FB_OK && !has_boxes(&work->boxes, frame, &expected))
        fb_outcome_wrong(outcome, "the boxes of frame %zu differ from the plain reference's",
                         frame);
    fb_detector_close(&plain);
    free(expected.items);
    return status;
}

static fb_status check(void *state, const fb_cell *cell, fb_outcome *outcome, fb_error *error)
{
    const haar_state *work = state;
    fb_digest digest = fb_digest_begin();
    fb_digest_add(&digest, &work->boxes.windows, sizeof work->boxes.windows);
    fb_digest_add(&digest, work->boxes.items, work->boxes.count * sizeof(fb_box));
    fb_digest_end(&digest, outcome->digest);
    fb_outcome_agree(outcome, "boxes", outcome->digest);
    if (&work->detector.method->info == fb_haar_methods(0))
        fb_outcome_reference(outcome);
    fb_random random = {fb_seed_for(cell->seed, cell->round)};
    return check_one_frame(work, fb_random_below(&random, work->inputs.frames.count), outcome,
                           error);
}

static void release(void *state)
{
    haar_state *work = state;
    fb_detector_close(&work->detector);
    free(work->boxes.items);
}

/* The frames are always written as PGM. */
static fb_status export(void *state, const fb_cell *cell, const char *folder, const char *format,
                        fb_error *error)
{
    (void)state, (void)format;
    const fb_frames frames = fb_haar_inputs_view(cell->parts).frames;
    for (size_t i = 0; i < frames.count; i++) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s/frame-%05zu.pgm", folder, i);
        const fb_image frame = {frames.width, frames.height, 1,
                                (uint8_t *)fb_frames_part(frames, i, 1).pixels};
        FB_TRY(fb_image_write(path, &frame, error));
    }
    return FB_OK;
}

const fb_study fb_study_haar = {
    .name = "haar",
    .summary = "Viola-Jones detection: frames per second by launch scheme, layout and stitching",
    .keys = fb_haar_keys,
    .axes = {[STITCH] = "stitch", [STEP] = "step", [EARLY_EXIT] = "early_exit"},
    .columns = columns,
    .presentation = &presentation,
    .methods = fb_haar_methods,
    .variants = list_variants,
    .points = list_points,
    .locate = fb_haar_inputs_locate,
    .load = fb_haar_inputs_load,
    .state_size = sizeof(haar_state),
    .start = start,
    .prepare = prepare,
    .poison = poison,
    .measure = measure,
    .check = check,
    .release = release,
    .export = export,
};
