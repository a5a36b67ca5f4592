/* forestbench complete -- WORD...: prints what the last word could become, for the shell's
 * completion script. It prints nothing where a file name belongs. */
#include "cli/help.h"
#include "methods/method.h"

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

static void offer_arguments(const char *typed, const char *before, const fb_command *command)
{
    for (fb_option_walk walk = {.command = command}; fb_option_next(&walk);) {
        const bool names_method = walk.option.value && strcmp(walk.option.value, "METHOD") == 0;
        if (typed[0] == '-') {
            offer(typed, walk.flag);
        } else if (names_method && fb_option_is_named(&walk, before)) {
            for (size_t i = 0; i < fb_method_count; i++)
                offer(typed, fb_methods[i]->name);
        }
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
        offer_arguments(words[last], words[last - 1], command);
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
