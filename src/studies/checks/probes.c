#include "studies/checks/probes.h"

#include "core/memory.h"
#include "core/threads.h"
#include "studies/digest.h"

#include <stdio.h>
#include <stdlib.h>

/* Each sum is a chain of dependent additions, so several rows go through the loop together. */
enum { BLOCK = 4, SAMPLE_OPERATIONS = 1 << 19, VALUES_A_PIECE = 1 << 17 };

static void probe_block(fb_matrix rows, size_t first, const fb_probe_distances *columns,
                        fb_probe_distances *distances)
{
    const float *block[BLOCK];
    fb_probe_distances sums[BLOCK] = {0};
    for (size_t i = 0; i < BLOCK; i++)
        block[i] = fb_row(rows, fb_min_size(first + i, rows.rows - 1));
    for (size_t f = 0; f < rows.features; f++) {
        for (size_t i = 0; i < BLOCK; i++) {
            const fb_probe_distances difference = columns[f] - block[i][f];
            sums[i] += difference * difference;
        }
    }
    memcpy(distances + first, sums, sizeof sums);
}

typedef struct {
    fb_metric_id metric;
    fb_matrix rows;
    const fb_query *probes;
    const fb_probe_distances *columns;
    fb_probe_distances *distances;
} probing;

static void probe_blocks(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const probing *work = state;
    for (; work->metric == FB_METRIC_euclidean && first < end; first += BLOCK)
        probe_block(work->rows, first, work->columns, work->distances);
    for (; first < end; first++) {
        for (size_t p = 0; p < FB_PROBES; p++)
            work->distances[first][p] =
                fb_query_distance(work->metric, work->rows, work->probes[p], first);
    }
}

fb_probe_distances *fb_probe(fb_metric_id metric, fb_matrix rows, const fb_query probes[FB_PROBES],
                             fb_threads threads)
{
    fb_probe_distances *columns = fb_alloc(rows.features, sizeof *columns);
    fb_probe_distances *distances = columns ? fb_alloc(rows.rows + BLOCK, sizeof *distances) : NULL;
    if (distances) {
        for (size_t f = 0; f < rows.features; f++)
            columns[f] = (fb_probe_distances){probes[0].values[f], probes[1].values[f],
                                              probes[2].values[f], probes[3].values[f]};
        fb_parallel_for(threads, rows.rows,
                        BLOCK * (1 + VALUES_A_PIECE / BLOCK / (rows.features + 1)), probe_blocks,
                        &(probing){metric, rows, probes, columns, distances});
    }
    free(columns);
    return distances;
}

fb_statement_name fb_name_statement(const char *name, fb_metric_id metric)
{
    fb_statement_name whole;
    const bool usual = metric == FB_METRIC_euclidean;
    snprintf(whole.text, sizeof whole.text, "%s%s%s", name, usual ? "" : "/",
             usual ? "" : fb_metrics[metric].name);
    return whole;
}

fb_statement_name fb_name_learner_statement(const char *name, const fb_trained *trained)
{
    fb_statement_name whole = fb_name_statement(name, trained->params.metric);
    fb_text settings = {0};
    for (const fb_option *param = fb_param_table; param->name; param++) {
        if (!fb_param_is_named(param, FB_PARAMS_FAMILY, &trained->params))
            continue;
        fb_text_printf(&settings, " %s=", param->name);
        fb_option_format(param, &trained->params, &settings);
    }
    if (settings.length > 0) {
        char hex[FB_DIGEST_SIZE];
        fb_digest digest = fb_digest_begin();
        fb_digest_add_text(&digest, settings.data);
        fb_digest_end(&digest, hex);
        const size_t length = strlen(whole.text);
        snprintf(whole.text + length, sizeof whole.text - length, "/%s-%.12s",
                 trained->learner->name, hex);
    }
    fb_text_free(&settings);
    return whole;
}

size_t fb_sample_step(size_t count, size_t cost)
{
    const size_t affordable = fb_max_size(SAMPLE_OPERATIONS / fb_max_size(cost, 1), 16);
    return fb_max_size(fb_divide_up(count, affordable), 1);
}
