#include "cli/options.h"

#include "core/memory.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static void replace_letter(char *text, char from, char to)
{
    while ((text = strchr(text, from)))
        *text++ = to;
}

/* Table 0 holds the command's own options, and the later ones are its groups. */
static const fb_option *open_table(fb_option_walk *walk)
{
    if (walk->table == 0)
        return walk->command->options;
    walk->group = walk->command->groups[walk->table - 1];
    return walk->group ? walk->group->table : NULL;
}

bool fb_option_next(fb_option_walk *walk)
{
    walk->opens_table = walk->index == 0;
    while (walk->table <= FB_COMMAND_GROUPS) {
        const fb_option *table = open_table(walk);
        if (!table || !table[walk->index].name) {
            walk->table++;
            walk->index = 0;
            walk->opens_table = true;
            continue;
        }
        walk->option = &table[walk->index++];
        const char *name = walk->option->name;
        if (!walk->group || (fb_option_in(walk->option, walk->group->groups) &&
                             !fb_option_find(walk->command->options, name))) {
            snprintf(walk->flag, sizeof walk->flag, "%s%s", name[1] ? "--" : "-", name);
            replace_letter(walk->flag, '_', '-');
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

/* An option with a one-letter name is its own short form. */
static char letter_of(const fb_option *option)
{
    return (char)(option->name[1] ? option->letter : option->name[0]);
}

bool fb_option_is_named(const fb_option_walk *walk, const char *flag)
{
    const char short_form[] = {'-', letter_of(walk->option), '\0'};
    return strcmp(walk->flag, flag) == 0 || (short_form[1] && strcmp(short_form, flag) == 0);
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

static bool was_given(const fb_call *call, const fb_option *option)
{
    for (size_t i = 0; i < call->given_count; i++) {
        if (call->given[i].option == option)
            return true;
    }
    return false;
}

/* getopt_long's view of a command. Option i has the code FIRST_CODE + i, and two long spellings. */
typedef struct {
    fb_option_walk *options;
    size_t count;
    struct option *spellings;
    fb_text letters;
    fb_arena arena;
} grammar;

enum { OPERAND_CODE = 1, FIRST_CODE = 256 };

static void add_option(grammar *known, const fb_option_walk *walk)
{
    const size_t i = known->count++;
    const bool is_switch = walk->option->type == FB_OPTION_SWITCH;
    known->options[i] = *walk;
    const char *dashed = known->options[i].flag + strspn(walk->flag, "-");
    char *underscored = fb_arena_string(&known->arena, dashed);
    if (underscored)
        replace_letter(underscored, '-', '_');
    const struct option spelling = {dashed, is_switch ? optional_argument : required_argument, NULL,
                                    FIRST_CODE + (int)i};
    known->spellings[2 * i] = known->spellings[2 * i + 1] = spelling;
    known->spellings[2 * i + 1].name = underscored;
    if (letter_of(walk->option))
        fb_text_printf(&known->letters, "%c%s", letter_of(walk->option), is_switch ? "::" : ":");
}

static bool make_grammar(grammar *known, const fb_command *command)
{
    size_t count = 0;
    for (fb_option_walk walk = {.command = command}; fb_option_next(&walk);)
        count++;
    known->options = fb_arena_alloc(&known->arena, count, sizeof *known->options);
    known->spellings = fb_arena_zero(&known->arena, 2 * count + 1, sizeof *known->spellings);
    fb_text_add(&known->letters, "-:"); /* operands come back in order, and nothing is printed */
    for (fb_option_walk walk = {.command = command}; !known->arena.failed && fb_option_next(&walk);)
        add_option(known, &walk);
    return !known->arena.failed && !known->letters.failed;
}

/* NULL for an abbreviation too: a script that used one would break when an option is added. */
static const fb_option_walk *option_of(const grammar *known, int code, const char *word)
{
    for (size_t i = 0; i < known->count; i++) {
        const fb_option_walk *walk = &known->options[i];
        if (code == FIRST_CODE + (int)i)
            return strcspn(word + 2, "=") == strlen(walk->option->name) ? walk : NULL;
        if (code == letter_of(walk->option))
            return walk;
    }
    return NULL;
}

static fb_status take_value(fb_call *call, const fb_option_walk *walk, const char *value,
                            fb_error *error)
{
    fb_option as_flag = *walk->option;
    if (!walk->group) /* a shared option is refused in the same words as in a config */
        as_flag.name = walk->flag;
    if (as_flag.type == FB_OPTION_SWITCH) {
        bool on = true;
        if (value && !fb_parse_switch(value, &on))
            return FB_FAIL(error, FB_INVALID, "%s is a switch, and cannot be '%s'", walk->flag,
                           value);
        value = on ? "yes" : "no";
    }
    FB_TRY(fb_option_parse(&as_flag, value, &(fb_option_value){0}, error));
    if (!(as_flag.flags & FB_OPTION_REPEATS) && was_given(call, walk->option))
        return FB_FAIL(error, FB_INVALID, "%s is given twice", walk->flag);
    fb_given *given = &call->given[call->given_count++];
    *given = (fb_given){walk->option, walk->group, .value = value};
    memcpy(given->flag, walk->flag, sizeof given->flag);
    return FB_OK;
}

static fb_status take_option(fb_call *call, const grammar *known, int code, const char *word,
                             fb_error *error)
{
    const fb_option_walk *walk = option_of(known, code == ':' ? optopt : code, word);
    if (!walk)
        return refuse_unknown(call->command, word, error);
    if (code == ':')
        return FB_FAIL(error, FB_INVALID, "%s needs a value: %s %s", word, word,
                       fb_option_placeholder(walk->option));
    const bool after_equals = word[1] != '-' && word[2] == '='; /* as in -k=5 */
    return take_value(call, walk, after_equals ? word + 3 : optarg, error);
}

/* argv[0] is the last word of the command's name. */
static fb_status read_words(fb_call *call, const grammar *known, int argc, char **argv,
                            fb_error *error)
{
    optind = 0; /* starts getopt afresh */
    for (int at = 1;; at = optind) {
        const int code = getopt_long(argc, argv, known->letters.data, known->spellings, NULL);
        if (code == -1)
            break;
        if (code == OPERAND_CODE)
            call->operands[call->operand_count++] = optarg;
        else
            FB_TRY(take_option(call, known, code, argv[at], error));
    }
    while (optind < argc) /* after "--" */
        call->operands[call->operand_count++] = argv[optind++];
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
        if ((walk.option->flags & FB_OPTION_REQUIRED) && !was_given(call, walk.option))
            return FB_FAIL(error, FB_INVALID, "%s needs %s %s", command->name, walk.flag,
                           fb_option_placeholder(walk.option));
    }
    return FB_OK;
}

fb_status fb_call_parse(fb_call *call, char **words, size_t count, fb_error *error)
{
    call->operands = fb_alloc_zero(count, sizeof *call->operands);
    call->given = fb_alloc_zero(count, sizeof *call->given);
    call->operand_count = call->given_count = 0;
    grammar known = {0};
    const fb_status status = call->operands && call->given && make_grammar(&known, call->command)
                                 ? read_words(call, &known, (int)count + 1, words - 1, error)
                                 : FB_OUT_OF_MEMORY(error);
    fb_text_free(&known.letters);
    fb_arena_free(&known.arena);
    return status == FB_OK ? check_complete(call, error) : status;
}

void fb_call_free(fb_call *call)
{
    free(call->operands);
    free(call->given);
    *call = (fb_call){0};
}
