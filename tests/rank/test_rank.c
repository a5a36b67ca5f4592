/* Every ranking method against the plain one, and the algorithm against its definition. With the
 * argument "gpu" it covers the GPU methods. */
#include "backends/gpu/gpu.h"
#include "rank/methods/learn.h"
#include "support/paths.h"
#include "support/support.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static fb_rank_settings settings_for(fb_fitness_kind kind, uint32_t population,
                                     uint32_t generations)
{
    return (fb_rank_settings){.fitness = kind,
                              .cutoff = 10,
                              .target = 1,
                              .rules = {.seed = population,
                                        .population = population,
                                        .generations = generations,
                                        .tournament = 2,
                                        .mutation = 0.5F,
                                        .min_weight = -1,
                                        .max_weight = 1}};
}

/* Queries of 1 to `longest` documents. With few `levels` of value, scores often tie. */
static fb_queries random_queries(size_t count, size_t longest, size_t factors, size_t levels)
{
    fb_random random = {count + factors};
    fb_queries queries = {count,
                          factors,
                          must_alloc(count + 1, sizeof(uint32_t)),
                          must_alloc(count * longest, factors * sizeof(float)),
                          must_alloc(count * longest, sizeof(float)),
                          must_alloc(count * longest, sizeof(uint32_t))};
    for (size_t q = 0; q < count; q++) {
        const size_t length = q == 0 ? longest : 1 + fb_random_below(&random, longest);
        queries.starts[q + 1] = queries.starts[q] + (uint32_t)length;
        for (size_t i = queries.starts[q]; i < queries.starts[q + 1]; i++) {
            for (size_t f = 0; f < factors; f++)
                queries.values[i * factors + f] = (float)fb_random_below(&random, levels) / 7 - 1;
            /* Every fourth query has no relevant document. */
            if (q % 4 != 3)
                queries.labels[i] = (float)(i < 2 ? i : fb_random_below(&random, 4));
        }
    }
    return queries;
}

/* False if this machine cannot run it. */
static bool learn(const fb_method_info *info, fb_params options, const fb_queries *queries,
                  const fb_rank_settings *settings, fb_rank_history *history)
{
    fb_rank_history_free(history);
    const fb_status status = fb_rank_learn((const fb_rank_method *)info, &options, queries,
                                           settings, history, &test_context, &test_error);
    if (status != FB_UNAVAILABLE || info->gpu)
        assert_ok(status);
    return status == FB_OK;
}

static fb_rank_history learn_plainly(const fb_queries *queries, const fb_rank_settings *settings)
{
    fb_rank_history history = {0};
    learn(fb_rank_methods(0), (fb_params){0}, queries, settings, &history);
    return history;
}

static void check_definition(const fb_queries *queries, const fb_rank_settings *settings,
                             const fb_rank_history *history)
{
    for (size_t g = 0; g <= history->generations; g++) {
        const fb_rank_record *record = &history->records[g];
        const float *weights = fb_rank_weights_at(history, g);
        fb_rank_quality quality;
        assert_ok(fb_queries_judge(queries, weights, settings->cutoff, &quality, &test_error));
        assert_near((double)record->best / history->unit,
                    fb_rank_quality_as(quality, settings->fitness), 1e-5);
        assert_true(record->total <= record->best * settings->rules.population);
        assert_true(g == 0 ||
                    (record->best >= record[-1].best && record->total >= record[-1].total));
        for (size_t f = 0; f < history->factors; f++)
            assert_true(weights[f] >= settings->rules.min_weight &&
                        weights[f] <= settings->rules.max_weight);
    }
}

/* Returns the generations that ran. */
static size_t compare_methods(const fb_queries *queries, const fb_rank_settings *settings)
{
    static const fb_params options[] = {{.threads = 1, .kernel = "avx512"},
                                        {.threads = 2, .kernel = "avx2"},
                                        {.threads = 3, .kernel = "portable"}};
    fb_rank_history expected = learn_plainly(queries, settings), found = {0};
    check_definition(queries, settings, &expected);
    const size_t entries = expected.generations + 1;
    const fb_method_info *info;
    for (size_t m = 1; (info = fb_rank_methods(m)); m++) {
        for (size_t i = 0; info->gpu == on_gpu && i < (on_gpu ? 1 : FB_COUNT(options)); i++) {
            if (!learn(info, options[i], queries, settings, &found))
                continue;
            if (found.generations != expected.generations ||
                memcmp(found.records, expected.records, entries * sizeof(fb_rank_record)) != 0)
                fail_msg("%s differs with a population of %u", info->name,
                         settings->rules.population);
            assert_memory_equal(found.weights, expected.weights,
                                entries * queries->factors * sizeof(float));
        }
    }
    fb_rank_history_free(&expected);
    fb_rank_history_free(&found);
    return entries - 1;
}

