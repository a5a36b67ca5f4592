#include "harness/resume.h"

#include "data/dictionary.h"
#include "harness/manifest.h"
#include "harness/rows.h"

static bool is_row_of(const fb_table *runs, size_t row, const char *label,
                      const fb_variant *variant)
{
    return strcmp(fb_table_text(runs, row, "method"), label) == 0 &&
           strcmp(fb_table_text(runs, row, "params"), variant->params) == 0 &&
           strcmp(fb_table_text(runs, row, "algorithm"), variant->algorithm) == 0;
}

/* A sweep may grow or shrink. But when a label loses one variant and gains another, it has changed
 * its meaning. */
static fb_status check_parameters(const fb_store *old, const fb_plan *plan, fb_error *error)
{
    const fb_table *runs = &old->runs;
    bool present[FB_LIST_LIMIT] = {0};
    size_t dropped[FB_LIST_LIMIT]; /* per variant, a row of its label that the plan lacks */
    for (size_t i = 0; i < plan->variants.count; i++)
        dropped[i] = FB_NOT_RUN;
    for (size_t row = 0; row < runs->rows; row++) {
        bool planned = false;
        for (size_t i = 0; i < plan->variants.count; i++) {
            if (is_row_of(runs, row, plan->labels[i], &plan->variants.items[i]))
                planned = present[i] = true;
        }
        for (size_t i = 0; !planned && i < plan->variants.count; i++) {
            if (strcmp(fb_table_text(runs, row, "method"), plan->labels[i]) == 0 &&
                fb_row_is_measured(runs, row))
                dropped[i] = row;
        }
    }
    for (size_t i = 0; i < plan->variants.count; i++) {
        const fb_variant *variant = &plan->variants.items[i];
        if (dropped[i] == FB_NOT_RUN)
            continue;
        const char *algorithm = fb_table_text(runs, dropped[i], "algorithm");
        if (!present[i] || strcmp(algorithm, variant->algorithm) != 0)
            return FB_FAIL(error, FB_INVALID,
                           "%s holds results of other parameters ('%s' is %s [%s] there, and "
                           "%s [%s] here; a list of values or a new label would keep both)",
                           old->folder, plan->labels[i], algorithm,
                           fb_table_text(runs, dropped[i], "params"), variant->algorithm,
                           variant->params);
    }
    return FB_OK;
}

fb_status fb_resume_check(const fb_store *old, const fb_plan *plan, const fb_table *manifest,
                          fb_error *error)
{
    FB_TRY(fb_manifest_admits(old, manifest, error));
    return check_parameters(old, plan, error);
}

static bool is_finished(const fb_table *runs, size_t row, double timeout)
{
    if (fb_row_verdict(runs, row) != FB_CELL_TIMEOUT)
        return fb_row_is_measured(runs, row);
    /* The margin covers the rounding of the limit in the file. */
    return timeout > 0 && timeout <= fb_table_number(runs, row, "timeout_s") * (1 + 1e-12);
}

/* `ids` numbers the plan's cells. */
static fb_status keep_rows(const fb_table *old, const fb_plan *plan, const fb_dictionary *ids,
                           fb_table *runs, size_t *rows, fb_error *error)
{
    for (size_t row = 0; row < old->rows; row++) {
        const char *id = fb_table_text(old, row, "cell_id");
        const int32_t cell = fb_dictionary_find(ids, id, strlen(id));
        if (cell >= 0) {
            const double timeout = plan->inputs[plan->cells[cell].input].timing.timeout;
            if (rows[cell] != FB_NOT_RUN || !is_finished(old, row, timeout))
                continue;
            rows[cell] = runs->rows;
        }
        FB_TRY(fb_table_copy_row(runs, old, row, error));
    }
    return FB_OK;
}

fb_status fb_resume_rows(const fb_table *old, const fb_plan *plan, fb_table *runs, size_t *rows,
                         fb_error *error)
{
    fb_dictionary ids = {0};
    fb_status status = fb_runs_init(runs, plan->study, error);
    for (size_t i = 0; status == FB_OK && i < plan->cell_count; i++) {
        const char *id = plan->cells[i].id;
        const int32_t number = fb_dictionary_add(&ids, id, strlen(id));
        rows[i] = FB_NOT_RUN;
        if (number < 0)
            status = FB_OUT_OF_MEMORY(error);
        else if ((size_t)number != i)
            status = FB_FAIL(error, FB_INVALID,
                             "%s asks for cell %s twice: two values of a list "
                             "round to the same",
                             plan->config->path, id);
    }
    if (status == FB_OK)
        status = keep_rows(old, plan, &ids, runs, rows, error);
    fb_dictionary_free(&ids);
    return status;
}
