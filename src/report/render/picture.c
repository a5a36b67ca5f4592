#include "report/render/picture.h"

#include "report/render/escape.h"

#include <string.h>

void fb_script_set_text(fb_text *script, const char *array, size_t index, const char *text)
{
    fb_text_printf(script, "%s[%zu] = ", array, index + 1);
    fb_escape_gnuplot(script, text);
    fb_text_add(script, "\n");
}

void fb_script_set_list(fb_text *script, const char *array, const fb_strings *list)
{
    fb_text_printf(script, "\n%s_count = %zu\narray %s[%zu]\n", array, list->count, array,
                   fb_max_size(list->count, 1));
    for (size_t i = 0; i < list->count; i++)
        fb_script_set_text(script, array, i, list->items[i]);
}

void fb_picture_start_script(fb_arena *arena, const fb_picture *picture, const fb_look *look,
                             fb_text *script)
{
    fb_text_printf(script,
                   "# To draw this again, run `gnuplot %s.gp` in this folder.\n"
                   "set encoding utf8\nname = '%s'\n\n"
                   "width = %.4f\nfont_size = %.2f\ngrey = %d\ndots_per_inch = %d\n",
                   picture->name, picture->name, look->width, look->font_size, look->grey,
                   look->for_journal ? 300 : 200);
    fb_strings heading = {0};
    if (!look->for_journal)
        fb_strings_wrap(arena, &heading, picture->title,
                        (size_t)(0.8 * look->width / fb_look_character(look)));
    fb_script_set_list(script, "heading", &heading);
}

const char *fb_picture_caption(fb_arena *arena, const fb_picture *picture)
{
    const size_t length = strlen(picture->title);
    const bool ended = length && picture->title[length - 1] == '.';
    return fb_words_join(arena, fb_words(arena, "%s%s", picture->title, ended ? "" : "."), " ",
                         fb_strings_join(arena, &picture->notes, " "));
}

void fb_picture_latex(fb_arena *arena, const fb_picture *picture, fb_text *out)
{
    fb_text_printf(out,
                   "%% Needs \\usepackage{graphicx}, and this folder in \\graphicspath\n"
                   "\\begin{figure}\n\\centering\n\\includegraphics{%s.pdf}\n\\caption{",
                   picture->name);
    fb_escape_latex(out, fb_picture_caption(arena, picture));
    fb_text_printf(out, "}\n\\label{fig:%s}\n\\end{figure}\n", picture->name);
}
