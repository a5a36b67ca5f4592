/* forestbench tree: the minimum spanning tree of a data file's rows. */
#include "api/tree.h"
#include "cli/common/groups.h"
#include "cli/common/single_run.h"
#include "core/clock.h"
#include "core/memory.h"
#include "core/parse/number.h"
#include "data/write/write.h"
#include "graph/linkage.h"
#include "report/dendrogram.h"
#include "report/render/picture_file.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

static void print_edges(const fb_edge *edges, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        char distance[FB_FLOAT_TEXT_SIZE];
        fb_format_float(edges[i].distance, distance);
        printf("%" PRIu32 ",%" PRIu32 ",%s\n", edges[i].low, edges[i].high, distance);
    }
    fflush(stdout);
}

static fb_status write_linkage(const fb_metric *metric, const fb_edge *edges, size_t rows,
                               const char *path, fb_error *error)
{
    double *matrix = fb_alloc(rows - 1, FB_LINKAGE_COLUMNS * sizeof *matrix);
    fb_status status =
        matrix ? fb_linkage_matrix(metric, edges, rows, matrix, error) : FB_OUT_OF_MEMORY(error);
    if (status == FB_OK)
        status = fb_write_float64_npy(matrix, rows - 1, FB_LINKAGE_COLUMNS, path, error);
    free(matrix);
    return status;
}

static fb_status find_and_write(const fb_call *call, const fb_method *method,
                                const fb_params *params, fb_matrix rows, fb_edge *edges,
                                fb_error *error)
{
    const double started = fb_now();
    const fb_status status = fb_tree_find(method, params, rows, edges, call->context, error);
    const double seconds = fb_now() - started;
    if (status != FB_OK) {
        fb_error_prefix(error, "%s", call->operands[0]);
        return status;
    }
    const fb_metric *metric = &fb_metrics[params->metric];
    const char *linkage = fb_call_value(call, "linkage");
    if (linkage)
        FB_TRY(write_linkage(metric, edges, rows.rows, linkage, error));
    print_edges(edges, rows.rows - 1);
    const char *figure = fb_call_value(call, "dendrogram");
    if (figure)
        FB_TRY(fb_dendrogram_write(metric, edges, rows.rows, fb_call_integer(call, "leaves"),
                                   figure, error));
    if (!fb_call_switch(call, "quiet"))
        fb_cli_note("%s found the tree in %.3g s (rows: %zu, features: %zu)", method->info.name,
                    seconds, rows.rows, rows.features);
    return FB_OK;
}

static fb_status check_outputs(const fb_call *call, fb_error *error)
{
    const char *linkage = fb_call_value(call, "linkage");
    const char *format = linkage ? fb_format_of_path(linkage) : NULL;
    if (linkage && (!format || strcmp(format, "npy") != 0))
        return FB_FAIL(error, FB_INVALID, "--linkage %s: the name must end in .npy", linkage);
    const char *figure = fb_call_value(call, "dendrogram");
    if (figure && !fb_picture_format(figure))
        return FB_FAIL(error, FB_INVALID,
                       "--dendrogram %s: the name must end in .svg, .png or .pdf", figure);
    if (figure)
        FB_TRY(fb_call_check_output(call, figure, error));
    return linkage ? fb_call_check_output(call, linkage, error) : FB_OK;
}

static fb_status run_tree(const fb_call *call, fb_error *error)
{
    const fb_method *method;
    fb_params params = fb_params_default();
    FB_TRY(fb_method_find(fb_call_value(call, "method"), &method, error));
    FB_TRY(fb_tree_check(method, error));
    FB_TRY(fb_call_params(call, method, &params, error));
    FB_TRY(check_outputs(call, error));
    if (fb_call_needs_ranks(call, &params))
        return fb_call_on_ranks(call, &params, error);
    FB_TRY(fb_call_start(call, method, error));

    fb_dataset dataset = {0};
    fb_status status = fb_call_read_rows(call, &params, &dataset, error);
    fb_edge *edges = fb_alloc(dataset.rows, sizeof *edges);
    if (status == FB_OK)
        status =
            edges ? find_and_write(call, method, &params, fb_dataset_matrix(&dataset), edges, error)
                  : FB_OUT_OF_MEMORY(error);
    free(edges);
    fb_dataset_free(&dataset);
    return status;
}

static const fb_option options[] = {
    {"method", "opf-fast, opf-cuda-fast, or the plain opf-mst", FB_TEXT("METHOD"),
     .choice = fb_method_name, .flags = FB_OPTION_REQUIRED},
    {"linkage", "write SciPy's single-linkage matrix, whose Euclidean distances are not squared",
     FB_PATH("FILE.npy")},
    {"dendrogram", "draw the last merges of single linkage, as .svg, .png or .pdf",
     FB_PATH("FILE")},
    {"leaves", "the most leaves of the dendrogram", FB_INTEGER(2, 500), .preset = "40"},
    FB_QUIET_OPTION("print nothing but results, warnings and errors"),
    {0},
};

const fb_command fb_command_tree = {
    .name = "tree",
    .operands = "DATA",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "print the minimum spanning tree of a data file's rows",
    .description = "Prints one line for each edge of the exact minimum spanning tree: the lower "
                   "row, the higher row and their distance, with commas between. Rows count from "
                   "0, and a Euclidean distance is squared. The edges are in order of distance, "
                   "then of the lower row, then of the higher. Labels in the file are ignored.",
    .examples = "forestbench tree points.csv --method opf-fast > edges.csv\n"
                "forestbench tree points.csv --method opf-fast --linkage linkage.npy\n"
                "forestbench tree points.csv --method opf-fast --dendrogram tree.png",
    .options = options,
    .groups = {&fb_engine_options, &fb_read_options, &fb_scale_options},
    .run = run_tree,
};
