#include "harness/run/merge.h"

#include "data/dictionary.h"
#include "harness/run/agreement.h"
#include "harness/run/manifest.h"
#include "harness/run/resume.h"
#include "harness/run/rows.h"

#include <stdio.h>
#include <stdlib.h>

static bool lists_word(const char *list, const char *word, size_t length)
{
    for (; *list; list += strspn(list, " ")) {
        const size_t item = strcspn(list, " ");
        if (item == length && memcmp(list, word, length) == 0)
            return true;
        list += item;
    }
    return false;
}

/* A merged manifest's `shard` lists all the shards that went into it. */
static void join_shards(fb_table *manifest, const char *more)
{
    for (; *more; more += strspn(more, " ")) {
        const char *known = fb_manifest_get(manifest, "shard");
        const size_t length = strcspn(more, " ");
        if (!lists_word(known, more, length))
            fb_manifest_set(manifest, "shard", "%s%s%.*s", known, *known ? " " : "", (int)length,
                            more);
        more += length;
    }
}

void fb_merge_missing_shards(const fb_journal *journal, fb_text *missing)
{
    const char *known = fb_manifest_get(&journal->store.manifest, "shard");
    const char *slash = strchr(known, '/');
    const size_t count = slash ? fb_min_size(strtoull(slash + 1, NULL, 10), FB_MOST_SHARDS) : 0;
    for (size_t i = 1; i <= count; i++) {
        char shard[48];
        snprintf(shard, sizeof shard, "%zu/%zu", i, count);
        if (!lists_word(known, shard, strlen(shard)))
            fb_text_printf(missing, " %s", shard);
    }
}

/* A wrong result must not be hidden by a good one. */
static int weight(const fb_table *runs, size_t row)
{
    static const int weights[FB_CELL_STATUS_COUNT] = {[FB_CELL_SKIPPED] = 0,
                                                      [FB_CELL_FAILED] = 1,
                                                      [FB_CELL_TIMEOUT] = 2,
                                                      [FB_CELL_OK] = 3,
                                                      [FB_CELL_WRONG] = 4};
    return weights[fb_row_status(runs, row)];
}

static fb_status settle(fb_table *runs, size_t kept, const fb_store *part, size_t row,
                        fb_error *error)
{
    const fb_table *from = &part->runs;
    const char *id = fb_table_text(from, row, "cell_id");
    if (fb_row_is_measured(runs, kept) && fb_row_is_measured(from, row) &&
        !fb_rows_match(runs, kept, from, row, "work_key"))
        return FB_FAIL(error, FB_INVALID, "%s holds other work under the id of cell %s",
                       part->folder, id);
    const bool both_ok =
        fb_row_status(runs, kept) == FB_CELL_OK && fb_row_status(from, row) == FB_CELL_OK;
    if (both_ok && !fb_rows_match(runs, kept, from, row, "digest")) {
        fb_table_set(runs, kept, "status", fb_cell_status_names[FB_CELL_WRONG]);
        fb_table_set(runs, kept, "reason", "two runs of this cell gave different exact results");
    }
    if (weight(from, row) > weight(runs, kept)) {
        for (size_t i = 0; i < runs->columns; i++)
            fb_table_set(runs, kept, runs->names[i], fb_table_text(from, row, runs->names[i]));
    }
    return FB_OK;
}

/* `ids` numbers the rows of `runs`. */
static fb_status add_rows(fb_table *runs, fb_dictionary *ids, const fb_store *part, fb_error *error)
{
    for (size_t row = 0; row < part->runs.rows; row++) {
        const char *id = fb_table_text(&part->runs, row, "cell_id");
        const int32_t number = fb_dictionary_add(ids, id, strlen(id));
        if (number < 0)
            return FB_OUT_OF_MEMORY(error);
        if ((size_t)number == runs->rows)
            FB_TRY(fb_table_copy_row(runs, &part->runs, row, error));
        else
            FB_TRY(settle(runs, (size_t)number, part, row, error));
    }
    return FB_OK;
}

static fb_status join_rows(fb_store *whole, const fb_store *part, fb_error *error)
{
    const fb_table *model = whole->runs.rows > 0 ? &whole->runs : &part->runs;
    fb_table runs;
    FB_TRY(fb_table_init(&runs, model->names, model->columns, error));
    fb_dictionary ids = {0};
    fb_status status = add_rows(&runs, &ids, whole, error);
    if (status == FB_OK)
        status = add_rows(&runs, &ids, part, error);
    fb_dictionary_free(&ids);
    fb_table_free(&whole->runs);
    whole->runs = runs;
    return status;
}

static fb_status join(fb_store *whole, fb_store *part, fb_error *error)
{
    if (fb_resume_check_store(part, whole, error) != FB_OK)
        return FB_FAIL(error, FB_INVALID,
                       "%s. Only parts of one run can be merged; `forestbench compare` sets "
                       "different runs side by side",
                       error->message);
    FB_TRY(join_rows(whole, part, error));
    if (whole->manifest.columns == 0) {
        whole->manifest = part->manifest;
        part->manifest = (fb_table){0};
        return FB_OK;
    }
    fb_manifest_inherit(&whole->manifest, &part->manifest);
    join_shards(&whole->manifest, fb_manifest_get(&part->manifest, "shard"));
    return FB_OK;
}

fb_status fb_merge_folder(fb_journal *journal, const char *folder, fb_error *error)
{
    fb_store part;
    FB_TRY(fb_store_open(&part, folder, error));
    const fb_status status = join(&journal->store, &part, error);
    fb_store_free(&part);
    return status;
}

fb_status fb_merge_finish(fb_journal *journal, fb_error *error)
{
    fb_table *runs = &journal->store.runs;
    bool changed = false;
    for (size_t row = 0; row < runs->rows; row++) {
        if (row == 0 || !fb_rows_match(runs, row, runs, row - 1, "trial_key"))
            FB_TRY(fb_judge_trial(runs, row, &changed, error));
    }
    return fb_journal_save(journal, error);
}
