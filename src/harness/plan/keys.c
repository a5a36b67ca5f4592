#include "harness/plan/keys.h"

#include <string.h>

#define TEXT FB_KEY_TEXT, false, 0, 0

const fb_key fb_common_keys[FB_COMMON_KEY_COUNT] = {
    [FB_KEY_STUDY] = {"study", TEXT, "splits", "the kind of experiment"},
    [FB_KEY_SEED] = {"seed", TEXT, "1", "seed of the splits"},
    [FB_KEY_DATASETS] = {"datasets", TEXT, "", "run only these [dataset.NAME] sections"},
    [FB_KEY_BASELINE] = {"baseline", TEXT, "", "the method that speed-ups are quoted over"},
    [FB_KEY_METHODS] = {"methods", TEXT, "", "method names, or labels of [method.LABEL] sections"},
    [FB_KEY_ROUNDS] = {"rounds", FB_KEY_INTEGER, false, 1, 100000, "1",
                       "how many different trials to run at each point"},
    [FB_KEY_TIMEOUT] = {"timeout", FB_KEY_SECONDS, false, 0, 1e8, "0",
                        "the limit for one run of a cell; 0 is none"},
    [FB_KEY_WARMUP] = {"warmup", FB_KEY_INTEGER, false, 0, 100, "1",
                       "short runs to discard when a method first meets a data set"},
    [FB_KEY_REPEATS] = {"repeats", FB_KEY_INTEGER, false, 1, FB_MOST_REPEATS, "1",
                        "timed runs of each cell; the median is recorded"},
    [FB_KEY_REPEAT_BUDGET] = {"repeat_budget", FB_KEY_SECONDS, false, 0, 1e8, "10",
                              "start no further repeat after this time in one cell"},
    [FB_KEY_TITLE] = {"title", TEXT, "", "a heading for the report or a figure"},
    [FB_KEY_FIGURE] = {"figure", TEXT, "", "the published figure that this one repeats"},
};

const fb_key *fb_experiment_key(const fb_study *study, size_t index)
{
    if (index < FB_COMMON_KEY_COUNT)
        return &fb_common_keys[index];
    index -= FB_COMMON_KEY_COUNT;
    return index < study->key_count ? &study->keys[index] : NULL;
}

static const fb_key *find_key(const fb_study *study, const char *name, size_t first)
{
    const fb_key *key;
    while ((key = fb_experiment_key(study, first++)) && strcmp(key->name, name) != 0)
        continue;
    return key;
}

static fb_status refuse_key(const fb_study *study, const fb_setting *setting, fb_error *error)
{
    fb_speller speller = {.typed = setting->key};
    const fb_key *key;
    for (size_t i = 0; (key = fb_experiment_key(study, i)); i++)
        fb_speller_offer(&speller, key->name);
    return FB_FAIL(error, FB_INVALID, "%s: the %s study has no key '%s'; did you mean '%s'?",
                   setting->origin, study->name, setting->key, speller.nearest);
}

fb_status fb_experiment_check(const fb_study *study, const fb_section *experiment, fb_error *error)
{
    for (size_t i = 0; i < experiment->count; i++) {
        const fb_key *key = find_key(study, experiment->settings[i].key, 0);
        fb_numbers numbers;
        if (!key)
            return refuse_key(study, &experiment->settings[i], error);
        if (key->type != FB_KEY_TEXT)
            FB_TRY(fb_key_numbers(key, experiment, &numbers, error));
    }
    return FB_OK;
}

bool fb_key_overrides(const fb_study *study, const char *name)
{
    return find_key(study, name, FB_KEY_METHODS) != NULL;
}

const char **fb_overriding_keys(const fb_study *study, fb_arena *arena)
{
    const size_t count = FB_COMMON_KEY_COUNT - FB_KEY_METHODS + study->key_count;
    const char **names = fb_arena_zero(arena, count + 1, sizeof *names);
    for (size_t i = 0; names && i < count; i++)
        names[i] = fb_experiment_key(study, FB_KEY_METHODS + i)->name;
    return names;
}
