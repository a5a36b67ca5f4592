#include "studies/rank/inputs.h"

#include "data/encoding.h"
#include "data/sources/load.h"
#include "studies/rank/keys.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { PATH, GENERATE, DOCUMENTS };

static const fb_option keys[] = {
    [PATH] = {"path", "a file, or the parts of a cross-validation", FB_PATH("FILE"),
              .flags = FB_OPTION_LIST},
    [GENERATE] = {"generate", "planted, in place of files", FB_TEXT("KIND")},
    [DOCUMENTS] = {"documents", "in each generated query", FB_INTEGER(2, FB_HIGHEST_GRADE),
                   .preset = "10"},
    {0},
};

enum { FOLDS_OF_ONE_FILE = 5, MOST_PARTS = 20, HELD_OUT_QUERIES = 1000 };

enum { HEADER, STARTS, VALUES, LABELS, ROWS };

typedef struct {
    fb_rank_settings settings;
    uint64_t documents; /* of each generated query */
    uint64_t factors, folds;
    uint64_t ends[MOST_PARTS + 1]; /* part i has the queries from ends[i] up to ends[i + 1] */
} header;

/* Starts as zeros. */
typedef struct {
    header head;
    fb_list paths;
    fb_dataset file;
    fb_queries part, all;
} loading;

static fb_status read_keys(const fb_source *source, loading *work, fb_error *error)
{
    const fb_section *section = &source->section;
    double documents;
    FB_TRY(fb_section_check_keys(section, keys, source->shared_keys, error));
    FB_TRY(fb_key_number(&keys[DOCUMENTS], section, &documents, error));
    FB_TRY(fb_rank_settings_read(&source->experiment, &work->head.settings, error));
    if (fb_list_parse(&work->paths, fb_key_text(&keys[PATH], section), error) != FB_OK)
        return fb_setting_refuse(fb_section_find(section, keys[PATH].name), error);
    const size_t files = work->paths.count;
    const char *generate = fb_key_text(&keys[GENERATE], section);
    if (files ? *generate != '\0' : strcasecmp(generate, "planted") != 0)
        return FB_FAIL(error, FB_INVALID,
                       "%s: give either `path = FILE, ...` or `generate = planted`",
                       section->origin);
    if (files == 2 || files > MOST_PARTS)
        return FB_FAIL(error, FB_INVALID,
                       "%s: a fold trains, validates and tests on different parts, so name 3 to %d "
                       "files, or one to cut into %d",
                       section->origin, MOST_PARTS, FOLDS_OF_ONE_FILE);
    work->head.documents = files ? 0 : (uint64_t)documents;
    work->head.folds = files == 1 ? FOLDS_OF_ONE_FILE : files;
    return FB_OK;
}

static fb_status find_file(const fb_source *source, const char *name, fb_data_options *options,
                           fb_error *error)
{
    *options = fb_data_options_default();
    if (fb_data_set(options, "path", name, error) != FB_OK ||
        fb_data_resolve(options, NULL, source->folder, error) != FB_OK)
        return fb_setting_refuse(fb_section_find(&source->section, keys[PATH].name), error);
    return FB_OK;
}

/* The first file says whether indices count from 0. */
static fb_status add_file(fb_data_options *options, size_t number, loading *work, fb_error *error)
{
    if (work->file.encoding)
        options->index_base = work->file.encoding->index_base;
    fb_dataset_free(&work->file);
    fb_queries_free(&work->part);
    FB_TRY(fb_data_load(options, &work->file, error));
    if (fb_queries_group(&work->file, true, &work->part, error) != FB_OK ||
        fb_rank_check_queries(&work->part, &work->head.settings, error) != FB_OK) {
        fb_error_prefix(error, "%s", options->path);
        return error->status;
    }
    FB_TRY(fb_queries_append(&work->all, &work->part, 0, work->part.count, error));
    work->head.ends[number + 1] = work->all.count;
    return FB_OK;
}

static fb_status add_to_shared_input(loading *work, fb_shared_input *shared, fb_error *error)
{
    header *head = &work->head;
    const fb_queries *all = &work->all;
    if (all->count < head->folds)
        return FB_FAIL(error, FB_INVALID, "%s has %zu queries, too few for %d folds",
                       work->paths.items[0], all->count, FOLDS_OF_ONE_FILE);
    for (size_t i = 1; work->paths.count == 1 && i <= head->folds; i++)
        head->ends[i] = all->count * i / head->folds;
    head->factors = all->factors;
    FB_TRY(fb_shared_input_add(shared, head, sizeof *head, error));
    if (head->folds == 0)
        return FB_OK;
    const size_t documents = fb_queries_documents(all);
    fb_shared_input_note(shared, "queries", "%zu", all->count);
    fb_shared_input_note(shared, "rows", "%zu", documents);
    fb_shared_input_note(shared, "features", "%zu", all->factors);
    fb_shared_input_note(
        shared, "caveat",
        "Each round is a fold. NDCG@%zu has the gain 2^label - 1, and counts a query "
        "with no relevant document as 0.",
        head->settings.cutoff);
    FB_TRY(fb_shared_input_add(shared, all->starts, (all->count + 1) * sizeof(uint32_t), error));
    FB_TRY(
        fb_shared_input_add(shared, all->values, documents * all->factors * sizeof(float), error));
    FB_TRY(fb_shared_input_add(shared, all->labels, documents * sizeof(float), error));
    return fb_shared_input_attach(shared, all->rows, documents * sizeof(uint32_t), error);
}

