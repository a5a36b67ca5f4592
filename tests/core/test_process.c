/* Starting other programs. That workers and ranks die with the driver is in tests/cli. */
#include "core/process.h"
#include "support/support.h"

#include <errno.h>
#include <signal.h>
#include <sys/wait.h>
#include <unistd.h>

#define SHELL(script) ((const char *const[]){"sh", "-c", (script), NULL})

static void expect(fb_process process, const char *printed, int expected_status)
{
    fb_text output = {0};
    int wait_status = -1;
    assert_int_equal(fb_process_capture(process, &output, &wait_status), 0);
    assert_string_equal(fb_text_string(&output), printed);
    assert_int_equal(wait_status, expected_status);
    fb_text_free(&output);
}

static void output_and_status_come_back(void **state)
{
    (void)state;
    expect((fb_process){.arguments = SHELL("cat; pwd; echo said >&2; exit 3"),
                        .directory = "/",
                        .errors = FB_WITH_OUTPUT,
                        .no_input = true},
           "/\nsaid\n", W_EXITCODE(3, 0));
    expect((fb_process){.arguments = (const char *const[]){"echo", "$HOME; *", NULL}}, "$HOME; *\n",
           0);
}

static void a_failure_to_start_has_its_cause(void **state)
{
    (void)state;
    pid_t child;
    assert_int_equal(
        fb_process_start(&(fb_process){.arguments = SHELL(""), .path = "/absent/sh"}, &child),
        ENOENT);
    assert_int_equal(
        fb_process_start(&(fb_process){.arguments = SHELL(""), .directory = "/dev/null"}, &child),
        ENOTDIR);
    assert_int_equal(waitpid(-1, NULL, WNOHANG), -1); /* and no zombie is left */
}

static void ignored_signals_can_be_restored(void **state)
{
    (void)state;
    fb_process process = {.arguments = SHELL("kill -USR1 $$; echo alive")};
    signal(SIGUSR1, SIG_IGN);
    expect(process, "alive\n", 0);
    process.default_signals = true;
    expect(process, "", W_EXITCODE(0, SIGUSR1));
}

static void a_child_can_lead_its_own_group(void **state)
{
    (void)state;
    pid_t child;
    assert_int_equal(
        fb_process_start(&(fb_process){.arguments = SHELL(""), .own_group = true}, &child), 0);
    assert_int_equal(getpgid(child), child);
    assert_int_equal(fb_process_wait(child), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(output_and_status_come_back),
        cmocka_unit_test(a_failure_to_start_has_its_cause),
        cmocka_unit_test(ignored_signals_can_be_restored),
        cmocka_unit_test(a_child_can_lead_its_own_group),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
