/* Semi-supervised OPF (Amorim, Falcao and Carvalho, 2014). Labels spread from some roots along the
 * minimum spanning tree of all rows, and plain OPF is then trained on that same tree. */
#include "core/clock.h"
#include "core/memory.h"
#include "graph/minimax.h"
#include "learners/opf/supervised.h"

#include <stdlib.h>

/* Marks roots among the labelled rows, at least one of them. */
typedef fb_status root_rule(const fb_trained *labelled, uint8_t *roots, fb_context *context,
                            fb_error *error);

static fb_status root_at_every_row(const fb_trained *labelled, uint8_t *roots, fb_context *context,
                                   fb_error *error)
{
    (void)context, (void)error;
    memset(roots, 1, labelled->rows.rows);
    return FB_OK;
}

static fb_status root_at_prototypes(const fb_trained *labelled, uint8_t *roots, fb_context *context,
                                    fb_error *error)
{
    fb_trained alone = *labelled;
    const fb_status status = fb_opf_span(&alone, context, error);
    if (status == FB_OK) {
        fb_forest *forest = alone.state;
        const size_t count = fb_forest_mark(forest, alone.labels, fb_context_threads(context));
        memcpy(roots, forest->prototypes, forest->rows);
        roots[0] |= count == 0; /* with one class, any root will do */
    }
    fb_trained_free(&alone);
    return status;
}

static void inherit_labels(const uint32_t *predecessors, size_t rows, int32_t *labels)
{
    for (size_t row = 0; row < rows; row++)
        labels[row] = predecessors[row] == FB_NO_ROW ? labels[row] : -1;
    for (uint32_t row = 0; row < rows; row++) {
        uint32_t known = row;
        while (labels[known] < 0)
            known = predecessors[known];
        for (uint32_t on_path = row; on_path != known; on_path = predecessors[on_path])
            labels[on_path] = labels[known];
    }
}

static void report(fb_trained *all, const fb_trained *given)
{
    size_t relabelled = 0;
    for (size_t row = 0; row < given->rows.rows; row++)
        relabelled += all->labels[row] != given->labels[row];
    all->report.relabelled = relabelled;
    fb_trained_summarise(all, "%zu unlabelled rows took labels from %zu labelled ones",
                         given->extra.rows.rows, given->rows.rows);
    if (relabelled > 0)
        fb_trained_warn(all,
                        "learner semi relabelled %zu of the %zu labelled rows, which can ruin the "
                        "model; semi-anchored keeps every given label",
                        relabelled, given->rows.rows);
}

static fb_status spread(fb_trained *trained, root_rule *mark_roots, uint8_t *roots,
                        fb_context *context, fb_error *error)
{
    const fb_trained given = *trained;
    const size_t rows = given.rows.rows + given.extra.rows.rows;
    FB_TRY(mark_roots(&given, roots, context, error));
    FB_TRY(fb_trained_select(trained, &given, NULL, rows, context, error));
    FB_TRY(fb_opf_span(trained, context, error));

    const double start = fb_now();
    fb_forest *forest = trained->state;
    FB_TRY(fb_minimax_paths(forest->edges, rows, roots, NULL, forest->predecessors,
                            fb_context_threads(context), error));
    inherit_labels(forest->predecessors, rows, trained->own.labels);
    fb_trace_phase(&context->trace, "labels", start);
    report(trained, &given);
    return fb_opf_propagate(trained, context, error);
}

static fb_status fit_from(fb_trained *trained, root_rule *mark_roots, fb_context *context,
                          fb_error *error)
{
    uint8_t *roots = fb_alloc_zero(trained->rows.rows + trained->extra.rows.rows, sizeof *roots);
    const fb_status status =
        roots ? spread(trained, mark_roots, roots, context, error) : FB_OUT_OF_MEMORY(error);
    free(roots);
    return status;
}

static fb_status fit_as_published(fb_trained *trained, fb_context *context, fb_error *error)
{
    return fit_from(trained, root_at_prototypes, context, error);
}

static fb_status fit_anchored(fb_trained *trained, fb_context *context, fb_error *error)
{
    return fit_from(trained, root_at_every_row, context, error);
}

const fb_learner fb_learner_semi = {
    .name = "semi",
    .summary = "labels spread from the prototypes, as in LibOPF; it can relabel labelled rows",
    .abilities = FB_NEEDS_LABELS | FB_HAS_FOREST | FB_TAKES_UNLABELLED,
    .fit = fit_as_published,
    .predictor = &fb_opf_predictor,
};

const fb_learner fb_learner_semi_anchored = {
    .name = "semi-anchored",
    .summary = "labels spread from every labelled row to the unlabelled ones",
    .abilities = FB_NEEDS_LABELS | FB_HAS_FOREST | FB_TAKES_UNLABELLED,
    .fit = fit_anchored,
    .predictor = &fb_opf_predictor,
};
