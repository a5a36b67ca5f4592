#include "cli/help.h"

#include "core/text.h"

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

void fb_help_synopsis(FILE *stream, const fb_command *command)
{
    fputs(command->name, stream);
    if (command->operands && *command->operands)
        fprintf(stream, " %s", command->operands);
    bool optional = false;
    for (fb_option_walk walk = {.command = command}; fb_option_next(&walk);) {
        const fb_option *option = &walk.option;
        if (!option->required)
            optional = true;
        else if (option->letter)
            fprintf(stream, " -%c %s", option->letter, option->value);
        else
            fprintf(stream, " %s %s", walk.flag, option->value);
    }
    if (optional)
        fputs(" [OPTION]...", stream);
}

void fb_help_option_form(const fb_option_walk *walk, char *form, size_t size)
{
    const fb_option *option = &walk->option;
    const char short_form[] = {'-', option->letter, ',', ' ', '\0'};
    snprintf(form, size, "%s%s%s%s", option->letter ? short_form : "", walk->flag,
             option->value ? " " : "", option->value ? option->value : "");
}

static void print_option(FILE *stream, const fb_option_walk *walk)
{
    char form[2 * FB_FLAG_SIZE];
    fb_help_option_form(walk, form, sizeof form);
    fb_text meaning = {0};
    fb_text_add(&meaning, walk->option.help);
    if (walk->option.preset && *walk->option.preset)
        fb_text_printf(&meaning, " (default: %s)", walk->option.preset);
    if (walk->option.repeats)
        fb_text_add(&meaning, " (may be repeated)");
    print_entry(stream, form, fb_text_string(&meaning), OPTION_COLUMN);
    fb_text_free(&meaning);
}

void fb_help_command(FILE *stream, const fb_command *command)
{
    fprintf(stream, "forestbench %s: %s\n\nUsage: forestbench ", command->name, command->summary);
    fb_help_synopsis(stream, command);
    fputc('\n', stream);
    if (command->description) {
        fputc('\n', stream);
        print_wrapped(stream, command->description, 0);
    }
    for (fb_option_walk walk = {.command = command}; fb_option_next(&walk);) {
        if (walk.index == 1)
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