static void all_agree_on_awkward_sizes(void **state)
{
    (void)state;
    /* The population, generations, queries, longest query, factors and levels of value. */
    static const uint32_t cases[][6] = {
        {2, 40, 9, 5, 3, 100},   {4, 5, 1, 2, 1, 100},     {126, 17, 12, 9, 4, 2},
        {128, 6, 7, 33, 5, 999}, {130, 16, 20, 8, 46, 3},  {514, 3, 5, 17, 7, 999},
        {34, 2, 2, 300, 2, 50},  {10, 0, 6, 7, 131, 1000}, {1030, 2, 30, 4, 9, 1}};
    for (size_t i = 0; i < 2 * FB_COUNT(cases); i++) {
        const uint32_t *size = cases[i / 2];
        fb_queries queries = random_queries(size[2], size[3], size[4], size[5]);
        const fb_rank_settings settings = settings_for((fb_fitness_kind)(i % 2), size[0], size[1]);
        compare_methods(&queries, &settings);
        fb_queries_free(&queries);
    }
}

static void all_agree_on_other_rules(void **state)
{
    (void)state;
    static const float bounds[][2] = {{-5, -2}, {0, 1}, {2, 3}, {-1e-38F, 1e-38F}};
    fb_queries queries = random_queries(15, 12, 6, 30);
    for (uint32_t i = 0; i < FB_COUNT(bounds); i++) {
        fb_rank_settings settings = settings_for(FB_FITNESS_NDCG, 60, 8);
        settings.cutoff = 1 + (size_t)i * 6;
        settings.rules.tournament = 1 + 2 * i;
        settings.rules.mutation = (float)i / 3;
        settings.rules.min_weight = bounds[i][0];
        settings.rules.max_weight = bounds[i][1];
        assert_int_equal(compare_methods(&queries, &settings), 8);
    }
    fb_queries_free(&queries);
}

static const float planted[] = {0.9F, -0.7F, 0.1F, 0.45F, -0.2F, 0, -1, 0.3F};

static void all_stop_at_the_target(void **state)
{
    (void)state;
    fb_queries queries;
    assert_ok(fb_queries_plant(&queries, 8, 6, FB_COUNT(planted), planted, 1, &test_error));
    fb_rank_settings settings = settings_for(FB_FITNESS_POSITIONS, 100, 500);
    settings.target = 0.8;
    assert_in_range(compare_methods(&queries, &settings), 1, 499);
    settings.target = 0;
    assert_int_equal(compare_methods(&queries, &settings), 0);
    /* The ideal order ends the run, though its NDCG is rounded and one query can earn nothing. */
    settings = settings_for(FB_FITNESS_NDCG, 200, 500);
    memset(queries.labels, 0, 6 * sizeof(float));
    assert_in_range(compare_methods(&queries, &settings), 1, 499);
    fb_queries_free(&queries);
}

static void planted_weights_are_recovered(void **state)
{
    (void)state;
    fb_queries train, test;
    assert_ok(fb_queries_plant(&train, 100, 10, FB_COUNT(planted), planted, 1, &test_error));
    assert_ok(fb_queries_plant(&test, 500, 10, FB_COUNT(planted), planted, 2, &test_error));
    const fb_rank_settings settings = settings_for(FB_FITNESS_POSITIONS, 1024, 60);
    fb_rank_history history = {0};
    learn(fb_rank_methods(1), (fb_params){0}, &train, &settings, &history);
    fb_rank_quality quality;
    assert_ok(fb_queries_judge(&test, fb_rank_weights_at(&history, history.generations), 10,
                               &quality, &test_error));
    assert_true(quality.positions >= 0.95);
    fb_rank_history_free(&history);
    fb_queries_free(&train);
    fb_queries_free(&test);
}

