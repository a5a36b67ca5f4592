/* Agglomerative learning, from LibOPF: misclassified evaluation rows join the training rows, until
 * none is misclassified. */
#include "learners/opf/rounds.h"

/* Returns how many rows moved. */
static size_t move_missed_rows(fb_rounds *rounds)
{
    const size_t before = rounds->evaluation_rows;
    rounds->evaluation_rows = 0;
    for (size_t place = 0; place < before; place++) {
        if (fb_rounds_missed(rounds, place))
            rounds->training[rounds->training_rows++] = rounds->evaluation[place];
        else
            rounds->evaluation[rounds->evaluation_rows++] = rounds->evaluation[place];
    }
    return before - rounds->evaluation_rows;
}

static fb_status agglomerate(fb_rounds *rounds, fb_error *error)
{
    do
        FB_TRY(fb_rounds_play(rounds, error));
    while (move_missed_rows(rounds) > 0);
    fb_rounds_keep(rounds);
    fb_trained_summarise(rounds->result,
                         "kept %zu rows: all %zu training rows, and %zu of the evaluation rows "
                         "(rounds: %zu)",
                         rounds->training_rows, rounds->given.rows.rows,
                         rounds->training_rows - rounds->given.rows.rows, rounds->count);
    return FB_OK;
}

static fb_status fit(fb_trained *trained, fb_context *context, fb_error *error)
{
    return fb_fit_in_rounds(trained, agglomerate, context, error);
}

const fb_learner fb_learner_agglomerative = {
    .name = "agglomerative",
    .summary = "OPF that adds the evaluation rows which it misclassifies",
    .abilities = FB_NEEDS_LABELS | FB_HAS_FOREST | FB_NEEDS_EVALUATION,
    .fit = fit,
    .predictor = &fb_opf_predictor,
};
