/* From a config to its variants and data sets. cells.c multiplies them out. */
#include "harness/plan/plan.h"

#include "harness/plan/cells.h"
#include "harness/plan/methods.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

/* Calls `take` on each item of a list of names. */
typedef fb_status name_taker(fb_plan *plan, const char *name, const char *origin, fb_error *error);

static fb_status take_names(fb_plan *plan, const fb_setting *setting, name_taker *take,
                            fb_error *error)
{
    fb_list list = {0};
    fb_status status = fb_list_parse(&list, setting->value, error);
    if (status == FB_OK && list.count == 0)
        status = FB_FAIL(error, FB_INVALID, "%s has no value", setting->key);
    if (status != FB_OK)
        status = fb_setting_refuse(setting, error);
    for (size_t i = 0; status == FB_OK && i < list.count; i++)
        status = take(plan, list.items[i], setting->origin, error);
    fb_arena_free(&list.arena);
    return status;
}

static fb_status choose_study(fb_plan *plan, fb_error *error)
{
    const fb_section *experiment = &plan->config->experiment;
    const char *name = fb_key_text(&fb_common_keys[FB_KEY_STUDY], experiment);
    if (fb_study_find(name, &plan->study, error) != FB_OK)
        return fb_setting_refuse(fb_section_find(experiment, "study"), error);
    FB_TRY(fb_experiment_check(plan->study, experiment, error));
    const fb_option *key = &fb_common_keys[FB_KEY_SEED];
    fb_option_value seed;
    FB_TRY(fb_option_parse(key, fb_key_text(key, experiment), &seed, error));
    plan->seed = seed.integer;
    return FB_OK;
}

/* ---- Methods ---- */

/* A name that is neither a method nor a label may be a misspelt label. */
static void suggest_label(const fb_plan *plan, const char *name, fb_error *error)
{
    fb_speller speller = {.typed = name};
    for (size_t i = 0; i < plan->config->methods.count; i++)
        fb_speller_offer(&speller, plan->config->methods.items[i].name);
    if (speller.nearest && speller.edits <= 2 && !strstr(error->message, speller.nearest))
        fb_error_set(error, FB_INVALID, "%s Or the label '%s'?", error->message, speller.nearest);
}

static fb_status list_variants(const fb_plan *plan, const char *label, const char *origin,
                               fb_variants *variants, fb_error *error)
{
    const fb_section *section = fb_sections_find(&plan->config->methods, label);
    if (section)
        return plan->study->variants(section, variants, error);
    const fb_section empty = {.name = label, .origin = origin, .folder = plan->config->folder};
    const fb_status status = plan->study->variants(&empty, variants, error);
    if (status == FB_INVALID)
        suggest_label(plan, label, error);
    return status;
}

/* Checks a method that is not run. */
static fb_status check_method(fb_plan *plan, const char *label, const char *origin, fb_error *error)
{
    fb_variants variants = {0};
    const fb_status status = list_variants(plan, label, origin, &variants, error);
    free(variants.items);
    return status;
}

static fb_status refuse_twin(const fb_plan *plan, size_t variant, const char *origin,
                             fb_error *error)
{
    const char *label = plan->labels[variant], *params = plan->variants.items[variant].params;
    for (size_t i = 0; i < variant; i++) {
        if (strcasecmp(plan->labels[i], label) == 0 &&
            strcmp(plan->variants.items[i].params, params) == 0)
            return FB_FAIL(error, FB_INVALID, "%s: '%s%s%s' is listed twice", origin, label,
                           *params ? " " : "", params);
    }
    return FB_OK;
}

