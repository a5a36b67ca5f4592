/* OPF learning (Papa, Falcao and Suzuki, 2009): misclassified evaluation rows change places with
 * random training rows that are no prototypes. The first round that scores best is kept. */
#include "core/memory.h"
#include "core/random.h"
#include "learners/opf/rounds.h"
#include "methods/accuracy.h"

#include <math.h>
#include <stdlib.h>

enum { MOST_ROUNDS = 11 };

static const double least_change = 0.0001;

/* `spare` has room for the training rows. Returns how many rows moved. */
static size_t swap_missed_rows(fb_rounds *rounds, uint32_t *spare, fb_random *random)
{
    const fb_forest *forest = fb_trained_forest(&rounds->model);
    size_t left = 0, moved = 0;
    for (uint32_t row = 0; row < forest->rows; row++) {
        spare[left] = row;
        left += !forest->prototypes[row];
    }
    for (size_t place = 0; place < rounds->evaluation_rows && left > 0; place++) {
        if (!fb_rounds_missed(rounds, place))
            continue;
        uint32_t *drawn = &spare[fb_random_below(random, left)];
        const uint32_t leaving = rounds->training[*drawn];
        rounds->training[*drawn] = rounds->evaluation[place];
        rounds->evaluation[place] = leaving;
        *drawn = spare[--left];
        moved++;
    }
    return moved;
}

static void report(const fb_rounds *rounds, size_t best_round)
{
    fb_trained *result = rounds->result;
    size_t swapped = 0;
    for (size_t row = 0; row < result->rows.rows; row++)
        swapped += result->own.origins[row] >= rounds->given.rows.rows;
    fb_trained_summarise(result, "kept %zu rows, %zu of them evaluation rows (round %zu of %zu)",
                         result->rows.rows, swapped, best_round, rounds->count);
}

static fb_status play(fb_rounds *rounds, uint32_t *spare, fb_error *error)
{
    fb_random random = {fb_seed_for(rounds->given.params.seed, 0)};
    double best = -INFINITY, previous = -INFINITY;
    size_t best_round = 0;
    for (bool settled = false; !settled && rounds->count < MOST_ROUNDS;) {
        FB_TRY(fb_rounds_play(rounds, error));
        settled = fabs(rounds->accuracy - previous) <= least_change ||
                  swap_missed_rows(rounds, spare, &random) == 0;
        previous = rounds->accuracy;
        if (rounds->accuracy > best + FB_LEAST_GAIN) {
            best = rounds->accuracy;
            best_round = rounds->count;
            fb_rounds_keep(rounds);
        }
    }
    report(rounds, best_round);
    return FB_OK;
}

static fb_status learn(fb_rounds *rounds, fb_error *error)
{
    uint32_t *spare = fb_alloc(rounds->training_rows, sizeof *spare);
    const fb_status status = spare ? play(rounds, spare, error) : FB_OUT_OF_MEMORY(error);
    free(spare);
    return status;
}

static fb_status fit(fb_trained *trained, fb_context *context, fb_error *error)
{
    return fb_fit_in_rounds(trained, learn, context, error);
}

const fb_learner fb_learner_learn = {
    .name = "learn",
    .summary = "OPF that swaps training rows for the evaluation rows which it misclassifies",
    .abilities = FB_NEEDS_LABELS | FB_HAS_FOREST | FB_NEEDS_EVALUATION,
    .params = {"seed"},
    .fit = fit,
    .predictor = &fb_opf_predictor,
};
