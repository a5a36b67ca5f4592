/* forestbench complete -- WORD...: prints what the last word could become, for the shell's
 * completion script. It prints nothing where a file name belongs. */
#include "cli/help.h"

#include <string.h>

static void offer(const char *typed, const char *word)
{
    if (strncmp(word, typed, strlen(typed)) == 0)
        puts(word);
}

/* Offers the first word of each command, or the second word of those in `family`. */
static void offer_commands(const char *typed, const char *family)
{
    char previous[FB_FLAG_SIZE] = "";
    for (const fb_command *const *command = fb_commands; *command; command++) {
        if ((*command)->hidden || (family && !fb_command_in_family(*command, family)))
            continue;
        const char *name = (*command)->name + (family ? strlen(family) + 1 : 0);
        char word[FB_FLAG_SIZE];
        snprintf(word, sizeof word, "%.*s", (int)strcspn(name, " "), name);
        if (strcmp(word, previous) != 0)
            offer(typed, word);
        memcpy(previous, word, sizeof previous);
    }
}

static void offer_values(const char *typed, const fb_option *option)
{
    char word[FB_OPTION_WORD_SIZE];
    for (size_t i = 0; fb_option_choice(option, i, word); i++)
        offer(typed, word);
}

static void offer_arguments(const char **words, size_t last, const fb_command *command)
{
    /* Bash makes three words of --option=value. */
    const char *typed = strcmp(words[last], "=") == 0 ? "" : words[last];
    const char *before = words[last - (last > 1 && strcmp(words[last - 1], "=") == 0 ? 2 : 1)];
    for (fb_option_walk walk = {.command = command}; fb_option_next(&walk);) {
        if (typed[0] == '-')
            offer(typed, walk.flag);
        else if (fb_option_is_named(&walk, before))
            offer_values(typed, walk.option);
    }
    if (typed[0] == '-')
        offer(typed, "--help");
}

static fb_status run_complete(const fb_call *call, fb_error *error)
{
    (void)error;
    const char **words = call->operands;
    const size_t last = call->operand_count - 1;
    if (last == 0) {
        offer_commands(words[0], NULL);
        offer(words[0], "--help");
        offer(words[0], "--version");
        return FB_OK;
    }
    const fb_command *command = fb_command_find(words[0], NULL);
    if (!command && last == 1) {
        offer_commands(words[1], words[0]);
        return FB_OK;
    }
    if (!command)
        command = fb_command_find(words[0], words[1]);
    if (command)
        offer_arguments(words, last, command);
    return FB_OK;
}

const fb_command fb_command_complete = {
    .name = "complete",
    .operands = "-- WORD...",
    .least_operands = 1,
    .most_operands = SIZE_MAX,
    .summary = "list the completions of a command line",
    .hidden = true,
    .run = run_complete,
};
