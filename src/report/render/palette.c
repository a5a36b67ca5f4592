#include "report/render/palette.h"

#include "studies/presentation.h"

fb_palette fb_palette_make(fb_arena *arena, const fb_strings *methods)
{
    const size_t built_in = fb_built_in_count();
    fb_palette palette = {arena, .taken = fb_arena_zero(arena, built_in, sizeof(bool))};
    for (size_t i = 0; i < built_in; i++) {
        const bool present = fb_strings_find(methods, fb_built_in_name(i)) < methods->count;
        fb_strings_add(arena, &palette.owners, present ? fb_built_in_name(i) : "");
    }
    return palette;
}

size_t fb_palette_style(fb_palette *palette, const char *method, const char *series)
{
    const size_t built_in = fb_built_in_count();
    fb_strings *owners = &palette->owners;
    if (palette->arena->failed)
        return 0;
    size_t style = fb_strings_find(owners, series);
    if (style == owners->count) {
        style = fb_strings_find(owners, method);
        if (style >= built_in || palette->taken[style])
            style = fb_strings_find(owners, "");
    }
    if (style < built_in)
        palette->taken[style] = true;
    if (style < owners->count)
        owners->items[style] = series;
    else
        fb_strings_add(palette->arena, owners, series);
    return style;
}
