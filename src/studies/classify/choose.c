#include "studies/classify/choose.h"

#include "core/clock.h"
#include "core/random.h"
#include "data/split.h"
#include "studies/common/variants.h"
#include "studies/sweep.h"

#include <math.h>
#include <stdlib.h>

static const size_t deciding_columns[] = {FB_CLASSIFY_ACCURACY, FB_CLASSIFY_BALANCED_ACCURACY,
                                          FB_CLASSIFY_OPF_ACCURACY, FB_CLASSIFY_KAPPA,
                                          FB_CLASSIFY_MACRO_F1};

enum { VALIDATION_STREAM = 7 };

typedef struct {
    const fb_cell *cell;
    fb_candidates parts;
    fb_classifying inner; /* its test rows are the validation rows */
    fb_choice *best;
    fb_error refusal; /* of a candidate that cannot be trained, such as a k above the rows */
} contest;

static fb_status make_candidate(const contest *work, const fb_section *values, fb_variant *variant,
                                fb_error *error)
{
    fb_setting storage[FB_MOST_SETTINGS];
    const fb_section section = fb_section_join(&work->parts.fixed, values, storage);
    fb_variants one = {0};
    const fb_status status = fb_method_variants(&section, &one, error);
    if (status == FB_OK)
        *variant = one.items[0];
    free(one.items);
    /* The driver has looked for the files. */
    for (const fb_option *param = fb_param_table; param->name; param++) {
        if (param->type == FB_OPTION_PATH)
            fb_option_set(param, &variant->values,
                          (const char *)&work->cell->variant.values + param->offset, NULL);
    }
    return status;
}

static fb_status try_candidate(const fb_section *values, void *context, fb_error *error)
{
    contest *work = context;
    fb_cell cell = *work->cell;
    FB_TRY(make_candidate(work, values, &cell.variant, error));
    fb_outcome outcome = {0};
    fb_status status = fb_classify_run(&work->inner, &cell, &outcome, error);
    if (status == FB_OK)
        status = fb_classify_score(&work->inner, &outcome, error);
    fb_classify_discard(&work->inner);
    if (status == FB_INVALID) {
        work->refusal = *error;
        return FB_OK;
    }
    FB_TRY(status);
    if (*outcome.wrong)
        return FB_FAIL(error, FB_FAILED, "on the validation rows: %s", outcome.wrong);
    const double score = outcome.values[deciding_columns[work->parts.how.choose_by]];
    fb_choice *best = work->best;
    if (*best->words && !(score > best->score) && !(isnan(best->score) && !isnan(score)))
        return FB_OK;
    *best = (fb_choice){cell.variant, .score = score};
    for (size_t i = 0; i < values->count; i++)
        fb_add_word(best->words, sizeof best->words, "%s=%.100s", values->settings[i].key,
                    values->settings[i].value);
    return FB_OK;
}

static fb_status hold_contest(contest *work, const fb_dataset *train, fb_error *error)
{
    const fb_cell *cell = work->cell;
    fb_split split;
    FB_TRY(fb_split_percent(train, fb_seed_for(cell->seed, VALIDATION_STREAM),
                            100 - work->parts.how.validation_percent, cell->round, &split, error));
    const fb_status status = fb_classify_gather(
        &work->inner, (fb_selection){train, split.train, split.train_rows},
        (fb_selection){train, split.test, split.test_rows}, FB_SCALE_NONE, cell, error);
    fb_split_free(&split);
    FB_TRY(status);
    FB_TRY(fb_section_sweep(&work->parts.open, fb_param_table, try_candidate, work, error));
    return *work->best->words ? FB_OK : FB_FAIL(error, FB_INVALID, "%s", work->refusal.message);
}

fb_status fb_classify_choose(fb_classifying *state, const fb_cell *cell, fb_error *error)
{
    if (!*cell->variant.candidates)
        return FB_OK;
    const double start = fb_now();
    contest work = {cell, .best = &state->choice};
    *state->choice.words = '\0';
    FB_TRY(fb_candidates_read(&cell->variant, &work.parts, error));
    const fb_status status = hold_contest(&work, &state->train, error);
    fb_classify_release(&work.inner);
    state->choice.seconds = fb_now() - start;
    if (status == FB_INVALID)
        fb_error_prefix(error, "cannot choose on a validation part of the training rows");
    return status;
}
