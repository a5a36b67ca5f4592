/* Parsing a command line by the command's tables. */
#ifndef FB_CLI_OPTIONS_H
#define FB_CLI_OPTIONS_H

#include "cli/command.h"

/* Visits a command's own options, then those of its groups, less any that the command declares
 * again in its own words. Starts as {.command = command}. */
typedef struct {
    const fb_command *command;
    size_t table, index;
    const fb_option *option;
    const fb_option_group *group;
    bool opens_table;        /* the first of the command's own options, or of a group */
    char flag[FB_FLAG_SIZE]; /* as users type it: "--leaf-size", or "-k" for a one-letter name */
} fb_option_walk;

bool fb_option_next(fb_option_walk *walk);

/* Whether `flag`, such as "--output" or "-o", means the current option. */
bool fb_option_is_named(const fb_option_walk *walk, const char *flag);

/* Whether -h or --help comes before any "--". */
bool fb_asks_for_help(char **words, size_t count);

/* Fills in the operands and options of `call`, whose command is set. `words` are the part of argv
 * after the command's name. Free the call even on failure. */
fb_status fb_call_parse(fb_call *call, char **words, size_t count, fb_error *error);
void fb_call_free(fb_call *call);

#endif
