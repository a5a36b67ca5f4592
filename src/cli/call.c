/* What a command asks of its parsed line. */
#include "cli/options.h"

#include <string.h>

const char *fb_call_next(const fb_call *call, const char *name, size_t *position)
{
    while (*position < call->given_count) {
        const fb_given *given = &call->given[(*position)++];
        if (strcmp(given->option->name, name) == 0)
            return given->value;
    }
    return NULL;
}

static const fb_option *find_option(const fb_call *call, const char *name)
{
    for (fb_option_walk walk = {.command = call->command}; fb_option_next(&walk);) {
        if (strcmp(walk.option->name, name) == 0)
            return walk.option;
    }
    return NULL;
}

const char *fb_call_value(const fb_call *call, const char *name)
{
    const char *value = fb_call_next(call, name, &(size_t){0});
    const fb_option *option = find_option(call, name);
    return value || !option ? value : option->preset;
}

static fb_option_value parsed(const fb_call *call, const char *name)
{
    fb_option_value value = {0};
    const char *text = fb_call_value(call, name);
    const fb_option *option = find_option(call, name);
    if (text && option)
        fb_option_parse(option, text, &value, NULL);
    return value;
}

uint64_t fb_call_integer(const fb_call *call, const char *name)
{
    return parsed(call, name).integer;
}

double fb_call_number(const fb_call *call, const char *name)
{
    return parsed(call, name).number;
}

bool fb_call_switch(const fb_call *call, const char *name)
{
    return parsed(call, name).number != 0;
}
