/* forestbench rank: its options, its data files, and ordering with saved weights. */
#include "cli/commands/rank.h"

#include "cli/common/data_source.h"
#include "cli/common/groups.h"
#include "cli/common/single_run.h"
#include "core/parse/number.h"
#include "harness/store/table.h"
#include "studies/rank/keys.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

fb_status fb_rank_file_read(const fb_call *call, const char *source, const fb_rank_weights *like,
                            bool labelled, fb_rank_file *file, fb_error *error)
{
    fb_data_options options;
    FB_TRY(fb_call_source(call, source, &options, error));
    if (like) {
        options.features = like->factors;
        if (options.index_base == FB_BASE_AUTO)
            options.index_base = like->from_zero ? FB_BASE_ZERO : FB_BASE_ONE;
    }
    FB_TRY(fb_data_load(&options, &file->rows, error));
    fb_cli_note_dropped_rows(&options, &file->rows);
    fb_status status = fb_queries_group(&file->rows, labelled, &file->queries, error);
    if (status == FB_OK && like && like->factors != file->queries.factors)
        status = FB_FAIL(error, FB_INVALID, "it has %zu factors, but the weights have %zu",
                         file->queries.factors, like->factors);
    if (status != FB_OK)
        fb_error_prefix(error, "%s", source);
    return status;
}

void fb_rank_file_free(fb_rank_file *file)
{
    fb_dataset_free(&file->rows);
    fb_queries_free(&file->queries);
}

typedef struct {
    fb_rank_weights weights;
    fb_rank_file file;
    fb_ranked *order;
    fb_text name;
} ordering;

static void print_query(ordering *work, size_t query)
{
    const fb_queries *queries = &work->file.queries;
    const fb_dataset *rows = &work->file.rows;
    const size_t first = queries->starts[query];
    fb_text_clear(&work->name);
    fb_csv_field(&work->name, rows->query_names.words[rows->queries[queries->rows[first]]]);
    fb_queries_order(queries, query, work->weights.weights, false, work->order);
    for (size_t place = 0; place < queries->starts[query + 1] - first; place++) {
        char score[FB_FLOAT_TEXT_SIZE];
        const int length = (int)fb_format_float(work->order[place].score, score);
        printf("%s,%zu,%u,%.*s\n", fb_text_string(&work->name), place + 1,
               queries->rows[work->order[place].document], length, score);
    }
}

static fb_status print_order(ordering *work, fb_error *error)
{
    const fb_queries *queries = &work->file.queries;
    if (!(work->order = fb_alloc(fb_queries_longest(queries), sizeof *work->order)))
        return FB_OUT_OF_MEMORY(error);
    puts("qid,position,row,score");
    for (size_t query = 0; query < queries->count; query++)
        print_query(work, query);
    return work->name.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

static fb_status print_quality(const ordering *work, size_t cutoff, fb_error *error)
{
    fb_rank_quality quality;
    FB_TRY(fb_queries_judge(&work->file.queries, work->weights.weights, cutoff, &quality, error));
    printf("queries: %zu\npositions: %.6f\n", work->file.queries.count, quality.positions);
    if (!isnan(quality.ndcg))
        printf("ndcg@%zu: %.6f\n", cutoff, quality.ndcg);
    return FB_OK;
}

static const fb_option_group learning_options = {"Learning", fb_rank_keys,
                                                 FB_RANK_KEYS_OF_LEARNING};
static const fb_option_group method_options = {"Method parameters", fb_param_table,
                                               FB_PARAMS_THREADS | FB_PARAMS_KERNEL};

/* Of the options for learning, only the cutoff applies. */
static fb_status refuse_learning(const fb_call *call, fb_error *error)
{
    for (const fb_given *given = call->given; given < call->given + call->given_count; given++) {
        const char *name = given->option->name;
        if ((given->group == &learning_options && strcmp(name, "cutoff") != 0) ||
            strcmp(name, "scale") == 0 || strcmp(name, "validation") == 0)
            return FB_FAIL(error, FB_INVALID, "%s is for learning, and does not go with --weights",
                           given->flag);
    }
    return FB_OK;
}

static fb_status order(const fb_call *call, ordering *work, fb_error *error)
{
    const bool judges = fb_call_switch(call, "score");
    FB_TRY(refuse_learning(call, error));
    FB_TRY(fb_rank_weights_load(fb_call_value(call, "weights"), &work->weights, error));
    FB_TRY(fb_rank_file_read(call, call->operands[0], &work->weights, judges, &work->file, error));
    float largest = 0;
    for (size_t f = 0; f < work->weights.factors; f++)
        largest = fmaxf(largest, fabsf(work->weights.weights[f]));
    FB_TRY(fb_queries_check_range(&work->file.queries, largest, error));
    return judges ? print_quality(work, fb_call_integer(call, "cutoff"), error)
                  : print_order(work, error);
}

static fb_status run_rank(const fb_call *call, fb_error *error)
{
    const bool learns = fb_call_value(call, "output") != NULL;
    if (learns == (fb_call_value(call, "weights") != NULL) ||
        (learns && fb_call_switch(call, "score")))
        return FB_FAIL(error, FB_INVALID,
                       "give either -o FILE, to learn weights, or --weights FILE, to order or "
                       "--score documents");
    if (learns)
        return fb_rank_command_learn(call, error);
    ordering work = {0};
    const fb_status status = order(call, &work, error);
    free(work.weights.weights);
    fb_rank_file_free(&work.file);
    free(work.order);
    fb_text_free(&work.name);
    return status;
}

static const char *method_name(size_t index)
{
    return fb_rank_methods(index) ? fb_rank_methods(index)->name : NULL;
}

static const fb_option options[] = {
    {"output", "learn weights, and write them here", FB_PATH("FILE"), .letter = 'o'},
    {"weights", "order the documents with these weights", FB_PATH("FILE"), .letter = 'w'},
    {"score", "with --weights: print the quality of the order, in place of it", FB_SWITCH},
    {"method", "one of the ranking study's, which `forestbench info` lists", FB_TEXT("METHOD"),
     .choice = method_name, .preset = "rank-fast"},
    {"seed", "every method gives the same weights for a seed", FB_INTEGER(0, UINT64_MAX),
     .preset = "1"},
    {"validation", "keep the generation that does best on these queries", FB_PATH("DATA")},
    {"scale", "learn on scaled factors; the weights suit the unscaled", FB_TEXT("zscore|minmax")},
    FB_QUIET_OPTION("print nothing but results and errors"),
    {0},
};

const fb_command fb_command_rank = {
    .name = "rank",
    .operands = "DATA",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "learn the weights of ranking factors, or order documents with them",
    .description =
        "DATA is a LETOR or SVMrank file, with lines of 'label qid:N index:value ...'. With -o, a "
        "genetic algorithm learns a weight for each factor. With --weights, it prints "
        "qid,position,row,score for each document, best first; rows count from 0.",
    .examples = "forestbench rank train.txt --validation vali.txt -o weights.ini\n"
                "forestbench rank test.txt --weights weights.ini",
    .options = options,
    .groups = {&learning_options, &method_options, &fb_read_options},
    .run = run_rank,
};
