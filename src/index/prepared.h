/* An index over prepared rows (metric/form.h), wrapped so that callers give it rows and queries as
 * they are. Where a metric is the Euclidean distance of its prepared rows, or half of it, the inner
 * index is Euclidean, with every filter and bound that the back end has for that. */
#ifndef FB_INDEX_PREPARED_H
#define FB_INDEX_PREPARED_H

#include "index/backend.h"

/* Indexes rows that are prepared and checked, on one process or on ranks. */
typedef fb_status fb_inner_builder(const fb_backend *backend, fb_matrix rows,
                                   const fb_index_options *options, fb_index **index,
                                   fb_context *context, fb_error *error);

static inline bool fb_needs_preparing(const fb_metric *metric)
{
    return metric->form != FB_AS_GIVEN || (metric->traits & FB_ANY_REDUCTION);
}

/* Checks the rows too. */
fb_status fb_prepared_index_build(fb_inner_builder *builder, const fb_backend *backend,
                                  fb_matrix rows, const fb_index_options *options, fb_index **built,
                                  fb_context *context, fb_error *error);

/* The back end's own index, which is `index` itself unless that is wrapped. If it was built with
 * `by_formula`, its rows are prepared and its metric is the one that was asked for. */
const fb_index *fb_inner_index(const fb_index *index);

#endif
