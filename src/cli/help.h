/* The text of --help. */
#ifndef FB_CLI_HELP_H
#define FB_CLI_HELP_H

#include "cli/options.h"
#include "core/text.h"

#include <stdio.h>

extern const char fb_program_summary[];

/* Lists the commands whose first word is `family`, or all of them for NULL. */
void fb_help_commands(FILE *stream, const char *family);

void fb_help_command(FILE *stream, const fb_command *command);

/* Prints "Usage: forestbench " and the synopsis. */
void fb_help_usage(FILE *stream, const fb_command *command);

/* Appends "train DATA --method METHOD -o MODEL [OPTION]...". */
void fb_help_synopsis(const fb_command *command, fb_text *text);

/* Appends the option's help, with its default. */
void fb_help_option_meaning(const fb_option *option, fb_text *text);

/* "-o, --output MODEL" */
void fb_help_option_form(const fb_option_walk *walk, char *form, size_t size);

/* The command of that one- or two-word name, or NULL. `second` is NULL for one word. */
const fb_command *fb_command_find(const char *first, const char *second);

/* Whether the command is "FAMILY SOMETHING". */
bool fb_command_in_family(const fb_command *command, const char *family);

#endif
