#include "cli/options.h"

#include "core/memory.h"
#include "core/text.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void spell_with_dashes(char *flag)
{
    for (; *flag; flag++) {
        if (*flag == '_')
            *flag = '-';
    }
}

/* Table 0 holds the command's own options, and the later ones are its groups. */
static bool read_option(fb_option_walk *walk)
{
    const fb_command *command = walk->command;
    walk->option = (fb_option){0};
    if (walk->table > 0) {
        walk->group = command->groups[walk->table - 1];
        return walk->group && walk->group->describe(walk->index, &walk->option);
    }
    if (command->options)
        walk->option = command->options[walk->index];
    return walk->option.name != NULL;
}

static bool is_own_option(const fb_command *command, const char *name)
{
    for (const fb_option *option = command->options; option && option->name; option++) {
        if (strcmp(option->name, name) == 0)
            return true;
    }
    return false;
}

bool fb_option_next(fb_option_walk *walk)
{
    walk->opens_table = walk->index == 0;
    while (walk->table <= FB_COMMAND_GROUPS) {
        if (!read_option(walk)) {
            walk->table++;
            walk->index = 0;
            walk->opens_table = true;
            continue;
        }
        walk->index++;
        const char *name = walk->option.name;
        if (!walk->group || !is_own_option(walk->command, name)) {
            snprintf(walk->flag, sizeof walk->flag, "%s%s", name[1] ? "--" : "-", name);
            spell_with_dashes(walk->flag);
            return true;
        }
    }
    return false;
}

bool fb_asks_for_help(char **words, size_t count)
{
    for (size_t i = 0; i < count && strcmp(words[i], "--") != 0; i++) {
        if (strcmp(words[i], "-h") == 0 || strcmp(words[i], "--help") == 0)
            return true;
    }
    return false;
}

/* Cuts "--name=value" or "-nvalue" into its flag and its value, which is NULL if there is none. */
static const char *split_word(const char *word, char flag[FB_FLAG_SIZE])
{
    const size_t length = word[1] == '-' ? strcspn(word, "=") : 2;
    snprintf(flag, FB_FLAG_SIZE, "%.*s", (int)fb_min_size(length, FB_FLAG_SIZE), word);
    spell_with_dashes(flag);
    if (!word[length])
        return NULL;
    return word + length + (word[length] == '=');
}

bool fb_option_is_named(const fb_option_walk *walk, const char *flag)
{
    if (strcmp(walk->flag, flag) == 0)
        return true;
    const char short_form[] = {'-', walk->option.letter, '\0'};
    if (walk->option.letter && strcmp(short_form, flag) == 0)
        return true;
    return flag[0] == '-' && strcmp(walk->flag, flag + 1) == 0; /* --k for -k */
}

static fb_status refuse_unknown(const fb_command *command, const char *word, fb_error *error)
{
    char typed[FB_FLAG_SIZE], nearest[FB_FLAG_SIZE] = "";
    snprintf(typed, sizeof typed, "%.*s", (int)strcspn(word, "="), word);
    size_t fewest = strlen(typed) / 2 + 1;
    for (fb_option_walk walk = {.command = command}; fb_option_next(&walk);) {
        fb_speller speller = {.typed = typed};
        fb_speller_offer(&speller, walk.flag);
        const bool abbreviates = strncmp(walk.flag, typed, strlen(typed)) == 0;
        const size_t edits = abbreviates ? 1 : speller.edits;
        if (edits < fewest) {
            fewest = edits;
            memcpy(nearest, walk.flag, sizeof nearest);
        }
    }
    if (!*nearest)
        return FB_FAIL(error, FB_INVALID, "unknown option '%s'", typed);
    return FB_FAIL(error, FB_INVALID, "unknown option '%s'; did you mean '%s'?", typed, nearest);
}

static bool was_given(const fb_call *call, const fb_option_walk *walk)
{
    for (size_t i = 0; i < call->given_count; i++) {
        const fb_given *given = &call->given[i];
        if (given->group == walk->group && strcmp(given->name, walk->option.name) == 0)
            return true;
    }
    return false;
}