/* Goes as far as `finds` and `shared` ask. */
static fb_status take_in(const fb_source *source, bool finds, fb_shared_input *shared,
                         size_t *folds, fb_error *error)
{
    loading work;
    memset(&work, 0, sizeof work);
    fb_status status = read_keys(source, &work, error);
    for (size_t i = 0; finds && status == FB_OK && i < work.paths.count; i++) {
        fb_data_options options;
        status = find_file(source, work.paths.items[i], &options, error);
        if (status == FB_OK && shared)
            status = add_file(&options, i, &work, error);
    }
    if (status == FB_OK && shared)
        status = add_to_shared_input(&work, shared, error);
    *folds = work.head.folds;
    fb_arena_free(&work.paths.arena);
    fb_dataset_free(&work.file);
    fb_queries_free(&work.part);
    fb_queries_free(&work.all);
    return status;
}

fb_status fb_rank_inputs_check(const fb_source *source, size_t *folds, fb_error *error)
{
    return take_in(source, false, NULL, folds, error);
}

fb_status fb_rank_inputs_locate(const fb_source *source, fb_error *error)
{
    return take_in(source, true, NULL, &(size_t){0}, error);
}

fb_status fb_rank_inputs_load(const fb_source *source, fb_shared_input *shared, fb_error *error)
{
    return take_in(source, true, shared, &(size_t){0}, error);
}

/* As in LETOR: fold f trains on the parts from f on, and validates and tests on the last two. */
static fb_status take_fold(fb_rank_inputs *inputs, const fb_cell *cell, fb_error *error)
{
    const header *head = cell->parts[HEADER].bytes;
    const fb_queries all = {head->ends[head->folds],
                            head->factors,
                            (uint32_t *)cell->parts[STARTS].bytes,
                            (float *)cell->parts[VALUES].bytes,
                            (float *)cell->parts[LABELS].bytes,
                            (uint32_t *)cell->parts[ROWS].bytes};
    fb_queries *const uses[] = {&inputs->test, &inputs->validation, &inputs->train};
    for (size_t i = 0; i < head->folds; i++) {
        const size_t part = (cell->round - 1 + i) % head->folds;
        FB_TRY(fb_queries_append(uses[fb_min_size(head->folds - 1 - i, 2)], &all, head->ends[part],
                                 head->ends[part + 1], error));
    }
    return FB_OK;
}

/* The planted weights are within the bounds, and new in each round. */
static fb_status plant(fb_rank_inputs *inputs, const fb_cell *cell, size_t queries, size_t factors,
                       fb_error *error)
{
    const header *head = cell->parts[HEADER].bytes;
    float *weights = fb_alloc(factors, sizeof *weights);
    if (!weights)
        return FB_OUT_OF_MEMORY(error);
    /* The algorithm's own streams are those of the rounds, which count from 1. */
    fb_random random = {fb_seed_for(fb_seed_for(cell->seed, 0), cell->round)};
    fb_rank_rules rules = head->settings.rules;
    rules.seed = fb_random_next(&random);
    for (uint32_t f = 0; f < factors; f++)
        weights[f] = fb_rank_new_weight(&rules, 0, 0, f);
    fb_queries *const sets[] = {&inputs->train, &inputs->validation, &inputs->test};
    fb_status status = FB_OK;
    for (size_t i = 0; status == FB_OK && i < FB_COUNT(sets); i++)
        status = fb_queries_plant(sets[i], i == 0 ? queries : HELD_OUT_QUERIES, head->documents,
                                  factors, weights, fb_random_next(&random), error);
    free(weights);
    return status;
}

fb_status fb_rank_inputs_prepare(fb_rank_inputs *inputs, const fb_cell *cell, double queries,
                                 double factors, fb_error *error)
{
    const header *head = cell->parts[HEADER].bytes;
    fb_rank_inputs_free(inputs);
    inputs->settings = head->settings;
    if (head->folds > 0)
        return take_fold(inputs, cell, error);
    return plant(inputs, cell, (size_t)queries, (size_t)factors, error);
}

void fb_rank_inputs_free(fb_rank_inputs *inputs)
{
    fb_queries_free(&inputs->train);
    fb_queries_free(&inputs->validation);
    fb_queries_free(&inputs->test);
}
