#include "report/render/gnuplot.h"

#include "core/process.h"

#include <errno.h>
#include <string.h>

#define OLDEST "5.4"

static const char *last_line(fb_text *text)
{
    while (text->length > 0 && text->data[text->length - 1] == '\n')
        text->data[--text->length] = '\0';
    if (text->length == 0)
        return "no message";
    const char *before = strrchr(text->data, '\n');
    return before ? before + 1 : text->data;
}

/* Asked only after a failure, since an older one draws some of the figures. */
static bool is_too_old(void)
{
    const fb_process gnuplot = {.arguments = (const char *const[]){"gnuplot", "--version", NULL},
                                .errors = FB_WITH_OUTPUT,
                                .no_input = true};
    fb_text said = {0};
    fb_process_capture(gnuplot, &said, &(int){0});
    const char *text = fb_text_string(&said);
    const bool old = strncmp(text, "gnuplot ", 8) == 0 && strverscmp(text + 8, OLDEST) < 0;
    fb_text_free(&said);
    return old;
}

fb_status fb_gnuplot_run(const char *folder, const char *script, fb_error *error)
{
    const fb_process gnuplot = {
        .arguments = (const char *const[]){"gnuplot", "--default-settings", script, NULL},
        .directory = folder,
        .errors = FB_WITH_OUTPUT,
        .no_input = true};
    fb_text messages = {0};
    int wait_status = 0;
    const int cause = fb_process_capture(gnuplot, &messages, &wait_status);
    fb_status status = FB_OK;
    if (cause)
        status = FB_FAIL(error, FB_UNAVAILABLE,
                         "no figures were drawn, because gnuplot cannot be started (%s); install "
                         "it (the package gnuplot-nox)",
                         cause == ENOENT ? "it is missing" : strerror(cause));
    else if (wait_status != 0 && is_too_old())
        status = FB_FAIL(error, FB_UNAVAILABLE,
                         "no figures were drawn, because they need gnuplot " OLDEST " or later");
    else if (wait_status != 0)
        status = FB_FAIL(error, FB_IO, "gnuplot could not draw %s/%s: %s", folder, script,
                         last_line(&messages));
    fb_text_free(&messages);
    return status;
}