/* Reads the option at words[*position], and moves past a value in the next word. */
static fb_status parse_option(fb_call *call, char **words, size_t count, size_t *position,
                              fb_error *error)
{
    const char *word = words[*position];
    char flag[FB_FLAG_SIZE];
    const char *value = split_word(word, flag);
    fb_option_walk walk = {.command = call->command};
    do {
        if (!fb_option_next(&walk))
            return refuse_unknown(call->command, word, error);
    } while (!fb_option_is_named(&walk, flag));

    if (!walk.option.value) {
        bool on = true;
        if (value && !fb_parse_switch(value, &on))
            return FB_FAIL(error, FB_INVALID, "%s is a switch, and cannot be '%s'", flag, value);
        value = on ? "yes" : "no";
    } else if (!value) {
        if (*position + 1 == count)
            return FB_FAIL(error, FB_INVALID, "%s needs a value: %s %s", flag, flag,
                           walk.option.value);
        value = words[++*position];
    }
    if (!walk.option.repeats && was_given(call, &walk))
        return FB_FAIL(error, FB_INVALID, "%s is given twice", walk.flag);
    call->given[call->given_count++] = (fb_given){walk.option.name, walk.group, value};
    return FB_OK;
}

static fb_status check_complete(const fb_call *call, fb_error *error)
{
    const fb_command *command = call->command;
    if (call->operand_count < command->least_operands)
        return FB_FAIL(error, FB_INVALID, "%s needs %s", command->name, command->operands);
    if (call->operand_count > command->most_operands)
        return FB_FAIL(error, FB_INVALID, "unexpected argument '%s'",
                       call->operands[command->most_operands]);
    for (fb_option_walk walk = {.command = command}; fb_option_next(&walk);) {
        if (walk.option.required && !was_given(call, &walk))
            return FB_FAIL(error, FB_INVALID, "%s needs %s %s", command->name, walk.flag,
                           walk.option.value ? walk.option.value : "");
    }
    return FB_OK;
}

fb_status fb_call_parse(fb_call *call, char **words, size_t count, fb_error *error)
{
    call->operands = fb_alloc_zero(count, sizeof *call->operands);
    call->given = fb_alloc_zero(count, sizeof *call->given);
    call->operand_count = call->given_count = 0;
    if (!call->operands || !call->given)
        return FB_OUT_OF_MEMORY(error);
    bool options_ended = false;
    for (size_t i = 0; i < count; i++) {
        if (options_ended || words[i][0] != '-' || !words[i][1])
            call->operands[call->operand_count++] = words[i];
        else if (strcmp(words[i], "--") == 0)
            options_ended = true;
        else
            FB_TRY(parse_option(call, words, count, &i, error));
    }
    return check_complete(call, error);
}

void fb_call_free(fb_call *call)
{
    free(call->operands);
    free(call->given);
    *call = (fb_call){0};
}

const char *fb_call_next(const fb_call *call, const char *name, size_t *position)
{
    while (*position < call->given_count) {
        const fb_given *given = &call->given[(*position)++];
        if (!given->group && strcmp(given->name, name) == 0)
            return given->value;
    }
    return NULL;
}

const char *fb_call_value(const fb_call *call, const char *name)
{
    size_t position = 0;
    return fb_call_next(call, name, &position);
}

bool fb_call_switch(const fb_call *call, const char *name)
{
    const char *value = fb_call_value(call, name);
    return value && strcmp(value, "yes") == 0;
}

fb_status fb_call_unsigned(const fb_call *call, const char *name, uint64_t least, uint64_t most,
                           uint64_t *value, fb_error *error)
{
    const char *text = fb_call_value(call, name);
    if (!text)
        return FB_OK;
    uint64_t number;
    if (!fb_parse_unsigned(text, &number) || number < least || number > most)
        return FB_FAIL(error, FB_INVALID,
                       "%s%s must be a whole number from %" PRIu64 " to %" PRIu64 ", not '%s'",
                       name[1] ? "--" : "-", name, least, most, text);
    *value = number;
    return FB_OK;
}
