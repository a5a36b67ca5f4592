#include "index/index.h"

#include "metric/check.h"

fb_status fb_index_check(const fb_index *index, fb_matrix queries, fb_context *context,
                         fb_error *error)
{
    return (index->ops->check ? index->ops->check : fb_index_check_on_host)(index, queries, context,
                                                                            error);
}

fb_status fb_index_check_on_host(const fb_index *index, fb_matrix queries, fb_context *context,
                                 fb_error *error)
{
    const float own = fb_magnitude(queries, fb_context_threads(context));
    return fb_check_magnitude(index->metric, index->rows, &queries,
                              own <= index->magnitude ? index->magnitude : own, error);
}

void fb_index_free(fb_index *index)
{
    if (index)
        index->ops->free(index);
}

void fb_row_costs_free(const fb_index *index, fb_row_costs *costs)
{
    if (costs)
        index->ops->free_costs(index, costs);
}
