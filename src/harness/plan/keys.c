#include "harness/plan/keys.h"

#include <ctype.h>
#include <strings.h>

static fb_status respell_repeats(const char **text, fb_error *error)
{
    (void)error;
    if (strcasecmp(*text, "auto") == 0)
        *text = "10000";
    _Static_assert(FB_MOST_REPEATS == 10000, "auto stands for the most");
    return FB_OK;
}

static fb_status respell_width(const char **text, fb_error *error)
{
    if (strcasecmp(*text, "one-column") == 0)
        *text = "84";
    else if (strcasecmp(*text, "two-column") == 0)
        *text = "174";
    else if (isalpha((unsigned char)**text))
        return FB_FAIL(error, FB_INVALID,
                       "figure_width must be one-column, two-column or a number of millimetres, "
                       "not '%s'",
                       *text);
    return FB_OK;
}

static fb_status respell_style(const char **text, fb_error *error)
{
    static const char *const spellings[][2] = {{"color", "colour"},
                                               {"grayscale", "greyscale"},
                                               {"grey", "greyscale"},
                                               {"gray", "greyscale"}};
    (void)error;
    for (size_t i = 0; i < FB_COUNT(spellings); i++) {
        if (strcasecmp(*text, spellings[i][0]) == 0)
            *text = spellings[i][1];
    }
    return FB_OK;
}

const fb_option fb_common_keys[] = {
    [FB_KEY_STUDY] = {"study", "the kind of experiment", FB_TEXT("NAME"), .preset = "splits"},
    [FB_KEY_SEED] = {"seed", "seed of the splits", FB_INTEGER(0, UINT64_MAX), .preset = "1"},
    [FB_KEY_DATASETS] = {"datasets", "run only these [dataset.NAME] sections", FB_TEXT("NAMES")},
    [FB_KEY_BASELINE] = {"baseline", "the method that speed-ups are quoted over", FB_TEXT("NAME")},
    [FB_KEY_MEASURE] = {"measure", "the score that the figures show, such as kappa",
                        FB_TEXT("NAME")},
    [FB_KEY_FIGURE_WIDTH] = {"figure_width", "one-column, two-column, or a width in millimetres",
                             FB_REAL(50, 500), .value = "WIDTH", .groups = FB_KEYS_OF_LOOK,
                             .respell = respell_width},
    [FB_KEY_FIGURE_STYLE] = {"figure_style", "the colours of figures",
                             FB_CHOICE("colour|greyscale"), .groups = FB_KEYS_OF_LOOK,
                             .respell = respell_style},
    [FB_KEY_FONT_SIZE] = {"font_size", "the size of the text in figures, in points", FB_REAL(4, 24),
                          .groups = FB_KEYS_OF_LOOK},
    [FB_KEY_METHODS] = {"methods", "method names, or labels of [method.LABEL] sections",
                        FB_TEXT("NAMES")},
    {"rounds", "how many different trials to run at each point", FB_INTEGER(1, 100000),
     FB_FIELD(fb_schedule, rounds), .preset = "1"},
    {"timeout", "the limit for one run of a cell; 0 is none", FB_DURATION(0, 1e8),
     FB_FIELD(fb_schedule, timing.timeout), .preset = "0"},
    {"warmup", "short runs to discard when a method first meets a data set", FB_INTEGER(0, 100),
     FB_FIELD(fb_schedule, timing.warmup), .preset = "1"},
    {"repeats", "timed runs of each cell, or auto; the median is recorded",
     FB_INTEGER(1, FB_MOST_REPEATS), FB_FIELD(fb_schedule, timing.repeats), .preset = "1",
     .respell = respell_repeats},
    {"repeat_width", "with repeats = auto, the width of the median's 95% interval at which to stop",
     FB_PERCENT(0, 1000), FB_FIELD(fb_schedule, timing.repeat_width), .preset = "5"},
    {"repeat_budget", "start no further repeat after this time in one cell", FB_DURATION(0, 1e8),
     FB_FIELD(fb_schedule, timing.repeat_budget), .preset = "10"},
    {"title", "a heading for the report or a figure", FB_TEXT("TEXT")},
    {"figure", "the published figure that this one repeats", FB_TEXT("TEXT")},
    {0},
};

fb_status fb_schedule_read(const fb_section *experiment, fb_schedule *schedule, fb_error *error)
{
    const fb_setting *repeats = fb_section_find(experiment, "repeats");
    schedule->timing.automatic = repeats && strcasecmp(repeats->value, "auto") == 0;
    return fb_section_read(experiment, fb_common_keys, schedule, error);
}

enum { COMMON_KEYS = FB_COUNT(fb_common_keys) - 1 };

const fb_option *fb_experiment_key(const fb_study *study, size_t index)
{
    const fb_option *key =
        index < COMMON_KEYS ? &fb_common_keys[index] : &study->keys[index - COMMON_KEYS];
    return key->name ? key : NULL;
}

static const fb_option *find_key(const fb_study *study, const char *name, size_t first)
{
    const fb_option *key = fb_option_find(fb_common_keys + first, name);
    return key ? key : fb_option_find(study->keys, name);
}

static fb_status refuse_key(const fb_study *study, const fb_setting *setting, fb_error *error)
{
    fb_speller speller = {.typed = setting->key};
    fb_options_offer(fb_common_keys, 0, &speller);
    fb_options_offer(study->keys, 0, &speller);
    return FB_FAIL(error, FB_INVALID, "%s: the %s study has no key '%s'; did you mean '%s'?",
                   setting->origin, study->name, setting->key, speller.nearest);
}

fb_status fb_experiment_check(const fb_study *study, const fb_section *experiment, fb_error *error)
{
    for (size_t i = 0; i < experiment->count; i++) {
        const fb_option *key = find_key(study, experiment->settings[i].key, 0);
        fb_numbers numbers;
        if (!key)
            return refuse_key(study, &experiment->settings[i], error);
        if (!fb_option_is_text(key))
            FB_TRY(fb_key_numbers(key, experiment, &numbers, error));
    }
    const fb_setting *measure = fb_section_find(experiment, fb_common_keys[FB_KEY_MEASURE].name);
    const char *column;
    if (measure && fb_find_score(study->presentation, measure->value, &column, error) != FB_OK)
        return fb_setting_refuse(measure, error);
    return FB_OK;
}

bool fb_key_overrides(const fb_study *study, const char *name)
{
    return find_key(study, name, FB_KEY_METHODS) != NULL;
}

const char **fb_overriding_keys(const fb_study *study, fb_arena *arena)
{
    size_t count = 0;
    while (fb_experiment_key(study, FB_KEY_METHODS + count))
        count++;
    const char **names = fb_arena_zero(arena, count + 1, sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        names[i] = fb_experiment_key(study, FB_KEY_METHODS + i)->name;
    return names;
}
