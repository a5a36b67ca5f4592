#include "studies/rank/keys.h"

#include <math.h>
#include <string.h>

const fb_key fb_rank_keys[FB_RANK_KEY_COUNT] = {
    [FB_RANK_KEY_QUERIES] = {"queries", FB_KEY_INTEGER, true, 1, 1e6, "100",
                             "training queries to generate"},
    [FB_RANK_KEY_FACTORS] = {"factors", FB_KEY_INTEGER, true, 1, 4096, "8", "factors to generate"},
    [FB_RANK_KEY_POPULATION] = {"population", FB_KEY_INTEGER, true, 2, 1 << 20, "2048",
                                "individuals; an even number"},
    [FB_RANK_KEY_GENERATIONS] = {"generations", FB_KEY_INTEGER, true, 0, 1e5, "100",
                                 "the most generations"},
    [FB_RANK_KEY_FITNESS] = {"fitness", FB_KEY_TEXT, false, 0, 0, "ndcg",
                             "ndcg, or positions: the share of documents in their exact place"},
    [FB_RANK_KEY_CUTOFF] = {"cutoff", FB_KEY_INTEGER, false, 1, 1000, "10", "the k of NDCG@k"},
    [FB_RANK_KEY_TOURNAMENT] = {"tournament", FB_KEY_INTEGER, false, 1, 1000, "2",
                                "individuals drawn for each tournament"},
    [FB_RANK_KEY_MUTATION] = {"mutation", FB_KEY_NUMBER, false, 0, 1, "0.5",
                              "the chance that a child draws one weight anew"},
    [FB_RANK_KEY_MIN_WEIGHT] = {"min_weight", FB_KEY_NUMBER, false, -1e15, 1e15, "-1",
                                "the lower bound of the weights"},
    [FB_RANK_KEY_MAX_WEIGHT] = {"max_weight", FB_KEY_NUMBER, false, -1e15, 1e15, "1",
                                "the upper bound"},
    [FB_RANK_KEY_TARGET] = {"target", FB_KEY_NUMBER, false, 0, 1, "1",
                            "stop at this fitness, or at the highest that is possible"},
};

static const fb_key options[] = {
    [FB_RANK_THREADS] = FB_THREADS_OPTION,
    [FB_RANK_KERNEL] = FB_KERNEL_OPTION,
};

static fb_status read_options(const fb_section *section, void *into, fb_error *error)
{
    fb_rank_options *read = into;
    double threads;
    FB_TRY(fb_key_number(&options[FB_RANK_THREADS], section, &threads, error));
    read->threads = (size_t)threads;
    return fb_own_kernel_read(section, read->kernel, sizeof read->kernel, error);
}

const fb_own_methods fb_rank_family = {fb_rank_methods, options, FB_COUNT(options), read_options};

static fb_status check_populations(const fb_section *section, fb_error *error)
{
    const fb_key *key = &fb_rank_keys[FB_RANK_KEY_POPULATION];
    fb_numbers sizes;
    FB_TRY(fb_key_numbers(key, section, &sizes, error));
    for (size_t i = 0; i < sizes.count; i++) {
        if (fmod(sizes.values[i], 2) != 0) {
            fb_error_set(error, FB_INVALID, "individuals breed in pairs, so %.0f must be even",
                         sizes.values[i]);
            return fb_setting_refuse(fb_section_find(section, key->name), error);
        }
    }
    return FB_OK;
}

fb_status fb_rank_settings_read(const fb_section *section, fb_rank_settings *settings,
                                fb_error *error)
{
    double numbers[FB_RANK_KEY_COUNT];
    bool positions;
    FB_TRY(check_populations(section, error));
    FB_TRY(
        fb_keys_read(fb_rank_keys, FB_RANK_KEY_CUTOFF, FB_RANK_KEY_COUNT, section, numbers, error));
    FB_TRY(fb_key_either(&fb_rank_keys[FB_RANK_KEY_FITNESS], section, "ndcg", "positions",
                         &positions, error));
    memset(settings, 0, sizeof *settings);
    settings->fitness = positions ? FB_FITNESS_POSITIONS : FB_FITNESS_NDCG;
    settings->cutoff = (size_t)numbers[FB_RANK_KEY_CUTOFF];
    settings->target = numbers[FB_RANK_KEY_TARGET];
    fb_rank_rules *rules = &settings->rules;
    rules->tournament = (uint32_t)numbers[FB_RANK_KEY_TOURNAMENT];
    rules->mutation = (float)numbers[FB_RANK_KEY_MUTATION];
    rules->min_weight = (float)numbers[FB_RANK_KEY_MIN_WEIGHT];
    rules->max_weight = (float)numbers[FB_RANK_KEY_MAX_WEIGHT];
    if (rules->min_weight < rules->max_weight)
        return FB_OK;
    const fb_setting *upper = fb_section_find(section, "max_weight");
    fb_error_set(error, FB_INVALID, "min_weight (%g) must be below max_weight (%g)",
                 rules->min_weight, rules->max_weight);
    return fb_setting_refuse(upper ? upper : fb_section_find(section, "min_weight"), error);
}
