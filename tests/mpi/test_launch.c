/* The mpirun command, and what is said when it fails. */
#include "core/text.h"
#include "launch/launch.h"
#include "launch/order.h"
#include "support/support.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>

static const char *const arguments[] = {"neighbors", "two words.csv", NULL};

static fb_params with_arguments(const char *mpirun_args)
{
    setenv("FORESTBENCH_MPIRUN", "true", 1); /* which is taken for Open MPI's */
    fb_params params = fb_params_default();
    params.ranks = 3;
    snprintf(params.mpirun_args, sizeof params.mpirun_args, "%s", mpirun_args);
    return params;
}

/* Whether the command, with a bar after each word, holds `words`. */
static bool command_has(const char *mpirun_args, const char *words)
{
    const fb_params params = with_arguments(mpirun_args);
    fb_launch launch;
    assert_ok(fb_launch_prepare(&launch, &params, arguments, &test_error));
    fb_text line = {0};
    for (const char **word = launch.argv; *word; word++)
        fb_text_printf(&line, "%s|", *word);
    const bool found = strstr(fb_text_string(&line), words) != NULL;
    fb_text_free(&line);
    fb_launch_free(&launch);
    return found;
}

static void one_rank_needs_no_mpi(void **state)
{
    (void)state;
    fb_params params = fb_params_default();
    assert_false(fb_launch_wanted(&params));
    params.force_mpi = true;
    assert_true(fb_launch_wanted(&params));
}

static void ranks_are_unbound_unless_the_site_says_so(void **state)
{
    (void)state;
    assert_true(command_has("", "|--oversubscribe|--bind-to|none|"));
    assert_true(command_has("", "|-n|3|"));
    assert_true(command_has("", "|-|neighbors|two words.csv|"));
    static const char *const bindings[] = {
        "-bind-to core",      "--bind-to=numa",
        "--map-by node:PE=4", "--map-by=ppr:2:socket:pe=8",
        "--cpus-per-proc 2",  "--mca hwloc_base_binding_policy core"};
    for (size_t i = 0; i < FB_COUNT(bindings); i++)
        assert_false(command_has(bindings[i], "|none|"));
    assert_true(command_has("--map-by node -x TYPE=a", "|none|"));
    setenv("PRTE_MCA_rmaps_default_mapping_policy", "slot:PE=2", 1);
    assert_false(command_has("", "|none|"));
    unsetenv("PRTE_MCA_rmaps_default_mapping_policy");
    assert_false(command_has("--map-by node:NOOVERSUBSCRIBE", "|--oversubscribe|"));
    assert_false(command_has("--nooversubscribe", "|--oversubscribe|"));
}

static void site_arguments_are_split_but_never_expanded(void **state)
{
    (void)state;
    assert_true(command_has("  --mca  a 'b c' x\"y 'z\" '' ", "|--mca|a|b c|xy 'z||"));
    assert_true(command_has("$HOME; `id` *", "|$HOME;|`id`|*|"));
    char longest[sizeof((fb_params){0}.mpirun_args)] = {0};
    for (size_t i = 0; i + 1 < sizeof longest; i++)
        longest[i] = i % 2 ? ' ' : 'x';
    assert_true(command_has(longest, "|x|x|x|"));
}

static void bad_settings_are_refused(void **state)
{
    (void)state;
    fb_launch launch;
    fb_params params = with_arguments("--mca 'a");
    assert_refused(fb_launch_prepare(&launch, &params, arguments, &test_error), "never closed");
    params = with_arguments("");
    assert_refused(fb_launch_prepare(&launch, &params, (const char *[]){":", NULL}, &test_error),
                   "write ./:");
    snprintf(params.hostfile, sizeof params.hostfile, "absent/hosts");
    assert_refused(fb_launch_prepare(&launch, &params, arguments, &test_error), "absent/hosts");
}

static void endings_are_explained(void **state)
{
    (void)state;
    static const struct {
        int wait_status;
        const char *text;
    } endings[] = {
        {W_EXITCODE(128 + SIGSEGV, 0), "an MPI rank died of signal 11"},
        {W_EXITCODE(0, SIGKILL), "mpirun died of signal 9"},
        {W_EXITCODE(FB_LAUNCH_MISPLACED, 0), "list this machine in the hostfile"},
        {W_EXITCODE(255, 0), "could not be started"},
    };
    for (size_t i = 0; i < FB_COUNT(endings); i++)
        check_status(fb_launch_explain(endings[i].wait_status, &test_error), FB_FAILED,
                     endings[i].text, __FILE__, __LINE__);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(one_rank_needs_no_mpi),
        cmocka_unit_test(ranks_are_unbound_unless_the_site_says_so),
        cmocka_unit_test(site_arguments_are_split_but_never_expanded),
        cmocka_unit_test(bad_settings_are_refused),
        cmocka_unit_test(endings_are_explained),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