static void quality_is_as_defined(void **state)
{
    (void)state;
    /* The first query comes out as 1, 0, 2, 1. The second has no relevant document. */
    const fb_queries queries = {2, 1, (uint32_t[]){0, 4, 6}, (float[]){2, 4, 1, 3, 1, 2},
                                .labels = (float[]){2, 1, 1, 0, 0, 0}};
    fb_rank_quality quality;
    assert_ok(fb_queries_judge(&queries, (float[]){1}, 3, &quality, &test_error));
    assert_near(quality.ndcg, (1 + 3 / 2.0) / (3 + 1 / log2(3) + 1 / 2.0) / 2, 1e-12);
    assert_near(quality.positions, 2 / 6.0, 1e-12);
    /* With equal scores, the worst come first: 0, 1, 1, 2. Either 1 may take either place. */
    assert_ok(fb_queries_judge(&queries, (float[]){0}, 1, &quality, &test_error));
    assert_near(quality.ndcg, 0, 0);
    assert_near(quality.positions, 4 / 6.0, 1e-12);
}

static void every_winner_breeds_once(void **state)
{
    (void)state;
    for (uint32_t population = 2; population <= 400; population += 2) {
        bool bred[400] = {false};
        for (uint32_t pair = 0; pair < population / 2; pair++) {
            const fb_rank_pair parents =
                fb_rank_parents(&(fb_rank_rules){.population = population}, pair);
            assert_true(parents.first < parents.second && parents.second < population);
            assert_false(bred[parents.first] || bred[parents.second]);
            bred[parents.first] = bred[parents.second] = true;
        }
    }
}

static void crossover_keeps_the_best_two_of_three(void **state)
{
    (void)state;
    const fb_rank_rules rules = {.min_weight = -4, .max_weight = 2};
    assert_near(fb_rank_cross(&rules, 0, -2, 1), -0.5, 0);
    assert_near(fb_rank_cross(&rules, 1, -2, 1), -3.5, 0);
    assert_near(fb_rank_cross(&rules, 2, -2, 1), 2, 0);
    for (uint32_t i = 0; i < 27; i++) {
        const uint32_t fitness[] = {i % 3, i / 3 % 3, i / 9};
        const fb_rank_pair kept = fb_rank_survivors(fitness);
        const uint32_t dropped = 3 - kept.first - kept.second;
        assert_true(kept.first != kept.second && fitness[kept.first] >= fitness[kept.second] &&
                    fitness[kept.second] >= fitness[dropped]);
    }
}

static void draws_cover_their_ranges(void **state)
{
    (void)state;
    enum { DRAWS = 20000, FACTORS = 4 };
    const fb_rank_rules rules = {.mutation = 0.4F, .min_weight = 2, .max_weight = 6};
    double mutations[FACTORS + 1] = {0}, weights[FACTORS] = {0};
    for (uint32_t i = 0; i < DRAWS; i++) {
        mutations[fb_rank_mutation(&rules, 1 + i % 7, i, FACTORS)] += 1.0 / DRAWS;
        weights[(size_t)(fb_rank_new_weight(&rules, 0, i / 3, i % 3) - 2) % FACTORS] += 1.0 / DRAWS;
    }
    for (size_t i = 0; i < FACTORS; i++) {
        assert_near(mutations[i], 0.1, 0.01);
        assert_near(weights[i], 0.25, 0.015);
    }
}

int main(int argc, char **argv)
{
    const struct CMUnitTest methods[] = {
        cmocka_unit_test(all_agree_on_awkward_sizes),
        cmocka_unit_test(all_agree_on_other_rules),
        cmocka_unit_test(all_stop_at_the_target),
    };
    const struct CMUnitTest parts[] = {
        cmocka_unit_test(planted_weights_are_recovered),
        cmocka_unit_test(quality_is_as_defined),
        cmocka_unit_test(every_winner_breeds_once),
        cmocka_unit_test(crossover_keeps_the_best_two_of_three),
        cmocka_unit_test(draws_cover_their_ranges),
    };
    on_gpu = argc > 1 && strcmp(argv[1], "gpu") == 0;
    if (on_gpu && fb_gpu_start(&test_context, &test_error) != FB_OK) {
        printf("%s\n", test_error.message);
        return getenv("FORESTBENCH_REQUIRE_GPU") ? EXIT_FAILURE : EXIT_SKIPPED;
    }
    const int failures = cmocka_run_group_tests(methods, NULL, NULL);
    return on_gpu ? failures : failures + cmocka_run_group_tests(parts, NULL, NULL);
}
