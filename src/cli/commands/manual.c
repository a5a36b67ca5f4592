/* forestbench manual: writes the manual page from the commands' tables. The build runs it. */
#include "cli/help.h"
#include "core/memory.h"
#include "methods/method.h"

static const char description[] =
    "forestbench runs classifiers and nearest-neighbour methods over the splits and parameters "
    "that an INI file names, checks their answers, and writes CSV tables, figures and a report. "
    "Its other commands train, predict and search once, on your own files.\n"
    "Results go to standard output; progress and messages go to standard error.";

static const char *const exit_statuses[][2] = {
    {"0", "Done. Skipped cells count as done, unless --require names their method."},
    {"1", "A cell or a comparison failed, or a method cannot run on this machine."},
    {"2", "Bad usage or bad input."},
};

static const char *const variables[][2] = {
    {"FORESTBENCH_DATA", "A folder in which to look for data files, before the cache."},
    {"OMP_NUM_THREADS", "The number of threads, where no option or config sets it."},
    {"CUDA_VISIBLE_DEVICES", "The GPUs that may be used."},
};

/* Writes a line of running text, with `separator` in place of each line break. */
static void print_text(const char *text, const char *separator)
{
    fputs("\\&", stdout); /* so that a leading full stop is no request */
    for (; *text; text++) {
        if (*text == '\n')
            printf("\n%s\\&", separator);
        else if (*text == '-')
            fputs("\\-", stdout);
        else if (*text == '\\')
            fputs("\\e", stdout);
        else if (*text == '\'')
            fputs("\\(aq", stdout);
        else
            putchar(*text);
    }
    putchar('\n');
}

static void print_entry(const char *term, const char *meaning)
{
    fputs(".TP\n.B ", stdout);
    print_text(term, "");
    print_text(meaning, ".IP\n");
}

static void print_option(const fb_option_walk *walk)
{
    char form[2 * FB_FLAG_SIZE];
    fb_help_option_form(walk, form, sizeof form);
    fb_text meaning = {0};
    fb_help_option_meaning(walk->option, &meaning);
    print_entry(form, fb_text_string(&meaning));
    fb_text_free(&meaning);
}

/* A group that several commands share is described once, under the first of them. */
static const fb_command *first_user(const fb_option_group *group)
{
    for (const fb_command *const *command = fb_commands; *command; command++) {
        for (size_t i = 0; i < FB_COMMAND_GROUPS; i++) {
            if (!(*command)->hidden && (*command)->groups[i] == group)
                return *command;
        }
    }
    return NULL;
}

static void print_options(const fb_command *command)
{
    for (fb_option_walk walk = {.command = command}; fb_option_next(&walk);) {
        const fb_command *owner = walk.group ? first_user(walk.group) : command;
        if (walk.group && walk.opens_table && owner == command)
            printf(".PP\n%s:\n", walk.group->title);
        else if (walk.group && walk.opens_table && owner)
            printf(".PP\n%s: as for \\fB%s\\fP.\n", walk.group->title, owner->name);
        if (owner == command)
            print_option(&walk);
    }
}

static void print_command(const fb_command *command)
{
    fb_text synopsis = {0};
    fb_help_synopsis(command, &synopsis);
    fputs(".SS ", stdout);
    print_text(fb_text_string(&synopsis), "");
    fb_text_free(&synopsis);
    print_text(command->description ? command->description : command->summary, ".PP\n");
    print_options(command);
    if (command->examples) {
        fputs(".PP\nExamples:\n.IP\n", stdout);
        print_text(command->examples, ".br\n");
    }
}

static fb_status run_manual(const fb_call *call, fb_error *error)
{
    (void)call;
    (void)error;
    printf(".TH FORESTBENCH 1 \"\" \"forestbench %s\"\n.nh\n.ad l\n", FB_VERSION);
    printf(".SH NAME\nforestbench \\- %s\n", fb_program_summary);
    puts(".SH SYNOPSIS\n.B forestbench\n.IR COMMAND \" [\" ARGUMENT ]...\n.SH DESCRIPTION");
    print_text(description, ".PP\n");
    puts(".SH COMMANDS");
    for (const fb_command *const *command = fb_commands; *command; command++) {
        if (!(*command)->hidden)
            print_command(*command);
    }
    puts(".SH METHODS");
    for (size_t i = 0; i < fb_method_count; i++)
        print_entry(fb_methods[i].info.name, fb_methods[i].info.summary);
    puts(".SH EXIT STATUS");
    for (size_t i = 0; i < FB_COUNT(exit_statuses); i++)
        print_entry(exit_statuses[i][0], exit_statuses[i][1]);
    puts(".SH ENVIRONMENT");
    for (size_t i = 0; i < FB_COUNT(variables); i++)
        print_entry(variables[i][0], variables[i][1]);
    puts(".SH FILES");
    print_entry("PREFIX/share/forestbench/configs", "Ready-made experiments; try quickstart.ini.");
    print_entry("PREFIX/share/forestbench/plots", "The gnuplot scripts that draw the figures.");
    print_entry("PREFIX/share/doc/forestbench", "The full documentation.");
    return FB_OK;
}

const fb_command fb_command_manual = {
    .name = "manual",
    .summary = "print the manual page in roff",
    .hidden = true,
    .run = run_manual,
};
