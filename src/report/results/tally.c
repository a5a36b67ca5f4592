#include "report/results/tally.h"

#include "report/render/wording.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

size_t fb_tally_add(fb_tally *tally, size_t row, const char *format, ...)
{
    char *key;
    va_list arguments;
    va_start(arguments, format);
    const int length = vasprintf(&key, format, arguments);
    va_end(arguments);
    int32_t number = -1;
    if (length >= 0) {
        number = fb_dictionary_add(&tally->keys, key, (size_t)length);
        free(key);
    }
    tally->arena->failed |= number < 0;
    if (tally->arena->failed || !fb_arena_reserve(tally->arena, &tally->items, &tally->capacity,
                                                  tally->keys.count, sizeof *tally->items))
        return SIZE_MAX;
    if ((size_t)number == tally->count)
        tally->items[tally->count++].first_row = row;
    tally->items[number].rows++;
    return (size_t)number;
}

void fb_tally_finish(fb_tally *tally)
{
    fb_dictionary_free(&tally->keys);
}
