/* forestbench merge: joins the result folders of a run's shards. */
#include "harness/run/merge.h"
#include "cli/common/experiment.h"
#include "harness/run/rows.h"

static fb_status merge_into(const fb_call *call, fb_journal *journal, fb_error *error)
{
    FB_TRY(fb_merge(journal, call->operands, call->operand_count, error));

    fb_text missing = {0};
    fb_merge_missing_shards(journal, &missing);
    if (missing.length > 0)
        fb_cli_note("warning: these shards are missing:%s", fb_text_string(&missing));
    fb_text_free(&missing);

    const fb_store *store = &journal->store;
    size_t counts[FB_CELL_STATUS_COUNT] = {0};
    for (size_t row = 0; row < store->runs.rows; row++)
        counts[fb_row_status(&store->runs, row)]++;
    FB_TRY(fb_finish_folder(call, store->folder, error));
    return fb_conclude(counts, store->folder, error);
}

static fb_status merge(const fb_call *call, fb_error *error)
{
    fb_journal journal;
    FB_TRY(fb_journal_open(&journal, fb_call_value(call, "out"), error));
    const fb_status status = merge_into(call, &journal, error);
    fb_journal_close(&journal);
    return status;
}

static const fb_option options[] = {
    {"out", "the folder for the whole; results already in it are kept", FB_PATH("DIR"),
     .flags = FB_OPTION_REQUIRED},
    FB_NO_FIGURES_OPTION,
    {0},
};

const fb_command fb_command_merge = {
    .name = "merge",
    .operands = "DIR...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "join the result folders of a run's shards",
    .description = "The parts must come from the same data, seed, kind of machine and build. They "
                   "are left as they are.",
    .examples = "forestbench merge results/local/thesis-shard-* --out results/local/thesis",
    .options = options,
    .run = merge,
};
