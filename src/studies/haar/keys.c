#include "studies/haar/keys.h"

#include "data/locate.h"
#include "haar/generate.h"

#include <string.h>

enum { GENERATED_STAGES = 12, MOST_GENERATED_STAGES = 50 };

const fb_key fb_haar_keys[FB_HAAR_KEY_COUNT] = {
    [FB_HAAR_KEY_FRAMES] = {"frames", FB_KEY_INTEGER, false, 1, 100000, "100",
                            "frames in the video"},
    [FB_HAAR_KEY_STITCH] = {"stitch", FB_KEY_INTEGER, true, 1, 10000, "1",
                            "frames that go through together"},
    [FB_HAAR_KEY_EARLY_EXIT] = {"early_exit", FB_KEY_SWITCH, true, 0, 1, "yes",
                                "whether a window stops at the stage that rejects it"},
    [FB_HAAR_KEY_STEP] = {"step", FB_KEY_INTEGER, true, 0, 64, "0",
                          "pixels between windows, at every scale; 0 scans as OpenCV does"},
    [FB_HAAR_KEY_SCALE_FACTOR] = {"scale_factor", FB_KEY_NUMBER, false, 1.01, 100, "1.1",
                                  "the ratio of one scale to the last"},
    [FB_HAAR_KEY_MIN_SIZE] = {"min_size", FB_KEY_INTEGER, false, 0, FB_IMAGE_LONGEST_SIDE, "0",
                              "the least width and height of a box"},
    [FB_HAAR_KEY_MAX_SIZE] = {"max_size", FB_KEY_INTEGER, false, 0, FB_IMAGE_LONGEST_SIDE, "0",
                              "the greatest; 0 is no limit"},
    [FB_HAAR_KEY_MIN_NEIGHBORS] = {"min_neighbors", FB_KEY_INTEGER, false, 0, 1e6, "3",
                                   "a box needs more windows than this; 0 gives them ungrouped"},
    [FB_HAAR_KEY_STAGES] = {"stages", FB_KEY_INTEGER, false, 0, 1e6, "0",
                            "use only the first so many stages; 0 uses all, or generates 12"},
    [FB_HAAR_KEY_CASCADES] = {"cascades", FB_KEY_INTEGER, false, 1, FB_HAAR_MOST_CHAINS, "1",
                              "independent cascades to generate"},
    [FB_HAAR_KEY_REJECTION] = {"rejection", FB_KEY_PERCENT, false, 0, 99, "50",
                               "per cent of its windows that each generated stage rejects"},
};

static const fb_key options[] = {
    [FB_HAAR_THREADS] = FB_THREADS_OPTION,
    [FB_HAAR_KERNEL] = FB_KERNEL_OPTION,
    [FB_HAAR_LAYOUT] = {"layout", FB_KEY_TEXT, false, 0, 0, "phases",
                        "of haar-fast's integral images: phases or rows"},
    [FB_HAAR_TABLES] = {"tables", FB_KEY_TEXT, false, 0, 0, "buffer",
                        "where OpenCL keeps the weak classifiers' tables: buffer or image"},
    [FB_HAAR_DEVICE] = {"device", FB_KEY_TEXT, false, 0, 0, "auto",
                        "for OpenCL: gpu, cpu, or part of a name; auto prefers a GPU"},
};

static fb_status read_options(const fb_section *section, void *into, fb_error *error)
{
    fb_haar_options *read = into;
    double threads;
    FB_TRY(fb_key_number(&options[FB_HAAR_THREADS], section, &threads, error));
    read->threads = (size_t)threads;
    FB_TRY(fb_own_kernel_read(section, read->kernel, sizeof read->kernel, error));
    FB_TRY(fb_key_either(&options[FB_HAAR_LAYOUT], section, "phases", "rows", &read->row_layout,
                         error));
    FB_TRY(fb_key_either(&options[FB_HAAR_TABLES], section, "buffer", "image",
                         &read->tables_in_image, error));
    return fb_key_copy(&options[FB_HAAR_DEVICE], section, read->device, sizeof read->device, error);
}

const fb_own_methods fb_haar_family = {fb_haar_methods, options, FB_COUNT(options), read_options};

static fb_status read_numbers(const fb_section *section, double *numbers, fb_error *error)
{
    return fb_keys_read(fb_haar_keys, FB_HAAR_KEY_SCALE_FACTOR, FB_HAAR_KEY_COUNT, section, numbers,
                        error);
}

fb_status fb_haar_search_read(const fb_section *section, fb_haar_search *search, fb_error *error)
{
    double numbers[FB_HAAR_KEY_COUNT];
    FB_TRY(read_numbers(section, numbers, error));
    *search = (fb_haar_search){.scale_factor = numbers[FB_HAAR_KEY_SCALE_FACTOR],
                               .min_size = (uint32_t)numbers[FB_HAAR_KEY_MIN_SIZE],
                               .max_size = (uint32_t)numbers[FB_HAAR_KEY_MAX_SIZE],
                               .min_neighbors = (uint32_t)numbers[FB_HAAR_KEY_MIN_NEIGHBORS]};
    if (search->max_size == 0 || search->max_size >= search->min_size)
        return FB_OK;
    fb_error_set(error, FB_INVALID, "max_size is below min_size, which is %u", search->min_size);
    return fb_setting_refuse(fb_section_find(section, "max_size"), error);
}

fb_status fb_haar_cascade_load(const char *path, const fb_section *section, uint64_t seed,
                               fb_frames frames, fb_cascade *cascade, fb_error *error)
{
    *cascade = (fb_cascade){0};
    double numbers[FB_HAAR_KEY_COUNT];
    FB_TRY(read_numbers(section, numbers, error));
    const size_t stages = (size_t)numbers[FB_HAAR_KEY_STAGES];
    if (strcmp(path, FB_HAAR_GENERATED) != 0) {
        FB_TRY(fb_cascade_read(path, cascade, error));
        fb_cascade_cut(cascade, stages);
        return FB_OK;
    }
    if (stages > MOST_GENERATED_STAGES) {
        fb_error_set(error, FB_INVALID, "a generated cascade has at most %d stages",
                     MOST_GENERATED_STAGES);
        return fb_setting_refuse(fb_section_find(section, "stages"), error);
    }
    const fb_cascade_recipe recipe = {(size_t)numbers[FB_HAAR_KEY_CASCADES],
                                      stages ? stages : GENERATED_STAGES,
                                      numbers[FB_HAAR_KEY_REJECTION] / 100, seed};
    fb_haar_search search;
    FB_TRY(fb_haar_search_read(section, &search, error));
    return fb_cascade_generate(&recipe, frames, search, cascade, error);
}

fb_status fb_haar_cascade_locate(const char *name, const char *directory, char *path,
                                 fb_error *error)
{
    static const char *const installed[] = {"/usr/share/opencv4/haarcascades",
                                            "/usr/local/share/opencv4/haarcascades"};
    snprintf(path, FB_DATA_PATH_SIZE, "%s", name);
    bool found = strcmp(name, FB_HAAR_GENERATED) == 0 || fb_locate(name, directory, path);
    for (size_t i = 0; !found && *name != '/' && i < FB_COUNT(installed); i++)
        found = fb_find_in(installed[i], name, path);
    if (found)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID,
                   "cannot find the cascade %s; name an XML file of OpenCV's (Debian has them in "
                   "opencv-data), or '" FB_HAAR_GENERATED "'",
                   name);
}
