#include "studies/presentation.h"

#include "methods/method.h"

#include <strings.h>

fb_status fb_find_score(const fb_presentation *view, const char *name, const char **column,
                        fb_error *error)
{
    fb_text scores = {0};
    *column = "";
    for (size_t i = 0; i < FB_MAX_MEASURES && view->measures[i].column && !**column; i++) {
        const fb_measure *measure = &view->measures[i];
        if (!measure->tested)
            continue;
        fb_text_printf(&scores, "%s%s", scores.length ? ", " : "", measure->column);
        if (!*name || strcasecmp(name, measure->column) == 0)
            *column = measure->column;
    }
    fb_status status = FB_OK;
    if (*name && !**column)
        status = scores.length ? FB_FAIL(error, FB_INVALID, "measure must be one of %s, not '%s'",
                                         fb_text_string(&scores), name)
                               : FB_FAIL(error, FB_INVALID, "this study has no choice of measure");
    fb_text_free(&scores);
    return status;
}

size_t fb_built_in_count(void)
{
    return fb_method_count;
}

const char *fb_built_in_name(size_t index)
{
    return fb_methods[index].info.name;
}

bool fb_learners_differ(const char *method, const char *other)
{
    const fb_method *ours, *theirs;
    fb_error external;
    return fb_method_find(method, &ours, &external) == FB_OK &&
           fb_method_find(other, &theirs, &external) == FB_OK && ours->learner != theirs->learner;
}
