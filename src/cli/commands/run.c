/* forestbench run: from a config to tables and figures. */
#include "cli/common/experiment.h"
#include "cli/common/groups.h"
#include "cli/common/progress.h"

#include <limits.h>
#include <signal.h>
#include <stdio.h>
#include <unistd.h>

static fb_status read_shard(const char *text, fb_shard *shard, fb_error *error)
{
    char index_text[24];
    uint64_t index, count;
    const size_t length = strcspn(text, "/");
    snprintf(index_text, sizeof index_text, "%.*s", (int)length, text);
    if (!text[length] || !fb_parse_unsigned(index_text, &index) ||
        !fb_parse_unsigned(text + length + 1, &count) || index < 1 || index > count ||
        count > FB_MOST_SHARDS)
        return FB_FAIL(error, FB_INVALID,
                       "--shard takes I/N, with I from 1 to N and N at most %d, not '%s'",
                       FB_MOST_SHARDS, text);
    *shard = (fb_shard){index, count};
    return FB_OK;
}

static void list_cells(const fb_plan *plan)
{
    fb_text line = {0};
    for (size_t i = 0; i < plan->cell_count; i++) {
        fb_text_clear(&line);
        fb_describe_cell(plan, &plan->cells[i], &line);
        printf("%s  %s\n", plan->cells[i].id, fb_text_string(&line));
    }
    fb_text_free(&line);
    size_t missing = 0;
    for (size_t i = 0; i < plan->input_count; i++) {
        fb_error reason;
        if (fb_plan_locate(plan, i, &reason) != FB_OK) {
            printf("missing data for %s: %s\n", plan->inputs[i].name, reason.message);
            missing++;
        }
    }
    fflush(stdout);
    fb_cli_note("%zu cells; %zu of %zu data sets missing; nothing was run", plan->cell_count,
                missing, plan->input_count);
}

/* Every finished cell is on disk and the workers die with this process, so there is nothing to
 * clean up. */
static void say_interrupted(int signal_number)
{
    static const char message[] =
        "\nforestbench: interrupted; the finished cells are kept, and the same command resumes\n";
    const ssize_t ignored = write(STDERR_FILENO, message, sizeof message - 1);
    (void)ignored;
    raise(signal_number);
}

static void watch_signals(void)
{
    const struct sigaction once = {.sa_handler = say_interrupted, .sa_flags = SA_RESETHAND};
    sigaction(SIGINT, &once, NULL);
    sigaction(SIGTERM, &once, NULL);
    signal(SIGCHLD, SIG_DFL); /* if it is ignored, a worker's exit status is lost */
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size is then an error like a full disk */
}

static fb_status check_required(const fb_call *call, const fb_runner *runner, fb_error *error)
{
    const fb_plan *plan = runner->plan;
    const fb_table *runs = &runner->journal.store.runs;
    const char *name;
    for (size_t position = 0; (name = fb_call_next(call, "require", &position));) {
        for (size_t i = 0; i < plan->cell_count; i++) {
            if (fb_plan_names_variant(plan, plan->cells[i].variant, name) &&
                fb_row_status(runs, runner->rows[i]) == FB_CELL_SKIPPED)
                return FB_FAIL(error, FB_FAILED, "%s is required, but was skipped: %s", name,
                               fb_table_text(runs, runner->rows[i], "reason"));
        }
    }
    return FB_OK;
}

static fb_status conclude(const fb_call *call, const fb_runner *runner, fb_error *error)
{
    const fb_store *store = &runner->journal.store;
    size_t counts[FB_CELL_STATUS_COUNT] = {0};
    for (size_t i = 0; i < runner->plan->cell_count; i++)
        counts[fb_row_status(&store->runs, runner->rows[i])]++;
    FB_TRY(fb_finish_folder(call, store->folder, error));
    FB_TRY(fb_conclude(counts, store->folder, error));
    return check_required(call, runner, error);
}

static void default_folder(const fb_plan *plan, char folder[PATH_MAX])
{
    char shard[64] = "";
    if (plan->shard.count > 1)
        snprintf(shard, sizeof shard, "-shard-%zu-of-%zu", plan->shard.index, plan->shard.count);
    snprintf(folder, PATH_MAX, "results/local/%s%s", plan->config->name, shard);
}

static fb_status run_plan(const fb_call *call, const fb_plan *plan, fb_error *error)
{
    const char *name;
    for (size_t position = 0; (name = fb_call_next(call, "require", &position));) {
        if (fb_plan_check_method(plan, name, error) != FB_OK)
            return FB_FAIL(error, FB_INVALID, "--require: %s", error->message);
    }
    if (fb_call_switch(call, "dry-run")) {
        list_cells(plan);
        return FB_OK;
    }
    const char *out = fb_call_value(call, "out");
    char folder[PATH_MAX];
    default_folder(plan, folder);
    watch_signals();
    fb_display display;
    fb_runner runner = {.plan = plan, .observer = fb_display_open(&display, plan)};
    fb_status status = fb_runner_open(&runner, out ? out : folder, !out, error);
    if (status == FB_OK)
        status = fb_runner_run(&runner, error);
    fb_display_clear(&display);
    if (status == FB_OK)
        status = conclude(call, &runner, error);
    fb_runner_close(&runner);
    return status;
}

static fb_status run(const fb_call *call, fb_error *error)
{
    const char *text = fb_call_value(call, "shard");
    fb_shard shard = {1, 1};
    if (text)
        FB_TRY(read_shard(text, &shard, error));
    return fb_with_plan(call, shard, run_plan, error);
}

static const fb_option options[] = {
    {"out", "the result folder (default: results/local/CONFIG)", FB_PATH("DIR")},
    FB_SET_OPTION,
    {"require", "fail if this method is skipped", FB_TEXT("METHOD"), .choice = fb_method_name,
     .flags = FB_OPTION_REPEATS},
    {"dry-run", "list the cells and the missing data, and run nothing", FB_SWITCH},
    {"shard", "run part I (from 1) of N; `forestbench merge` joins the parts", FB_TEXT("I/N")},
    FB_NO_FIGURES_OPTION,
    {0},
};

const fb_command fb_command_run = {
    .name = "run",
    .operands = "CONFIG",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "run the experiment of an INI config, and write its tables and figures",
    .description =
        "A config has an [experiment] section with `methods`, a [dataset.NAME] section for each "
        "data set, and [method.LABEL] sections for parameters. docs/config.md lists the keys.\n"
        "Each cell is checked, and is on disk before the next starts. The same command resumes an "
        "interrupted run, and after more rounds, methods or data sets it runs only what is new.\n"
        "The exit status is 1 if a cell failed, timed out or was wrong. A method that cannot run "
        "on this machine is skipped.",
    .examples = "forestbench run configs/quickstart.ini\n"
                "forestbench run my.ini --set experiment.rounds=3 --set dataset.letter.rows=5000\n"
                "forestbench run configs/smoke.ini --out smoke --require opf-cuda-fast",
    .options = options,
    .run = run,
};
