#include "index/backend.h"

#include "core/text.h"

#include <stdio.h>

static fb_status check_name(const char *what, const char *const *names, const char *typed,
                            fb_error *error)
{
    fb_speller speller = {.typed = typed};
    for (; *names; names++) {
        if (strcmp(*names, typed) == 0)
            return FB_OK;
        fb_speller_offer(&speller, *names);
    }
    return FB_FAIL(error, FB_INVALID, "unknown %s '%s'; did you mean '%s'?", what, typed,
                   speller.nearest);
}

fb_status fb_backend_check(const fb_backend *backend, const fb_index_options *options,
                           fb_error *error)
{
    const fb_metric_id metric = options->metric;
    if (backend->only_euclidean && metric != FB_METRIC_euclidean && metric != FB_METRIC_cosine)
        return FB_FAIL(error, FB_INVALID,
                       "%s takes only the metrics euclidean and cosine, not %s; an exact method "
                       "such as knn-fast takes them all",
                       backend->name, fb_metrics[metric].name);
    return backend->check ? backend->check(options, error) : FB_OK;
}

fb_status fb_check_kernel_name(const char *const *names, const char *kernel, fb_error *error)
{
    return kernel && *kernel ? check_name("kernel", names, kernel, error) : FB_OK;
}

/* Copies the route's first word, and returns the rest. */
static const char *next_word(const char *route, char *word, size_t size)
{
    const size_t length = strcspn(route, "+");
    snprintf(word, size, "%.*s", (int)length, route);
    return route + length + (route[length] == '+');
}

fb_status fb_check_route(const char *const *names, const char *route, fb_error *error)
{
    for (char word[64]; *route;) {
        route = next_word(route, word, sizeof word);
        FB_TRY(check_name("route", names, word, error));
    }
    return FB_OK;
}

bool fb_route_has(const char *route, const char *word)
{
    for (char own[64]; *route;) {
        route = next_word(route, own, sizeof own);
        if (strcmp(own, word) == 0)
            return true;
    }
    return false;
}
