/* The text of --help. */
#ifndef FB_CLI_HELP_H
#define FB_CLI_HELP_H

#include "cli/options.h"

#include <stdio.h>

extern const char fb_program_summary[];

/* Lists the commands whose first word is `family`, or all of them for NULL. */
void fb_help_commands(FILE *stream, const char *family);

void fb_help_command(FILE *stream, const fb_command *command);

/* "train DATA --method METHOD -o MODEL [OPTION]...", with no line end. */
void fb_help_synopsis(FILE *stream, const fb_command *command);

/* "-o, --output MODEL" */
void fb_help_option_form(const fb_option_walk *walk, char *form, size_t size);

/* Whether the command is "FAMILY SOMETHING". */
bool fb_command_in_family(const fb_command *command, const char *family);

#endif
