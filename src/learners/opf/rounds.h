/* The loop of the learners that choose their rows: train plain OPF on some of the training and
 * evaluation rows, classify others, and choose again. */
#ifndef FB_LEARNERS_OPF_ROUNDS_H
#define FB_LEARNERS_OPF_ROUNDS_H

#include "learners/opf/supervised.h"

/* Rows are numbered as for fb_trained_select, and start out as they were given. */
typedef struct {
    fb_trained given;
    uint32_t *training, *evaluation;
    size_t training_rows, evaluation_rows; /* `training` has room for both */

    /* The last round. */
    size_t count;
    fb_trained model;
    fb_neighbor *winners; /* by place in `evaluation` */
    int32_t *predicted;
    fb_own_rows queries;
    double accuracy;

    fb_trained *result;
    fb_context *context;
} fb_rounds;

/* Plays rounds until it stops, and keeps at least one. */
typedef fb_status fb_round_strategy(fb_rounds *rounds, fb_error *error);

fb_status fb_fit_in_rounds(fb_trained *trained, fb_round_strategy *strategy, fb_context *context,
                           fb_error *error);

/* Trains on `training`, and classifies `evaluation` if it holds any row. */
fb_status fb_rounds_play(fb_rounds *rounds, fb_error *error);

static inline bool fb_rounds_missed(const fb_rounds *rounds, size_t place)
{
    return rounds->predicted[place] != rounds->queries.labels[place];
}

/* Moves the last round's model into `result`. */
void fb_rounds_keep(fb_rounds *rounds);

#endif
