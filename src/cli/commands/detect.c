/* forestbench detect: a cascade on one image. */
#include "cli/common/groups.h"
#include "cli/common/single_run.h"
#include "core/clock.h"
#include "haar/image/image.h"
#include "studies/haar/keys.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const fb_option_group search_options = {"Searching", fb_haar_keys, FB_HAAR_KEYS_OF_IMAGE};
static const fb_option_group method_options = {"Method parameters", fb_param_table,
                                               FB_PARAMS_THREADS | FB_PARAMS_KERNEL |
                                                   FB_PARAMS_LAYOUT | FB_PARAMS_OPENCL};

typedef struct {
    fb_arena arena;
    fb_section settings;
    fb_haar_search search;
    fb_image image, grey, drawn;
    fb_cascade cascade;
    fb_detector detector;
    fb_boxes boxes;
} detection;

static fb_status read_options(const fb_call *call, detection *work, fb_error *error)
{
    FB_TRY(fb_call_section(call, fb_haar_keys, &work->arena, &work->settings, error));
    FB_TRY(fb_haar_search_read(&work->settings, &work->search, error));
    work->search.step = (uint32_t)fb_call_integer(call, "step");
    const char *output = fb_call_value(call, "draw");
    if (output) {
        FB_TRY(fb_image_check_writable(output, error));
        FB_TRY(fb_call_check_output(call, output, error));
    }
    const fb_method_info *info;
    FB_TRY(fb_call_listed_method(call, fb_haar_methods, &info, &work->detector.job.params, error));
    work->detector.method = (const fb_haar_method *)info;
    return FB_OK;
}

static fb_status draw(const char *path, detection *work, fb_error *error)
{
    FB_TRY(fb_image_convert(&work->image, 3, &work->drawn, error));
    for (size_t i = 0; i < work->boxes.count; i++) {
        const fb_box *box = &work->boxes.items[i];
        fb_image_outline(&work->drawn, (size_t)box->x, (size_t)box->y, (size_t)box->width,
                         (size_t)box->height);
    }
    return fb_image_write(path, &work->drawn, error);
}

static void print_boxes(const detection *work)
{
    for (size_t i = 0; i < work->boxes.count; i++) {
        const fb_box *box = &work->boxes.items[i];
        printf("%d,%d,%d,%d", box->x, box->y, box->width, box->height);
        if (work->cascade.shape.chains > 1)
            printf(",%d", box->chain);
        putchar('\n');
    }
}

static void print_notes(const detection *work, double seconds)
{
    const fb_detector *detector = &work->detector;
    const char *device = fb_detector_device(detector);
    if (work->cascade.shape.kind == FB_HAAR_LOOKUP)
        fb_cli_note("the cascade is generated, so its boxes mark no object");
    if (detector->job.plan.windows == 0)
        fb_cli_note("the cascade's %u x %u window does not fit into the image",
                    work->cascade.shape.width, work->cascade.shape.height);
    fb_cli_note("%s took %.3g s%s%s (windows: %zu, accepted: %zu, boxes: %zu)",
                detector->method->info.name, seconds, *device ? " on " : "", device,
                detector->job.plan.windows, work->boxes.windows, work->boxes.count);
}

static fb_status detect(const fb_call *call, detection *work, fb_error *error)
{
    const char *source = strcmp(call->operands[1], "-") == 0 ? "/dev/stdin" : call->operands[1];
    char path[FB_DATA_PATH_SIZE];
    FB_TRY(read_options(call, work, error));
    FB_TRY(fb_haar_cascade_locate(call->operands[0], NULL, path, error));
    FB_TRY(fb_image_read(source, &work->image, error));
    FB_TRY(fb_image_convert(&work->image, 1, &work->grey, error));
    const fb_frames frame = {work->grey.pixels, work->grey.width, work->grey.height, 1};
    FB_TRY(fb_haar_cascade_load(path, &work->settings, fb_call_integer(call, "seed"), frame,
                                &work->cascade, error));
    FB_TRY(fb_haar_plan_make(&work->detector.job.plan, &work->cascade, work->search, frame.width,
                             frame.height, error));
    FB_TRY(fb_detector_open(&work->detector, error));
    const double start = fb_now();
    FB_TRY(fb_detector_run(&work->detector, frame, &work->boxes, &(fb_trace){0}, error));
    if (!fb_call_switch(call, "quiet"))
        print_notes(work, fb_now() - start);
    print_boxes(work);
    return fb_call_value(call, "draw") ? draw(fb_call_value(call, "draw"), work, error) : FB_OK;
}

static fb_status run_detect(const fb_call *call, fb_error *error)
{
    detection work = {.detector.job = {.batch = 1, .early_exit = true}};
    const fb_status status = detect(call, &work, error);
    free(work.boxes.items);
    fb_detector_close(&work.detector);
    fb_cascade_free(&work.cascade);
    fb_image_free(&work.image);
    fb_image_free(&work.grey);
    fb_image_free(&work.drawn);
    fb_arena_free(&work.arena);
    return status;
}

static const char *method_name(size_t index)
{
    return fb_haar_methods(index) ? fb_haar_methods(index)->name : NULL;
}

static const fb_option options[] = {
    {"method", "one of the haar study's, which `forestbench info` lists", FB_TEXT("METHOD"),
     .choice = method_name, .preset = "haar-fast"},
    {"draw", "write the image with the boxes on it, as .png, .jpg, .ppm or .pgm", FB_PATH("FILE"),
     .letter = 'o'},
    {"seed", "of a generated cascade", FB_INTEGER(0, UINT64_MAX), .preset = "1"},
    FB_QUIET_OPTION("print nothing but boxes and errors"),
    {0},
};

const fb_command fb_command_detect = {
    .name = "detect",
    .operands = "CASCADE IMAGE",
    .least_operands = 2,
    .most_operands = 2,
    .summary = "find objects in an image with a Viola-Jones cascade",
    .description =
        "Prints x,y,width,height for each box: the same boxes as OpenCV's detectMultiScale. "
        "CASCADE is one of OpenCV's XML files of upright Haar stumps, or 'generated' for seeded "
        "look-up cascades; with several of those, the cascade's number follows. IMAGE is PGM, "
        "PPM, PNG or JPEG.",
    .examples = "forestbench detect haarcascade_frontalface_default.xml crew.jpg --draw faces.png",
    .options = options,
    .groups = {&search_options, &method_options},
    .run = run_detect,
};
