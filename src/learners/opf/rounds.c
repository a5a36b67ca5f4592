#include "learners/opf/rounds.h"

#include "core/memory.h"
#include "methods/accuracy.h"

static fb_status evaluate(fb_rounds *rounds, fb_error *error)
{
    const size_t count = rounds->evaluation_rows;
    fb_own_rows_free(&rounds->queries);
    FB_TRY(fb_own_rows_gather(&rounds->queries, &rounds->given, rounds->evaluation, count,
                              rounds->context, error));
    const fb_matrix queries = {rounds->queries.values, count, rounds->given.rows.features};
    FB_TRY(fb_trained_predict(&rounds->model, queries, rounds->winners, rounds->predicted,
                              rounds->context, error));
    fb_scores scores;
    FB_TRY(fb_score(rounds->queries.labels, rounds->predicted, count, rounds->given.classes,
                    &scores, error));
    rounds->accuracy = scores.opf_accuracy;
    return FB_OK;
}

fb_status fb_rounds_play(fb_rounds *rounds, fb_error *error)
{
    rounds->count++;
    fb_trained_free(&rounds->model);
    FB_TRY(fb_trained_select(&rounds->model, &rounds->given, rounds->training,
                             rounds->training_rows, rounds->context, error));
    FB_TRY(fb_opf_fit(&rounds->model, rounds->context, error));
    return rounds->evaluation_rows > 0 ? evaluate(rounds, error) : FB_OK;
}

void fb_rounds_keep(fb_rounds *rounds)
{
    fb_trained_free(rounds->result);
    *rounds->result = rounds->model;
    rounds->model = (fb_trained){0};
}

fb_status fb_fit_in_rounds(fb_trained *trained, fb_round_strategy *strategy, fb_context *context,
                           fb_error *error)
{
    const size_t rows = trained->rows.rows, others = trained->extra.rows.rows;
    fb_arena arena = {0};
    fb_rounds rounds = {
        .given = *trained,
        .training = fb_arena_alloc(&arena, rows + others, sizeof(uint32_t)),
        .evaluation = fb_arena_alloc(&arena, others, sizeof(uint32_t)),
        .training_rows = rows,
        .evaluation_rows = others,
        .winners = fb_arena_alloc(&arena, others, sizeof(fb_neighbor)),
        .predicted = fb_arena_alloc(&arena, others, sizeof(int32_t)),
        .result = trained,
        .context = context,
    };
    for (size_t i = 0; !arena.failed && i < rows + others; i++)
        *(i < rows ? &rounds.training[i] : &rounds.evaluation[i - rows]) = (uint32_t)i;
    const fb_status status = arena.failed ? FB_OUT_OF_MEMORY(error) : strategy(&rounds, error);
    trained->report.rounds = rounds.count;
    fb_trained_free(&rounds.model);
    fb_own_rows_free(&rounds.queries);
    fb_arena_free(&arena);
    return status;
}