static fb_status add_method(fb_plan *plan, const char *name, const char *origin, fb_error *error)
{
    const fb_section *section = fb_sections_find(&plan->config->methods, name);
    const size_t first = plan->variants.count;
    FB_TRY(list_variants(plan, name, origin, &plan->variants, error));
    for (size_t i = first; i < plan->variants.count; i++) {
        fb_variant *variant = &plan->variants.items[i];
        const char *label = section ? section->name : name;
        if (strcasecmp(label, variant->algorithm) == 0)
            label = variant->algorithm;
        plan->labels[i] = fb_arena_string(&plan->arena, label);
        if (!plan->labels[i])
            return FB_OUT_OF_MEMORY(error);
        fb_find_param_files(plan->config, &variant->values);
        FB_TRY(refuse_twin(plan, i, origin, error));
    }
    return FB_OK;
}

static fb_status add_methods(fb_plan *plan, fb_error *error)
{
    const fb_config *config = plan->config;
    const fb_setting *methods = fb_section_find(&config->experiment, "methods");
    const fb_setting *baseline = fb_section_find(&config->experiment, "baseline");
    if (!methods)
        return FB_FAIL(error, FB_INVALID,
                       "%s: [experiment] needs a line `methods = NAME, ...`; `forestbench info` "
                       "lists the names",
                       config->experiment.origin);
    FB_TRY(take_names(plan, methods, add_method, error));
    plan->listed_variants = plan->variants.count;
    for (size_t i = 0; i < config->methods.count; i++)
        FB_TRY(check_method(plan, config->methods.items[i].name, NULL, error));
    return baseline ? check_method(plan, baseline->value, baseline->origin, error) : FB_OK;
}

bool fb_plan_names_variant(const fb_plan *plan, size_t variant, const char *name)
{
    return strcasecmp(plan->labels[variant], name) == 0 ||
           strcasecmp(plan->variants.items[variant].algorithm, name) == 0;
}

fb_status fb_plan_check_method(const fb_plan *plan, const char *name, fb_error *error)
{
    fb_speller speller = {.typed = name};
    for (size_t i = 0; i < plan->variants.count; i++) {
        if (fb_plan_names_variant(plan, i, name))
            return FB_OK;
        fb_speller_offer(&speller, plan->labels[i]);
    }
    return FB_FAIL(error, FB_INVALID, "'%s' is not among the methods of %s; did you mean '%s'?",
                   name, plan->config->path, speller.nearest);
}

/* ---- Data sets ---- */

/* A data set's own `methods` picks from the experiment's, so that narrowing the experiment's list
 * narrows the whole run. Adds to the data set that is being planned. */
static fb_status pick_method(fb_plan *plan, const char *label, const char *origin, fb_error *error)
{
    fb_planned_input *input = &plan->inputs[plan->input_count - 1];
    FB_TRY(check_method(plan, label, origin, error));
    for (size_t i = 0; i < input->variant_count; i++) {
        if (strcasecmp(plan->labels[input->variants[i]], label) == 0)
            return FB_FAIL(error, FB_INVALID, "%s: '%s' is listed twice", origin, label);
    }
    for (size_t i = 0; i < plan->listed_variants; i++) {
        if (strcasecmp(plan->labels[i], label) == 0)
            input->variants[input->variant_count++] = i;
    }
    return FB_OK;
}

static fb_status make_source(fb_plan *plan, const fb_section *section, fb_source *source,
                             fb_error *error)
{
    const fb_section *experiment = &plan->config->experiment;
    *source = (fb_source){
        .experiment = {experiment->name, experiment->origin, .folder = experiment->folder},
        .section = {section->name, section->origin, .folder = section->folder},
        .folder = plan->config->folder,
        .seed = plan->seed,
        .shared_keys = fb_overriding_keys(plan->study, &plan->arena)};
    for (size_t i = 0; i < experiment->count; i++)
        FB_TRY(fb_section_put(&source->experiment, experiment->settings[i], error));
    for (size_t i = 0; i < section->count; i++) {
        const bool overrides = fb_key_overrides(plan->study, section->settings[i].key);
        FB_TRY(fb_section_put(overrides ? &source->experiment : &source->section,
                              section->settings[i], error));
    }
    return fb_experiment_check(plan->study, &source->experiment, error);
}

