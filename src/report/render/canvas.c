#include "report/render/canvas.h"

#include "report/render/escape.h"

void fb_canvas_line(fb_canvas *canvas, fb_spot from, fb_spot to, double weight)
{
    fb_strings_add(canvas->arena, &canvas->commands,
                   fb_words(canvas->arena,
                            "set arrow from %.4f, %.4f to %.4f, %.4f nohead front linewidth %.2f",
                            from.x, from.y, to.x, to.y, weight));
}

void fb_canvas_box(fb_canvas *canvas, fb_spot corner, fb_spot opposite, double shade)
{
    fb_strings_add(canvas->arena, &canvas->commands,
                   fb_words(canvas->arena,
                            "set object rectangle from %.4f, %.4f to %.4f, %.4f "
                            "fillcolor rgb shade(%.4f) fillstyle solid noborder",
                            corner.x, corner.y, opposite.x, opposite.y, shade));
}

void fb_canvas_text(fb_canvas *canvas, fb_spot at, const char *text, fb_lettering lettering)
{
    static const char *const sides[] = {
        [FB_CENTRED] = "center", [FB_STARTS_THERE] = "left", [FB_ENDS_THERE] = "right"};
    fb_text command = {0};
    fb_text_add(&command, "set label ");
    fb_escape_gnuplot(&command, text);
    fb_text_printf(&command, " at %.4f, %.4f %s%s%s font small(%.2f) front noenhanced", at.x, at.y,
                   sides[lettering.align], lettering.upright ? " rotate by 90" : "",
                   lettering.white ? " textcolor rgb 'white'" : "", 1 - lettering.shrink);
    fb_strings_add(canvas->arena, &canvas->commands, fb_words_keep(canvas->arena, &command));
}

double fb_canvas_room(const fb_canvas *canvas, const fb_strings *texts)
{
    size_t longest = 0;
    for (size_t i = 0; i < texts->count; i++)
        longest = fb_max_size(longest, fb_words_width(texts->items[i]));
    return ((double)longest + 0.5) * fb_look_character(canvas->look);
}

fb_picture fb_canvas_picture(const fb_canvas *canvas, double height)
{
    fb_picture picture = canvas->picture;
    if (canvas->commands.count == 0)
        return picture;
    fb_text script = {0};
    fb_picture_start_script(canvas->arena, &picture, canvas->look, &script);
    fb_text_printf(&script, "\ncanvas_height = %.4f\nload 'styles.gp'\n\n", height);
    for (size_t i = 0; i < canvas->commands.count; i++)
        fb_text_printf(&script, "%s\n", canvas->commands.items[i]);
    fb_text_add(&script, "\nload 'canvas.gp'\n");
    picture.script = fb_words_keep(canvas->arena, &script);
    return picture;
}
