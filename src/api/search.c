#include "api/search.h"

#include "learners/neighbors/recall.h"
#include "metric/check.h"

#include <inttypes.h>

fb_status fb_search_method_find(const char *name, const fb_method **method, fb_error *error)
{
    FB_TRY(fb_method_find(name, method, error));
    if (!((*method)->learner->abilities & FB_FINDS_NEIGHBORS))
        return FB_FAIL(error, FB_INVALID,
                       "%s is a classifier, and finds no neighbours; choose a kNN or RSFK method",
                       name);
    return FB_OK;
}

fb_status fb_search_check(fb_matrix base, const fb_matrix *queries, uint64_t k, fb_error *error)
{
    FB_TRY(fb_check_shape(base, queries, error));
    if (k == 0)
        return FB_FAIL(error, FB_INVALID, "k must be at least 1");
    if (k > (queries ? base.rows : base.rows - 1))
        return FB_FAIL(error, FB_INVALID, "k = %" PRIu64 " is more than the %zu %s", k,
                       queries ? base.rows : base.rows - 1,
                       queries ? "rows to search"
                               : "other rows: in a kNN graph a row is not its own neighbour");
    return FB_OK;
}

fb_status fb_search_once(const fb_method *method, const fb_params *params, fb_matrix base,
                         const fb_matrix *queries, fb_neighbor *found, fb_fit_report *report,
                         fb_context *context, fb_error *error)
{
    fb_trained index;
    FB_TRY(fb_recall_fit(&index, method, params, base, queries, context, error));
    *report = index.report;
    const fb_status status = fb_trained_search(&index, queries, found, context, error);
    fb_trained_free(&index);
    return status;
}
