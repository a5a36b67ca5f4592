#include "harness/run/agreement.h"

#include "harness/run/rows.h"

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

#define NO_ROW SIZE_MAX
#define DISAGREES "disagrees with "

static const double rounding_tolerance = 1e-4;

/* One word of `checks`: NAME=DIGEST or NAME~NUMBER. */
typedef struct {
    const char *text;
    size_t name_length, length;
} statement;

/* Moves on to the next word; starts as {.text = checks}. */
static bool next_statement(statement *word)
{
    word->text += word->length;
    word->text += strspn(word->text, " ");
    word->length = strcspn(word->text, " ");
    word->name_length = strcspn(word->text, " =~");
    return word->length > 0;
}

static bool find_statement(const char *checks, const char *name, size_t length, statement *found)
{
    *found = (statement){.text = checks};
    while (next_statement(found)) {
        if (found->name_length == length && memcmp(found->text, name, length) == 0)
            return true;
    }
    return false;
}

static bool agree(statement a, statement b)
{
    if (a.length == b.length && memcmp(a.text, b.text, a.length) == 0)
        return true;
    if (a.text[a.name_length] != '~' || b.text[b.name_length] != '~')
        return false;
    const double first = strtod(a.text + a.name_length + 1, NULL);
    const double second = strtod(b.text + b.name_length + 1, NULL);
    return fabs(first - second) <= rounding_tolerance * fmax(fabs(first), fabs(second));
}

typedef struct {
    size_t row;
    const char *checks;
    bool reference;
} voter;

typedef struct {
    voter *voters;
    size_t count, capacity;
} jury;

/* One reference outweighs all the others together. */
static size_t support(const jury *trial, statement stated)
{
    size_t votes = 0;
    for (size_t i = 0; i < trial->count; i++) {
        statement other;
        if (find_statement(trial->voters[i].checks, stated.text, stated.name_length, &other) &&
            agree(stated, other))
            votes += trial->voters[i].reference ? trial->count : 1;
    }
    return votes;
}

/* Leaves `reason` alone if no other row contradicts this one with as much support. */
static void accuse(const fb_table *runs, const jury *trial, const voter *accused, char *reason,
                   size_t size)
{
    for (statement own = {.text = accused->checks}; next_statement(&own);) {
        for (const voter *rival = trial->voters; rival < trial->voters + trial->count; rival++) {
            statement other;
            if (find_statement(rival->checks, own.text, own.name_length, &other) &&
                !agree(own, other) && support(trial, other) >= support(trial, own)) {
                snprintf(reason, size, DISAGREES "%s (cell %s) in %.*s",
                         fb_table_text(runs, rival->row, "method"),
                         fb_table_text(runs, rival->row, "cell_id"), (int)own.name_length,
                         own.text);
                return;
            }
        }
    }
}

/* A row that failed a spot check has no say. */
static bool has_vote(const fb_table *runs, size_t row)
{
    const fb_cell_status verdict = fb_row_status(runs, row);
    return verdict == FB_CELL_OK ||
           (verdict == FB_CELL_WRONG &&
            strncmp(fb_table_text(runs, row, "reason"), DISAGREES, strlen(DISAGREES)) == 0);
}

/* Takes in the rows that are new since the last call. */
static bool index_rows(fb_trials *trials, const fb_table *runs)
{
    if (!fb_reserve(&trials->next, &trials->next_capacity, runs->rows, sizeof *trials->next))
        return false;
    for (; trials->rows < runs->rows; trials->rows++) {
        const size_t row = trials->rows, known = trials->keys.count;
        const char *key = fb_table_text(runs, row, "trial_key");
        const int32_t number = fb_dictionary_add(&trials->keys, key, strlen(key));
        if (number < 0 || !fb_reserve(&trials->ends, &trials->ends_capacity, trials->keys.count,
                                      sizeof *trials->ends))
            return false;
        trials->next[row] = NO_ROW;
        if ((size_t)number == known)
            trials->ends[number].first = row;
        else
            trials->next[trials->ends[number].last] = row;
        trials->ends[number].last = row;
    }
    return true;
}

void fb_trials_free(fb_trials *trials)
{
    fb_dictionary_free(&trials->keys);
    free(trials->ends);
    free(trials->next);
    *trials = (fb_trials){0};
}

static bool summon(const fb_trials *trials, const fb_table *runs, const char *key, jury *trial)
{
    const int32_t number = *key ? fb_dictionary_find(&trials->keys, key, strlen(key)) : -1;
    for (size_t row = number < 0 ? NO_ROW : trials->ends[number].first; row != NO_ROW;
         row = trials->next[row]) {
        if (!has_vote(runs, row))
            continue;
        if (!fb_reserve(&trial->voters, &trial->capacity, trial->count + 1, sizeof(voter)))
            return false;
        const char *checks = fb_table_text(runs, row, "checks");
        statement mark;
        trial->voters[trial->count++] =
            (voter){row, checks,
                    find_statement(checks, FB_REFERENCE_MARK, strlen(FB_REFERENCE_MARK), &mark)};
    }
    return true;
}

fb_status fb_judge_trial(fb_trials *trials, fb_table *runs, size_t row, bool *changed,
                         fb_error *error)
{
    jury trial = {0};
    const bool complete = index_rows(trials, runs) &&
                          summon(trials, runs, fb_table_text(runs, row, "trial_key"), &trial);
    for (size_t i = 0; complete && i < trial.count; i++) {
        const size_t judged = trial.voters[i].row;
        char reason[512] = "";
        accuse(runs, &trial, &trial.voters[i], reason, sizeof reason);
        const fb_cell_status verdict = *reason ? FB_CELL_WRONG : FB_CELL_OK;
        if (verdict == fb_row_status(runs, judged))
            continue;
        fb_table_set(runs, judged, "status", fb_cell_status_names[verdict]);
        fb_table_set(runs, judged, "reason", reason);
        *changed |= judged != row;
    }
    free(trial.voters);
    return complete && !runs->strings.failed ? FB_OK : FB_OUT_OF_MEMORY(error);
}

fb_status fb_judge_trials(fb_table *runs, fb_error *error)
{
    fb_trials trials = {0};
    bool changed = false;
    fb_status status =
        runs->rows == 0 || index_rows(&trials, runs) ? FB_OK : FB_OUT_OF_MEMORY(error);
    for (size_t i = 0; status == FB_OK && i < trials.keys.count; i++)
        status = fb_judge_trial(&trials, runs, trials.ends[i].first, &changed, error);
    fb_trials_free(&trials);
    return status;
}
