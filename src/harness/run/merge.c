#include "harness/run/merge.h"

#include "data/dictionary.h"
#include "harness/run/agreement.h"
#include "harness/run/manifest.h"
#include "harness/run/resume.h"
#include "harness/run/rows.h"

#include <limits.h>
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

typedef struct {
    fb_table runs, variants;
    fb_dictionary ids; /* numbers the rows of `runs` */
    size_t *origins;   /* for each of them, the number of its source */
    size_t origin_capacity;
    fb_detail_source *sources; /* the journal's own folder, and then the parts */
    size_t source;             /* the one that is being added */
} merging;

static fb_status settle(merging *work, size_t kept, const fb_store *part, size_t row,
                        fb_error *error)
{
    fb_table *runs = &work->runs;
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
        work->origins[kept] = work->source;
        for (size_t i = 0; i < runs->columns; i++)
            fb_table_set(runs, kept, runs->names[i], fb_table_text(from, row, runs->names[i]));
    }
    return FB_OK;
}

static fb_status add_rows(merging *work, const fb_store *part, fb_error *error)
{
    fb_table *runs = &work->runs;
    if (runs->rows == 0) {
        fb_table_free(runs);
        FB_TRY(fb_table_init(runs, part->runs.names, part->runs.columns, error));
    }
    for (size_t row = 0; row < part->runs.rows; row++) {
        const char *id = fb_table_text(&part->runs, row, "cell_id");
        const int32_t number = fb_dictionary_add(&work->ids, id, strlen(id));
        if (number < 0 || !fb_reserve(&work->origins, &work->origin_capacity, work->ids.count,
                                      sizeof *work->origins))
            return FB_OUT_OF_MEMORY(error);
        if ((size_t)number < runs->rows) {
            FB_TRY(settle(work, (size_t)number, part, row, error));
            continue;
        }
        work->origins[number] = work->source;
        FB_TRY(fb_table_copy_row(runs, &part->runs, row, error));
    }
    return fb_add_measured_variants(&work->variants, &part->runs, error);
}

static fb_status join(merging *work, fb_table *manifest, fb_store *part, fb_error *error)
{
    if (fb_resume_check_variants(part, manifest, &work->variants, error) != FB_OK)
        return FB_FAIL(error, FB_INVALID,
                       "%s. Only parts of one run can be merged; `forestbench compare` sets "
                       "different runs side by side",
                       error->message);
    FB_TRY(add_rows(work, part, error));
    if (manifest->columns == 0) {
        *manifest = part->manifest;
        part->manifest = (fb_table){0};
        return FB_OK;
    }
    fb_manifest_inherit(manifest, &part->manifest);
    join_shards(manifest, fb_manifest_get(&part->manifest, "shard"));
    return FB_OK;
}

static fb_status join_all(merging *work, fb_store *whole, size_t sources, fb_error *error)
{
    FB_TRY(add_rows(work, whole, error));
    for (work->source = 1; work->source < sources; work->source++) {
        fb_store part;
        FB_TRY(fb_store_open(&part, work->sources[work->source].folder, error));
        const fb_status status = join(work, &whole->manifest, &part, error);
        fb_store_free(&part);
        FB_TRY(status);
    }
    return fb_judge_trials(&work->runs, error);
}

static fb_status save(merging *work, fb_journal *journal, size_t sources, fb_error *error)
{
    for (size_t row = 0; row < work->runs.rows; row++) {
        const char *id = work->ids.words[row];
        if (fb_row_has_result(&work->runs, row) &&
            fb_dictionary_add(&work->sources[work->origins[row]].cells, id, strlen(id)) < 0)
            return FB_OUT_OF_MEMORY(error);
    }
    /* The manifest makes the folder ours, should the merge be stopped in between. */
    char path[PATH_MAX];
    snprintf(path, sizeof path, "%s/" FB_MANIFEST_FILE, journal->store.folder);
    FB_TRY(fb_manifest_write(&journal->store.manifest, path, error));
    FB_TRY(fb_details_gather(journal, work->sources, sources, false, error));
    fb_table_free(&journal->store.runs);
    journal->store.runs = work->runs;
    work->runs = (fb_table){0};
    return fb_journal_save(journal, error);
}

fb_status fb_merge(fb_journal *journal, const char *const *folders, size_t count, fb_error *error)
{
    merging work = {.sources = fb_alloc_zero(count + 1, sizeof *work.sources)};
    if (!work.sources)
        return FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; i <= count; i++)
        work.sources[i].folder = i == 0 ? journal->store.folder : folders[i - 1];
    fb_status status = join_all(&work, &journal->store, count + 1, error);
    if (status == FB_OK)
        status = save(&work, journal, count + 1, error);
    for (size_t i = 0; i <= count; i++)
        fb_dictionary_free(&work.sources[i].cells);
    free(work.sources);
    free(work.origins);
    fb_dictionary_free(&work.ids);
    fb_table_free(&work.runs);
    fb_table_free(&work.variants);
    return status;
}
