#include "studies/haar/keys.h"

#include "data/locate.h"
#include "haar/generate.h"

#include <stdio.h>
#include <string.h>

enum { GENERATED_STAGES = 12, MOST_GENERATED_STAGES = 50 };

#define OF_IMAGE(field) FB_FIELD(fb_haar_settings, field), .groups = FB_HAAR_KEYS_OF_IMAGE

const fb_option fb_haar_keys[] = {
    [FB_HAAR_KEY_STITCH] = {"stitch", "frames that go through together", FB_INTEGER(1, 10000),
                            .preset = "1", .flags = FB_OPTION_LIST},
    [FB_HAAR_KEY_EARLY_EXIT] = {"early_exit", "whether a window stops at the stage that rejects it",
                                FB_SWITCH, .preset = "yes", .flags = FB_OPTION_LIST},
    [FB_HAAR_KEY_STEP] = {"step", "pixels between windows, at every scale; 0 scans as OpenCV does",
                          FB_INTEGER(0, 64), .preset = "0", .groups = FB_HAAR_KEYS_OF_IMAGE,
                          .flags = FB_OPTION_LIST},
    {"frames", "frames in the video", FB_INTEGER(1, 100000), FB_FIELD(fb_haar_settings, frames),
     .preset = "100"},
    {"scale_factor", "the ratio of one scale to the last", FB_REAL(1.01, 100),
     OF_IMAGE(scale_factor), .preset = "1.1"},
    {"min_size", "the least width and height of a box", FB_INTEGER(0, FB_IMAGE_LONGEST_SIDE),
     OF_IMAGE(min_size), .preset = "0"},
    {"max_size", "the greatest; 0 is no limit", FB_INTEGER(0, FB_IMAGE_LONGEST_SIDE),
     OF_IMAGE(max_size), .preset = "0"},
    {"min_neighbors", "a box needs more windows than this; 0 gives them ungrouped",
     FB_INTEGER(0, 1e6), OF_IMAGE(min_neighbors), .preset = "3"},
    {"stages", "use only the first so many stages; 0 uses all, or generates 12", FB_INTEGER(0, 1e6),
     OF_IMAGE(stages), .preset = "0"},
    {"cascades", "independent cascades to generate", FB_INTEGER(1, FB_HAAR_MOST_CHAINS),
     OF_IMAGE(cascades), .preset = "1"},
    {"rejection", "per cent of its windows that each generated stage rejects", FB_PERCENT(0, 99),
     OF_IMAGE(rejection), .preset = "50"},
    {0},
};

fb_status fb_haar_search_read(const fb_section *section, fb_haar_search *search, fb_error *error)
{
    fb_haar_settings settings;
    FB_TRY(fb_section_read(section, fb_haar_keys, &settings, error));
    *search = (fb_haar_search){.scale_factor = settings.scale_factor,
                               .min_size = (uint32_t)settings.min_size,
                               .max_size = (uint32_t)settings.max_size,
                               .min_neighbors = (uint32_t)settings.min_neighbors};
    if (search->max_size == 0 || search->max_size >= search->min_size)
        return FB_OK;
    fb_error_set(error, FB_INVALID, "max_size is below min_size, which is %u", search->min_size);
    return fb_setting_refuse(fb_section_find(section, "max_size"), error);
}

fb_status fb_haar_cascade_load(const char *path, const fb_section *section, uint64_t seed,
                               fb_frames frames, fb_cascade *cascade, fb_error *error)
{
    *cascade = (fb_cascade){0};
    fb_haar_settings settings;
    FB_TRY(fb_section_read(section, fb_haar_keys, &settings, error));
    const size_t stages = settings.stages;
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
    const fb_cascade_recipe recipe = {settings.cascades, stages ? stages : GENERATED_STAGES,
                                      settings.rejection / 100, seed};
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
