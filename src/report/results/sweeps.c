#include "report/results/sweeps.h"

#include <string.h>

static const char *setting_name(fb_arena *arena, const char *word)
{
    return fb_words(arena, "%.*s", (int)strcspn(word, "="), word);
}

/* The parameter with the most values among the variants of a method, or "". */
static const char *swept_parameter(fb_arena *arena, const fb_group_grid *grid, const fb_group *of)
{
    fb_strings words = {0};
    for (size_t i = 0; i < grid->group_count; i++) {
        const fb_group *group = &grid->groups[i];
        if (group->method_order != of->method_order)
            continue;
        const fb_strings own = fb_strings_split(arena, group->variant + strlen(group->method), " ");
        for (size_t word = 0; word < own.count; word++)
            fb_strings_include(arena, &words, own.items[word]);
    }
    const char *swept = "";
    for (size_t i = 0, most = 0; i < words.count; i++) {
        const char *name = setting_name(arena, words.items[i]);
        size_t count = 0;
        for (size_t other = 0; other < words.count; other++)
            count += strncmp(words.items[other], words.items[i], strlen(name) + 1) == 0;
        if (count > most) {
            most = count;
            swept = name;
        }
    }
    return swept;
}

const char *fb_variant_without_sweep(fb_arena *arena, const fb_group_grid *grid,
                                     const fb_group *group)
{
    const char *swept = swept_parameter(arena, grid, group), *name = group->method;
    const fb_strings words = fb_strings_split(arena, group->variant + strlen(group->method), " ");
    for (size_t i = 0; i < words.count; i++) {
        if (strcmp(setting_name(arena, words.items[i]), swept) != 0)
            name = fb_words_join(arena, name, " ", words.items[i]);
    }
    return name;
}
