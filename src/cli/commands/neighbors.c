/* forestbench neighbors: the k nearest rows of each query, or the kNN graph. */
#include "api/search.h"
#include "cli/common/data_source.h"
#include "cli/common/groups.h"
#include "cli/common/single_run.h"
#include "core/clock.h"
#include "core/memory.h"
#include "data/encoding.h"
#include "data/formats/binary/mapped.h"
#include "data/write/write.h"
#include "learners/neighbors/recall.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    fb_neighbor *found;
    size_t queries, k;
} neighbor_lists;

/* A graph has millions of numbers, and printf would take longer than the search. */
static void print_row_number(uint32_t row, char after)
{
    char digits[16], *start = digits + sizeof digits;
    *--start = after;
    do {
        *--start = (char)('0' + row % 10);
        row /= 10;
    } while (row > 0);
    fwrite_unlocked(start, 1, (size_t)(digits + sizeof digits - start), stdout);
}

static void print_ids(neighbor_lists lists)
{
    for (size_t q = 0; q < lists.queries; q++) {
        for (size_t i = 0; i < lists.k; i++)
            print_row_number(lists.found[q * lists.k + i].row, i + 1 < lists.k ? ',' : '\n');
    }
}

static fb_status write_ids(neighbor_lists lists, const char *path, fb_error *error)
{
    int32_t *ids = fb_alloc(lists.queries * lists.k, sizeof *ids);
    if (!ids)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < lists.queries * lists.k; i++)
        ids[i] = (int32_t)lists.found[i].row;
    const fb_status status = fb_write_int32(ids, lists.queries, lists.k, path, NULL, error);
    free(ids);
    return status;
}

static fb_status write_distances(neighbor_lists lists, const char *path, fb_error *error)
{
    float *distances = fb_alloc(lists.queries * lists.k, sizeof *distances);
    if (!distances)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i < lists.queries * lists.k; i++)
        distances[i] = lists.found[i].distance;
    const fb_status status = fb_write_float32(distances, lists.queries, lists.k, path, NULL, error);
    free(distances);
    return status;
}

static fb_status write_lists(const fb_call *call, neighbor_lists lists, fb_error *error)
{
    const char *ids = fb_call_value(call, "ids"), *distances = fb_call_value(call, "distances");
    if (distances)
        FB_TRY(write_distances(lists, distances, error));
    if (ids)
        return write_ids(lists, ids, error);
    print_ids(lists);
    return FB_OK;
}

static fb_status check_output(const fb_call *call, const char *option, const char *vecs_format,
                              fb_error *error)
{
    const char *path = fb_call_value(call, option);
    if (!path)
        return FB_OK;
    const char *format = fb_format_of_path(path);
    const char *const formats[] = {vecs_format, "npy", "csv", "tsv"};
    for (size_t i = 0; format && i < FB_COUNT(formats); i++) {
        if (strcmp(format, formats[i]) == 0)
            return fb_call_check_output(call, path, error);
    }
    return FB_FAIL(error, FB_INVALID, "--%s %s: the name must end in .%s, .npy, .csv or .tsv",
                   option, path, vecs_format);
}

static fb_status check_outputs(const fb_call *call, fb_error *error)
{
    const char *ids = fb_call_value(call, "ids"), *distances = fb_call_value(call, "distances");
    if (ids && distances && strcmp(ids, distances) == 0)
        return FB_FAIL(error, FB_INVALID, "--ids and --distances name the same file");
    FB_TRY(check_output(call, "ids", "ivecs", error));
    return check_output(call, "distances", "fvecs", error);
}

typedef struct {
    fb_mapped mapped;
    fb_dataset loaded, queries;
    const fb_dataset *base; /* the mapped rows or the loaded ones */
} inputs;

/* A base that is to be sharded stays in its file if it can, so that it need not fit in memory. */
static fb_status read_base(const fb_call *call, fb_params *params, inputs *rows, fb_error *error)
{
    fb_data_options options;
    FB_TRY(fb_call_source(call, call->operands[0], &options, error));
    options.labels_optional = true;
    if (params->shard && fb_data_map(&options, &rows->mapped)) {
        rows->base = &rows->mapped.dataset;
        return FB_OK;
    }
    return fb_call_read_rows(call, params, &rows->loaded, error);
}

static fb_status read_queries(const fb_call *call, inputs *rows, fb_error *error)
{
    fb_data_options options;
    FB_TRY(fb_call_source(call, call->operands[1], &options, error));
    options.labels_optional = true;
    *options.labels = '\0'; /* that file labels the base */
    FB_TRY(fb_data_load_queries(&options, rows->base->encoding, &rows->queries, error));
    fb_cli_warn_of_data(call->operands[1], &rows->queries);
    fb_cli_note_dropped_rows(&options, &rows->queries);
    return FB_OK;
}

