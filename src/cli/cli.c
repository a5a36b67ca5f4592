/* Finds the subcommand, runs it, and turns its status into a message and an exit status. */
#include "cli/cli.h"

#include "backends/mpi/group.h"
#include "cli/help.h"
#include "core/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdlib.h>
#include <string.h>

void fb_cli_note(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    fputs("forestbench: ", stderr);
    vfprintf(stderr, format, arguments);
    fputc('\n', stderr);
    va_end(arguments);
}

static bool is_family(const char *word)
{
    for (const fb_command *const *command = fb_commands; *command; command++) {
        if (fb_command_in_family(*command, word))
            return true;
    }
    return false;
}

static int refuse_command(const char *first, const char *second)
{
    char name[128];
    snprintf(name, sizeof name, "%s%s%s", first, second ? " " : "", second ? second : "");
    fb_speller speller = {.typed = name};
    for (const fb_command *const *command = fb_commands; *command; command++) {
        if (!(*command)->hidden)
            fb_speller_offer(&speller, (*command)->name);
    }
    if (speller.edits <= strlen(name) / 2 + 1)
        fb_cli_note("unknown command '%s'; did you mean '%s'?", name, speller.nearest);
    else
        fb_cli_note("unknown command '%s'", name);
    fputs("`forestbench --help` lists the commands.\n", stderr);
    return FB_EXIT_USAGE;
}

static int list_commands(const char *family, bool asked)
{
    fb_help_commands(asked ? stdout : stderr, family);
    return asked ? FB_EXIT_DONE : FB_EXIT_USAGE;
}

static int run_command(fb_call call, char **words, size_t count)
{
    fb_error error = {0};
    fb_status status = fb_call_parse(&call, words, count, &error);
    if (status != FB_OK) {
        fb_cli_note("%s", error.message);
        fb_help_usage(stderr, call.command);
        fprintf(stderr, "`forestbench %s --help` says more.\n", call.command->name);
    } else {
        status = call.command->run(&call, &error);
        if (status != FB_OK && *error.message)
            fb_cli_note("%s", error.message);
    }
    fb_call_free(&call);
    if (status == FB_OK)
        return FB_EXIT_DONE;
    return status == FB_INVALID ? FB_EXIT_USAGE : FB_EXIT_FAILED;
}

static int dispatch(int argc, char **argv, fb_context *context)
{
    char **words = argv + 1;
    size_t count = argc > 1 ? (size_t)argc - 1 : 0;
    if (count > 0 && (strcmp(words[0], "--version") == 0 || strcmp(words[0], "-V") == 0)) {
        puts("forestbench " FB_VERSION);
        return FB_EXIT_DONE;
    }
    bool help = fb_asks_for_help(words, count);
    if (count > 0 && (strcmp(words[0], "help") == 0 || fb_asks_for_help(words, 1))) {
        help = true;
        words++;
        count--;
    }
    if (count == 0)
        return list_commands(NULL, help);

    const size_t name_words = is_family(words[0]) ? 2 : 1;
    if (name_words == 2 && (count == 1 || words[1][0] == '-'))
        return list_commands(words[0], help);
    const char *second = name_words == 2 ? words[1] : NULL;
    const fb_command *command = fb_command_find(words[0], second);
    if (!command)
        return refuse_command(words[0], second);
    if (help) {
        fb_help_command(stdout, command);
        return FB_EXIT_DONE;
    }
    const fb_call call = {.command = command, .argc = argc, .argv = argv, .context = context};
    return run_command(call, words + name_words, count - name_words);
}

int fb_cli_main(int argc, char **argv, fb_mpi_group *group)
{
    /* Otherwise each CUDA kernel is loaded at its first launch, inside somebody's timed span. */
    setenv("CUDA_MODULE_LOADING", "EAGER", 0);
    fb_context context = fb_mpi_context(group);
    const int exit_status = dispatch(argc, argv, &context);
    fb_context_close(&context);
    if (fflush(stdout) == 0 && !ferror(stdout))
        return exit_status;
    fb_cli_note("cannot write to standard output: %s", strerror(errno));
    return exit_status == FB_EXIT_DONE ? FB_EXIT_FAILED : exit_status;
}
