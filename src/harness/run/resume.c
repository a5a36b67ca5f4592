#include "harness/run/resume.h"

#include "data/dictionary.h"
#include "harness/run/manifest.h"
#include "harness/run/rows.h"

static const char *const variant_columns[] = {"method", "algorithm", "params"};

static bool has_variant(const fb_table *variants, const fb_table *from, size_t row)
{
    for (size_t i = 0; i < variants->rows; i++) {
        if (fb_rows_match(variants, i, from, row, "method") &&
            fb_rows_match(variants, i, from, row, "algorithm") &&
            fb_rows_match(variants, i, from, row, "params"))
            return true;
    }
    return false;
}

fb_status fb_add_measured_variants(fb_table *variants, const fb_table *runs, fb_error *error)
{
    if (variants->columns == 0)
        FB_TRY(fb_table_init(variants, variant_columns, FB_COUNT(variant_columns), error));
    for (size_t row = 0; row < runs->rows; row++) {
        if (fb_row_is_measured(runs, row) && !has_variant(variants, runs, row))
            FB_TRY(fb_table_copy_row(variants, runs, row, error));
    }
    return FB_OK;
}

static fb_status list_planned(const fb_plan *plan, fb_table *variants, fb_error *error)
{
    FB_TRY(fb_table_init(variants, variant_columns, FB_COUNT(variant_columns), error));
    for (size_t i = 0; i < plan->variants.count; i++) {
        FB_TRY(fb_table_add_row(variants, error));
        fb_table_set(variants, i, "method", plan->labels[i]);
        fb_table_set(variants, i, "algorithm", plan->variants.items[i].algorithm);
        fb_table_set(variants, i, "params", plan->variants.items[i].params);
    }
    return FB_OK;
}

/* A sweep may grow or shrink. But when a label loses one variant and gains another, it has changed
 * its meaning. */
static fb_status compare_variants(const char *folder, const fb_table *before, const fb_table *now,
                                  fb_error *error)
{
    for (size_t lost = 0; lost < before->rows; lost++) {
        if (has_variant(now, before, lost))
            continue;
        for (size_t gained = 0; gained < now->rows; gained++) {
            if (!fb_rows_match(before, lost, now, gained, "method") ||
                has_variant(before, now, gained))
                continue;
            return FB_FAIL(
                error, FB_INVALID,
                "%s holds results of other parameters ('%s' is %s [%s] there, and "
                "%s [%s] here; a list of values or a new label would keep both)",
                folder, fb_table_text(now, gained, "method"),
                fb_table_text(before, lost, "algorithm"), fb_table_text(before, lost, "params"),
                fb_table_text(now, gained, "algorithm"), fb_table_text(now, gained, "params"));
        }
    }
    return FB_OK;
}

fb_status fb_resume_check_variants(const fb_store *old, const fb_table *manifest,
                                   const fb_table *variants, fb_error *error)
{
    FB_TRY(fb_manifest_admits(old, manifest, error));
    fb_table before = {0};
    fb_status status = fb_add_measured_variants(&before, &old->runs, error);
    if (status == FB_OK)
        status = compare_variants(old->folder, &before, variants, error);
    fb_table_free(&before);
    return status;
}

fb_status fb_resume_check(const fb_store *old, const fb_plan *plan, const fb_table *manifest,
                          fb_error *error)
{
    fb_table variants;
    fb_status status = list_planned(plan, &variants, error);
    if (status == FB_OK)
        status = fb_resume_check_variants(old, manifest, &variants, error);
    fb_table_free(&variants);
    return status;
}

static bool is_finished(const fb_table *runs, size_t row, double timeout)
{
    if (fb_row_status(runs, row) != FB_CELL_TIMEOUT)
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

fb_status fb_resume_details(const fb_journal *journal, const fb_plan *plan, fb_error *error)
{
    const fb_table *runs = &journal->store.runs;
    fb_detail_source own = {.folder = journal->store.folder};
    bool confusion = false;
    for (size_t i = 0; i < plan->input_count; i++)
        confusion |= plan->inputs[i].points.details >> FB_DETAIL_CONFUSION & 1;
    fb_status status = FB_OK;
    for (size_t row = 0; status == FB_OK && row < runs->rows; row++) {
        const char *id = fb_table_text(runs, row, "cell_id");
        if (fb_row_has_result(runs, row) && fb_dictionary_add(&own.cells, id, strlen(id)) < 0)
            status = FB_OUT_OF_MEMORY(error);
    }
    if (status == FB_OK)
        status = fb_details_gather(journal, &own, 1, confusion, error);
    fb_dictionary_free(&own.cells);
    return status;
}