static void note_recall(const fb_recall_estimate *estimate, double wanted, double seconds)
{
    const double fair = 0.9;
    fb_cli_note("estimated recall: %.3f (%zu lists were compared with exact search)",
                estimate->recall, estimate->lists);
    const bool poor = estimate->recall < fair && wanted == 0;
    if (poor)
        fb_cli_note("warning: the recall is under %g, so many true neighbours are missing; "
                    "`--recall 0.95` adds trees and exploring until it is higher",
                    fair);
    if ((poor || wanted > 0) && fb_recall_favours_exact(estimate, seconds, poor ? fair : 0))
        fb_cli_note(
            "`--method %s` is exact, and on these rows it should be about as quick, or quicker",
            estimate->exact_method);
}

/* The lists are already written, so a failure here is only noted. */
static void judge(const fb_call *call, const fb_method *method, const fb_params *params,
                  fb_matrix base, const fb_matrix *queries, const fb_neighbor *found,
                  double seconds)
{
    fb_recall_estimate estimate;
    fb_error error;
    fflush(stdout);
    if (fb_recall_judge(method, params, base, queries, found, &estimate, call->context, &error) ==
        FB_OK)
        note_recall(&estimate, params->recall, seconds);
    else
        fb_cli_note("warning: the recall could not be estimated: %s", error.message);
}

static fb_status search(const fb_call *call, const fb_method *method, const fb_params *params,
                        fb_matrix base, const fb_matrix *queries, fb_error *error)
{
    FB_TRY(fb_search_check(base, queries, params->k, error));
    neighbor_lists lists = {.queries = queries ? queries->rows : base.rows, .k = params->k};
    lists.found = fb_alloc(lists.queries, lists.k * sizeof *lists.found);
    if (!lists.found)
        return FB_OUT_OF_MEMORY(error);
    fb_fit_report report;
    const double started = fb_now();
    fb_status status =
        fb_search_once(method, params, base, queries, lists.found, &report, call->context, error);
    const double seconds = fb_now() - started;
    if (status == FB_OK)
        status = write_lists(call, lists, error);
    if (status == FB_OK && method->agreement == FB_APPROXIMATE && lists.queries > 0 &&
        !fb_call_switch(call, "quiet")) {
        if (*report.summary)
            fb_cli_note("%s", report.summary);
        judge(call, method, params, base, queries, lists.found, seconds);
    }
    if (status == FB_OK && *report.warning)
        fb_cli_note("warning: %s", report.warning);
    free(lists.found);
    return status;
}

static fb_status run_neighbors(const fb_call *call, fb_error *error)
{
    const fb_method *method;
    fb_params params = fb_params_default();
    FB_TRY(fb_search_method_find(fb_call_value(call, "method"), &method, error));
    FB_TRY(fb_method_set(method, &params, "k", fb_call_value(call, "k"), error));
    FB_TRY(fb_call_params(call, method, &params, error));
    FB_TRY(check_outputs(call, error));
    if (fb_call_needs_ranks(call, &params))
        return fb_call_on_ranks(call, &params, error);
    FB_TRY(fb_call_start(call, method, error));

    const bool graph = call->operand_count == 1;
    inputs rows = {.base = &rows.loaded};
    fb_status status = read_base(call, &params, &rows, error);
    if (status == FB_OK && !graph)
        status = read_queries(call, &rows, error);
    const fb_matrix queries = fb_dataset_matrix(&rows.queries);
    if (status == FB_OK)
        status = search(call, method, &params, fb_dataset_matrix(rows.base),
                        graph ? NULL : &queries, error);
    fb_data_unmap(&rows.mapped);
    fb_dataset_free(&rows.loaded);
    fb_dataset_free(&rows.queries);
    return status;
}

static const fb_option options[] = {
    {"k", "neighbours per query", FB_INTEGER(1, INT32_MAX), .value = "K",
     .flags = FB_OPTION_REQUIRED},
    {"method", "a kNN or RSFK method that `forestbench info` lists, such as knn-fast",
     FB_TEXT("METHOD"), .choice = fb_method_name, .flags = FB_OPTION_REQUIRED},
    {"ids", "write the row numbers to a .ivecs, .npy, .csv or .tsv file, and print nothing",
     FB_PATH("FILE")},
    {"distances",
     "write the distances (Euclidean ones squared) to a .fvecs, .npy, .csv or .tsv file",
     FB_PATH("FILE")},
    FB_QUIET_OPTION("print nothing but results, warnings and errors"),
    {0},
};

const fb_command fb_command_neighbors = {
    .name = "neighbors",
    .operands = "BASE [QUERIES]",
    .least_operands = 1,
    .most_operands = 2,
    .summary = "find the nearest rows of each query, or the kNN graph",
    .description =
        "Prints one line per query: the zero-based numbers of its K nearest rows in "
        "BASE, comma-separated, nearest first. Equal distances are ordered by row.\n"
        "With no QUERIES it prints the kNN graph of BASE, in which a row is not its own "
        "neighbour. Labels take no part in the distance.\n"
        "The RSFK methods are approximate. They print an estimate of their recall, the share of "
        "the true neighbours that they found, on standard error; --recall sets the share to reach.",
    .examples =
        "forestbench neighbors base.fvecs queries.fvecs -k 10 --method knn-fast\n"
        "forestbench neighbors base.npy -k 32 --method rsfk-cuda --recall 0.95 --ids graph.npy",
    .options = options,
    .groups = {&fb_method_options, &fb_read_options, &fb_scale_options},
    .run = run_neighbors,
};
