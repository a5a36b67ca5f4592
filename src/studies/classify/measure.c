/* The timed part of a cell: training and prediction. */
#include "studies/classify/classify.h"

#include "core/clock.h"
#include "methods/trained.h"
#include "studies/external/external.h"

#include <stdlib.h>
#include <string.h>

static void poison_answers(fb_classifying *state)
{
    if (state->found)
        fb_poison(state->found,
                  state->test.rows * fb_trained_width(&state->trained) * sizeof *state->found);
    fb_poison(state->predicted, state->test.rows * sizeof *state->predicted);
}

/* The next model is likely to get this one's memory. */
void fb_classify_poison(void *opaque)
{
    fb_classifying *state = opaque;
    poison_answers(state);
    const fb_trained *trained = &state->trained;
    fb_word_array arrays[FB_CODEC_ARRAYS];
    const fb_model_codec *file = trained->state ? &trained->learner->predictor->file : NULL;
    for (size_t i = file ? file->list_arrays(trained, arrays) : 0; i-- > 0;)
        fb_poison(arrays[i].words, arrays[i].count * sizeof(uint32_t));
}

static fb_status train(fb_classifying *state, const fb_cell *cell, fb_outcome *outcome,
                       fb_error *error)
{
    const fb_method *method;
    FB_TRY(fb_method_find(cell->variant.algorithm, &method, error));
    const double start = fb_now();
    FB_TRY(fb_trained_fit(&state->trained, method, &cell->variant.values,
                          fb_dataset_matrix(&state->train), state->train.labels, cell->context,
                          error));
    outcome->values[FB_CLASSIFY_TRAIN_S] = fb_now() - start;
    const fb_trace trace = fb_context_take_trace(cell->context);
    if (method->info.gpu)
        outcome->values[FB_CLASSIFY_TRAIN_KERNEL_S] = trace.kernel_s;
    fb_outcome_trace(outcome, "train", &trace);
    return FB_OK;
}

static fb_status predict(fb_classifying *state, const fb_cell *cell, fb_outcome *outcome,
                         fb_error *error)
{
    const fb_matrix queries = fb_dataset_matrix(&state->test);
    state->found = fb_alloc(queries.rows, fb_trained_width(&state->trained) * sizeof *state->found);
    state->predicted = fb_alloc(queries.rows, sizeof *state->predicted);
    if (!state->found || !state->predicted)
        return FB_OUT_OF_MEMORY(error);
    poison_answers(state);
    const double start = fb_now();
    FB_TRY(fb_trained_predict(&state->trained, queries, state->found, state->predicted,
                              cell->context, error));
    outcome->values[FB_CLASSIFY_PREDICT_S] = fb_now() - start;
    const fb_trace trace = fb_context_take_trace(cell->context);
    if (cell->variant.gpu)
        outcome->values[FB_CLASSIFY_PREDICT_KERNEL_S] = trace.kernel_s;
    fb_outcome_trace(outcome, "predict", &trace);
    return FB_OK;
}

static fb_status run_command(fb_classifying *state, const fb_cell *cell, fb_outcome *outcome,
                             fb_error *error)
{
    state->predicted = fb_alloc_zero(state->test.rows, sizeof *state->predicted);
    if (!state->predicted)
        return FB_OUT_OF_MEMORY(error);
    fb_external_times times;
    FB_TRY(fb_external_classify(cell, fb_dataset_matrix(&state->train), state->train.labels,
                                fb_dataset_matrix(&state->test), state->predicted, &times, outcome,
                                error));
    outcome->values[FB_CLASSIFY_TRAIN_S] = times.train_s;
    if (state->test.rows)
        outcome->values[FB_CLASSIFY_PREDICT_S] = times.predict_s;
    return FB_OK;
}

fb_status fb_classify_run(fb_classifying *state, const fb_cell *cell, fb_outcome *outcome,
                          fb_error *error)
{
    outcome->values[FB_CLASSIFY_TRAIN_ROWS] = (double)state->train.rows;
    outcome->values[FB_CLASSIFY_TEST_ROWS] = (double)state->test.rows;
    if (fb_variant_is_external(&cell->variant))
        return run_command(state, cell, outcome, error);
    FB_TRY(train(state, cell, outcome, error));
    return state->test.rows ? predict(state, cell, outcome, error) : FB_OK;
}

fb_cell fb_classify_chosen_cell(const fb_classifying *state, const fb_cell *cell)
{
    fb_cell chosen = *cell;
    if (*cell->variant.candidates)
        chosen.variant = state->choice.variant;
    return chosen;
}

fb_status fb_classify_measure(void *opaque, const fb_cell *cell, fb_outcome *outcome,
                              fb_error *error)
{
    fb_classifying *state = opaque;
    if (*cell->variant.candidates) {
        memcpy(outcome->words, state->choice.words, sizeof outcome->words);
        outcome->values[FB_CLASSIFY_VALIDATION_SCORE] = state->choice.score;
        outcome->values[FB_CLASSIFY_CHOOSE_S] = state->choice.seconds;
    }
    const fb_cell chosen = fb_classify_chosen_cell(state, cell);
    return fb_classify_run(state, &chosen, outcome, error);
}

void fb_classify_discard(void *opaque)
{
    fb_classifying *state = opaque;
    fb_trained_free(&state->trained);
    free(state->found);
    free(state->predicted);
    state->found = NULL;
    state->predicted = NULL;
}
