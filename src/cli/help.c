#include "cli/help.h"

#include <string.h>

enum { PAGE_WIDTH = 80, COMMAND_COLUMN = 18, OPTION_COLUMN = 28 };

const char fb_program_summary[] =
    "benchmark Optimum-Path Forest classifiers and nearest-neighbour search";

/* Starts at column `indent`, where the cursor already is. */
static void print_wrapped(FILE *stream, const char *text, size_t indent)
{
    size_t column = indent;
    while (*text) {
        const size_t length = strcspn(text, " \n");
        if (column > indent && column + 1 + length > PAGE_WIDTH) {
            fprintf(stream, "\n%*s", (int)indent, "");
            column = indent;
        }
        fprintf(stream, "%s%.*s", column > indent ? " " : "", (int)length, text);
        column += length + (column > indent);
        text += length;
        if (*text == '\n') {
            fprintf(stream, "\n\n%*s", (int)indent, "");
            column = indent;
        }
        text += strspn(text, " \n");
    }
    fputc('\n', stream);
}

static void print_entry(FILE *stream, const char *term, const char *meaning, int column)
{
    if ((int)strlen(term) + 4 > column)
        fprintf(stream, "  %s\n%*s", term, column, "");
    else
        fprintf(stream, "  %-*s", column - 2, term);
    print_wrapped(stream, meaning, (size_t)column);
}

bool fb_command_in_family(const fb_command *command, const char *family)
{
    const size_t length = strlen(family);
    return strncmp(command->name, family, length) == 0 && command->name[length] == ' ';
}

const fb_command *fb_command_find(const char *first, const char *second)
{
    for (const fb_command *const *command = fb_commands; *command; command++) {
        const char *name = (*command)->name;
        if (!second && strcmp(name, first) == 0)
            return *command;
        if (second && fb_command_in_family(*command, first) &&
            strcmp(name + strlen(first) + 1, second) == 0)
            return *command;
    }
    return NULL;
}

void fb_help_commands(FILE *stream, const char *family)
{
    if (!family)
        fprintf(stream, "forestbench: %s\n\n", fb_program_summary);
    fputs("Usage: forestbench COMMAND [ARGUMENT]...\n\nCommands:\n", stream);
    for (const fb_command *const *command = fb_commands; *command; command++) {
        if (!(*command)->hidden && (!family || fb_command_in_family(*command, family)))
            print_entry(stream, (*command)->name, (*command)->summary, COMMAND_COLUMN);
    }
    fputs("\n`forestbench COMMAND --help` describes a command, and `forestbench --version`\n"
          "prints the version. Exit status: 0 done, 1 something failed, 2 bad usage or input.\n",
          stream);
}

void fb_help_synopsis(const fb_command *command, fb_text *text)
{
    fb_text_add(text, command->name);
    if (command->operands && *command->operands)
        fb_text_printf(text, " %s", command->operands);
    bool optional = false;
    for (fb_option_walk walk = {.command = command}; fb_option_next(&walk);) {
        const fb_option *option = walk.option;
        if (!(option->flags & FB_OPTION_REQUIRED))
            optional = true;
        else if (option->letter)
            fb_text_printf(text, " -%c %s", option->letter, fb_option_placeholder(option));
        else
            fb_text_printf(text, " %s %s", walk.flag, fb_option_placeholder(option));
    }
    if (optional)
        fb_text_add(text, " [OPTION]...");
}

void fb_help_usage(FILE *stream, const fb_command *command)
{
    fb_text synopsis = {0};
    fb_help_synopsis(command, &synopsis);
    fprintf(stream, "Usage: forestbench %s\n", fb_text_string(&synopsis));
    fb_text_free(&synopsis);
}

void fb_help_option_meaning(const fb_option *option, fb_text *text)
{
    fb_text_add(text, option->help);
    if (option->type == FB_OPTION_CHOICE && option->choice) {
        for (size_t i = 0; option->choice(i); i++)
            fb_text_printf(text, "%s%s", i ? ", " : ": ", option->choice(i));
    }
    if (option->preset && option->type != FB_OPTION_SWITCH)
        fb_text_printf(text, " (default: %s)", option->preset);
    if (option->flags & FB_OPTION_REPEATS)
        fb_text_add(text, " (may be repeated)");
}

void fb_help_option_form(const fb_option_walk *walk, char *form, size_t size)
{
    const fb_option *option = walk->option;
    const char *value = fb_option_placeholder(option);
    const char short_form[] = {'-', option->letter, ',', ' ', '\0'};
    snprintf(form, size, "%s%s%s%s", option->letter ? short_form : "", walk->flag, value ? " " : "",
             value ? value : "");
}

static void print_option(FILE *stream, const fb_option_walk *walk)
{
    char form[2 * FB_FLAG_SIZE];
    fb_help_option_form(walk, form, sizeof form);
    fb_text meaning = {0};
    fb_help_option_meaning(walk->option, &meaning);
    print_entry(stream, form, fb_text_string(&meaning), OPTION_COLUMN);
    fb_text_free(&meaning);
}

void fb_help_command(FILE *stream, const fb_command *command)
{
    fprintf(stream, "forestbench %s: %s\n\n", command->name, command->summary);
    fb_help_usage(stream, command);
    if (command->description) {
        fputc('\n', stream);
        print_wrapped(stream, command->description, 0);
    }
    for (fb_option_walk walk = {.command = command}; fb_option_next(&walk);) {
        if (walk.opens_table)
            fprintf(stream, "\n%s:\n", walk.group ? walk.group->title : "Options");
        print_option(stream, &walk);
    }
    if (command->examples)
        fputs("\nExamples:\n", stream);
    for (const char *line = command->examples; line && *line; line += strspn(line, "\n")) {
        const size_t length = strcspn(line, "\n");
        fprintf(stream, "  %.*s\n", (int)length, line);
        line += length;
    }
}