static fb_status add_dataset(fb_plan *plan, const char *name, const char *origin, fb_error *error)
{
    const fb_sections *datasets = &plan->config->datasets;
    const fb_section *section = fb_sections_find(datasets, name);
    if (!section) {
        fb_speller speller = {.typed = name};
        for (size_t i = 0; i < datasets->count; i++)
            fb_speller_offer(&speller, datasets->items[i].name);
        return FB_FAIL(error, FB_INVALID, "%s: there is no [dataset.%s]; did you mean '%s'?",
                       origin, name, speller.nearest);
    }
    for (size_t i = 0; i < plan->input_count; i++) {
        if (plan->inputs[i].name == section->name)
            return FB_FAIL(error, FB_INVALID, "%s: '%s' is listed twice", origin, name);
    }
    fb_planned_input *input = &plan->inputs[plan->input_count++];
    input->name = section->name;
    input->variants = fb_arena_alloc(&plan->arena, FB_LIST_LIMIT, sizeof *input->variants);
    if (!input->variants)
        return FB_OUT_OF_MEMORY(error);
    FB_TRY(make_source(plan, section, &input->source, error));
    FB_TRY(plan->study->points(&input->source, &input->points, error));
    fb_schedule schedule;
    FB_TRY(fb_schedule_read(&input->source.experiment, &schedule, error));
    input->rounds = schedule.rounds * fb_max_size(input->points.folds, 1);
    input->timing = schedule.timing;
    FB_TRY(take_names(plan, fb_section_find(&input->source.experiment, "methods"), pick_method,
                      error));
    FB_TRY(fb_plan_apply_default(plan, input, error));
    for (size_t i = 0; i < input->variant_count; i++)
        input->source.metrics |= 1U << plan->variants.items[input->variants[i]].values.metric;
    return FB_OK;
}

static fb_status add_datasets(fb_plan *plan, fb_error *error)
{
    const fb_config *config = plan->config;
    if (config->datasets.count == 0)
        return FB_FAIL(error, FB_INVALID,
                       "%s has no data; add a section [dataset.NAME] with a line `path = FILE`",
                       config->path);
    plan->inputs = fb_arena_zero(&plan->arena, config->datasets.count, sizeof *plan->inputs);
    if (!plan->inputs)
        return FB_OUT_OF_MEMORY(error);
    const fb_setting *chosen = fb_section_find(&config->experiment, "datasets");
    if (chosen)
        return take_names(plan, chosen, add_dataset, error);
    for (size_t i = 0; i < config->datasets.count; i++)
        FB_TRY(add_dataset(plan, config->datasets.items[i].name, config->path, error));
    return FB_OK;
}

fb_status fb_plan_locate(const fb_plan *plan, size_t input, fb_error *error)
{
    return plan->study->locate ? plan->study->locate(&plan->inputs[input].source, error) : FB_OK;
}

static fb_status fill(fb_plan *plan, fb_error *error)
{
    FB_TRY(choose_study(plan, error));
    FB_TRY(add_methods(plan, error));
    FB_TRY(add_datasets(plan, error));
    return fb_plan_list_cells(plan, error);
}

fb_status fb_plan_make(fb_plan *plan, const fb_config *config, fb_shard shard, fb_error *error)
{
    *plan = (fb_plan){.config = config, .shard = shard};
    const fb_status status = fill(plan, error);
    if (status != FB_OK)
        fb_plan_free(plan);
    return status;
}

void fb_plan_free(fb_plan *plan)
{
    for (size_t i = 0; i < plan->input_count; i++) {
        free(plan->inputs[i].source.experiment.settings);
        free(plan->inputs[i].source.section.settings);
        free(plan->inputs[i].points.items);
    }
    free(plan->variants.items);
    free(plan->cells);
    fb_arena_free(&plan->arena);
    *plan = (fb_plan){0};
}
