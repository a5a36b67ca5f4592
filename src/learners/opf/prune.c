/* Pruning (Papa, Cappabianco and Falcao, 2010): only the rows on the paths that win evaluation rows
 * are kept, round after round, while accuracy stays near the unpruned model's. */
#include "core/memory.h"
#include "learners/opf/rounds.h"

#include <stdlib.h>

enum { MOST_ROUNDS = 100 };

/* Equal accuracies may be summed in different orders. */
static const double rounding = 1e-12;

/* `marks` has room for the rows, and after them for the classes. */
static void drop_unused_rows(fb_rounds *rounds, bool *marks)
{
    const fb_forest *forest = fb_trained_forest(rounds->result);
    bool *class_marks = marks + forest->rows;
    memset(marks, 0, (forest->rows + rounds->given.classes) * sizeof *marks);
    for (size_t place = 0; place < rounds->evaluation_rows; place++) {
        uint32_t row = rounds->winners[place].row;
        for (; row != FB_NO_ROW && !marks[row]; row = forest->predecessors[row])
            marks[row] = class_marks[forest->labels[row]] = true;
    }
    rounds->training_rows = 0;
    for (size_t row = 0; row < forest->rows; row++) {
        if (marks[row] || (forest->prototypes[row] && !class_marks[forest->labels[row]]))
            rounds->training[rounds->training_rows++] = rounds->training[row];
    }
}

static fb_status play(fb_rounds *rounds, bool *marks, fb_error *error)
{
    FB_TRY(fb_rounds_play(rounds, error));
    const double unpruned = rounds->accuracy, most_loss = rounds->given.params.max_loss + rounding;
    double kept;
    do {
        kept = rounds->accuracy;
        fb_rounds_keep(rounds);
        drop_unused_rows(rounds, marks);
        if (rounds->count > MOST_ROUNDS || rounds->training_rows == rounds->result->rows.rows)
            break;
        FB_TRY(fb_rounds_play(rounds, error));
    } while (unpruned - rounds->accuracy <= most_loss);
    fb_trained_summarise(rounds->result,
                         "kept %zu of %zu rows; OPF accuracy on the evaluation rows went from %.4f "
                         "to %.4f",
                         rounds->result->rows.rows, rounds->given.rows.rows, unpruned, kept);
    return FB_OK;
}

static fb_status prune(fb_rounds *rounds, fb_error *error)
{
    bool *marks = fb_alloc(rounds->training_rows + rounds->given.classes, sizeof *marks);
    const fb_status status = marks ? play(rounds, marks, error) : FB_OUT_OF_MEMORY(error);
    free(marks);
    return status;
}

static fb_status fit(fb_trained *trained, fb_context *context, fb_error *error)
{
    return fb_fit_in_rounds(trained, prune, context, error);
}

const fb_learner fb_learner_prune = {
    .name = "prune",
    .summary = "OPF without the rows that no evaluation row needs",
    .abilities = FB_NEEDS_LABELS | FB_HAS_FOREST | FB_NEEDS_EVALUATION,
    .params = {"max_loss"},
    .fit = fit,
    .predictor = &fb_opf_predictor,
};
