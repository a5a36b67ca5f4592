#include "report/results/look.h"

#include "harness/plan/keys.h"

/* `number` is 0 if neither the choice nor the config sets the key. */
static fb_status read_key(const fb_results *results, const char *key, const char *chosen,
                          double *number, fb_error *error)
{
    const char *text = chosen ? chosen : fb_results_fact(results, "experiment.%s", key);
    fb_option_value value = {0};
    if (*text &&
        fb_option_parse(fb_option_find(fb_common_keys, key), text, &value, error) != FB_OK) {
        fb_error_prefix(error, "%s/" FB_MANIFEST_FILE ": %s", results->store.folder, key);
        return FB_INVALID;
    }
    *number = value.number;
    return FB_OK;
}

fb_status fb_choose_look(const fb_results *results, const fb_look_choice *choice, fb_look *look,
                         fb_error *error)
{
    const double millimetres_per_inch = 25.4;
    double width, style, font_size;
    FB_TRY(read_key(results, "figure_width", choice->width, &width, error));
    FB_TRY(read_key(results, "figure_style", choice->style, &style, error));
    FB_TRY(read_key(results, "font_size", choice->font_size, &font_size, error));
    *look = FB_DEFAULT_LOOK;
    look->for_journal = width > 0;
    look->grey = style > 0;
    if (width > 0)
        look->width = width / millimetres_per_inch;
    if (font_size > 0)
        look->font_size = font_size;
    return FB_OK;
}
