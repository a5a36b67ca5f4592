#include "studies/rank/keys.h"

#include <math.h>
#include <string.h>

typedef struct {
    fb_fitness_kind fitness;
    uint64_t cutoff, tournament;
    double mutation, min_weight, max_weight, target;
} single_values;

#define LEARNING(field) FB_FIELD(single_values, field), .groups = FB_RANK_KEYS_OF_LEARNING

const fb_option fb_rank_keys[] = {
    [FB_RANK_KEY_QUERIES] = {"queries", "training queries to generate", FB_INTEGER(1, 1e6),
                             .preset = "100", .flags = FB_OPTION_LIST},
    [FB_RANK_KEY_FACTORS] = {"factors", "factors to generate", FB_INTEGER(1, 4096), .preset = "8",
                             .flags = FB_OPTION_LIST},
    [FB_RANK_KEY_POPULATION] = {"population", "individuals; an even number", FB_INTEGER(2, 1 << 20),
                                .preset = "2048", .groups = FB_RANK_KEYS_OF_LEARNING,
                                .flags = FB_OPTION_LIST},
    [FB_RANK_KEY_GENERATIONS] = {"generations", "the most generations", FB_INTEGER(0, 1e5),
                                 .preset = "100", .groups = FB_RANK_KEYS_OF_LEARNING,
                                 .flags = FB_OPTION_LIST},
    {"fitness", "NDCG, or the share of documents in their exact place", FB_CHOICE("ndcg|positions"),
     LEARNING(fitness), .preset = "ndcg"},
    {"cutoff", "the k of NDCG@k", FB_INTEGER(1, 1000), LEARNING(cutoff), .preset = "10"},
    {"tournament", "individuals drawn for each tournament", FB_INTEGER(1, 1000),
     LEARNING(tournament), .preset = "2"},
    {"mutation", "the chance that a child draws one weight anew", FB_REAL(0, 1), LEARNING(mutation),
     .preset = "0.5"},
    {"min_weight", "the lower bound of the weights", FB_REAL(-1e15, 1e15), LEARNING(min_weight),
     .preset = "-1"},
    {"max_weight", "the upper bound", FB_REAL(-1e15, 1e15), LEARNING(max_weight), .preset = "1"},
    {"target", "stop at this fitness, or at the highest that is possible", FB_REAL(0, 1),
     LEARNING(target), .preset = "1"},
    {0},
};

static fb_status check_populations(const fb_section *section, fb_error *error)
{
    const fb_option *key = &fb_rank_keys[FB_RANK_KEY_POPULATION];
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
    single_values read;
    FB_TRY(check_populations(section, error));
    FB_TRY(fb_section_read(section, fb_rank_keys, &read, error));
    memset(settings, 0, sizeof *settings);
    settings->fitness = read.fitness;
    settings->cutoff = read.cutoff;
    settings->target = read.target;
    fb_rank_rules *rules = &settings->rules;
    rules->tournament = (uint32_t)read.tournament;
    rules->mutation = (float)read.mutation;
    rules->min_weight = (float)read.min_weight;
    rules->max_weight = (float)read.max_weight;
    if (rules->min_weight < rules->max_weight)
        return FB_OK;
    const fb_setting *upper = fb_section_find(section, "max_weight");
    fb_error_set(error, FB_INVALID, "min_weight (%g) must be below max_weight (%g)",
                 rules->min_weight, rules->max_weight);
    return fb_setting_refuse(upper ? upper : fb_section_find(section, "min_weight"), error);
}
