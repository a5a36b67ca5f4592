#include "report/compare/matching.h"

#include "report/compare/row_index.h"

#include <string.h>

#define NO_ROW SIZE_MAX

static bool is_ok(const fb_results *results, size_t row)
{
    return strcmp(fb_results_text(results, row, "status"), "ok") == 0;
}

static bool agree(const fb_matching *matching, size_t row, size_t reference_row, const char *column)
{
    return strcmp(fb_results_text(matching->subject, row, column),
                  fb_results_text(matching->reference, reference_row, column)) == 0;
}

static void leave_over(fb_matching *matching, const fb_group *group, const char *reason,
                       bool regression)
{
    const size_t kind = fb_tally_add(&matching->leftover_kinds, 0, "%s\n%s\n%s", group->dataset,
                                     group->variant, reason);
    if (kind < matching->leftover_count)
        matching->leftovers[kind].cells++;
    else if (fb_arena_reserve(matching->subject->arena, &matching->leftovers,
                              &matching->leftover_capacity, matching->leftover_count + 1,
                              sizeof *matching->leftovers))
        matching->leftovers[matching->leftover_count++] =
            (fb_leftover){group->dataset, group->variant, reason, 1, regression};
}

static void add_pair(fb_matching *matching, fb_pair pair)
{
    if (fb_arena_reserve(matching->subject->arena, &matching->pairs, &matching->pair_capacity,
                         matching->pair_count + 1, sizeof pair))
        matching->pairs[matching->pair_count++] = pair;
}

/* ---- The same work in both folders ---- */

typedef struct {
    const fb_results *results;
    fb_row_index by_work, by_trial;
    size_t *partners; /* for each row, one of the other folder's or NO_ROW */
} side;

static side make_side(const fb_results *results)
{
    const size_t rows = results->store.runs.rows;
    side made = {results, fb_index_rows(results, "work_key"), fb_index_rows(results, "trial_key"),
                 fb_arena_alloc(results->arena, rows, sizeof(size_t))};
    for (size_t row = 0; made.partners && row < rows; row++)
        made.partners[row] = NO_ROW;
    return made;
}

/* Two labels can stand for the same work, so cells first look for a partner with their own. */
static void find_partners(const fb_matching *matching, side *ours, side *theirs, bool same_label)
{
    for (size_t row = 0; row < ours->results->store.runs.rows; row++) {
        const fb_row_index same_work =
            fb_rows_with(&theirs->by_work, fb_results_text(ours->results, row, "work_key"));
        for (size_t i = 0; i < same_work.count && ours->partners[row] == NO_ROW; i++) {
            const size_t other = same_work.items[i].row;
            const bool labelled_alike =
                agree(matching, row, other, "method") && agree(matching, row, other, "dataset");
            if (theirs->partners[other] == NO_ROW && agree(matching, row, other, "params") &&
                (labelled_alike || !same_label)) {
                ours->partners[row] = other;
                theirs->partners[other] = row;
            }
        }
    }
}

/* A cell whose data could not even be loaded has no key, and can only be known by its names. */
static void find_partners_by_name(side *ours, side *theirs)
{
    fb_row_index by_name = {0};
    for (size_t row = 0; row < ours->results->store.runs.rows; row++) {
        if (ours->partners[row] != NO_ROW || is_ok(ours->results, row))
            continue;
        if (!by_name.items)
            by_name = fb_index_rows(theirs->results, NULL);
        const fb_row_index named = fb_rows_with(&by_name, fb_row_names(ours->results, row));
        for (size_t i = 0; i < named.count && ours->partners[row] == NO_ROW; i++) {
            if (theirs->partners[named.items[i].row] == NO_ROW) {
                ours->partners[row] = named.items[i].row;
                theirs->partners[named.items[i].row] = row;
            }
        }
    }
}

/* What `other` has in place of a row of `own`. */
static const char *why_unmatched(const side *own, size_t row, const side *other)
{
    const fb_results *results = own->results;
    if (fb_rows_with(&other->by_work, fb_results_text(results, row, "work_key")).count)
        return "ran this work with other settings, such as threads, ranks or kernel";
    if (fb_rows_with(&other->by_trial, fb_results_text(results, row, "trial_key")).count)
        return "did not run this method with these parameters";
    const char *dataset = fb_results_text(results, row, "dataset");
    const char *checksum = fb_results_fact(other->results, "data.%s.checksum", dataset);
    if (*checksum && strcmp(checksum, fb_results_fact(results, "data.%s.checksum", dataset)) != 0)
        return "has other data under this name";
    return "has no cell with this data, size, seed and round";
}

static void leave_unmatched(fb_matching *matching, const side *own, const side *other)
{
    const char *folder = other->results->store.folder, *last = NULL, *reason = "";
    for (size_t row = 0; row < own->results->store.runs.rows; row++) {
        if (own->partners[row] != NO_ROW)
            continue;
        const char *why = why_unmatched(own, row, other);
        if (why != last)
            reason = fb_words(own->results->arena, "%s %s", folder, why);
        last = why;
        leave_over(matching, fb_results_group(own->results, row), reason, false);
    }
}

static bool result_changed(const fb_matching *matching, size_t row, size_t other)
{
    const fb_results *subject = matching->subject;
    if (!*fb_results_text(subject, row, "digest") ||
        !*fb_results_text(matching->reference, other, "digest"))
        return false;
    bool changed = !agree(matching, row, other, "digest");
    for (size_t i = 0; i < subject->measure_count; i++) {
        const fb_measure *measure = &subject->view->measures[i];
        const double difference = fb_results_number(subject, row, measure->column) -
                                  fb_results_number(matching->reference, other, measure->column);
        changed |= measure->tested && (difference < 0 || difference > 0);
    }
    return changed;
}

static void leave_not_ok(fb_matching *matching, size_t row, size_t other)
{
    const fb_results *subject = matching->subject;
    const bool was_ok = is_ok(matching->reference, other);
    const char *reason = fb_words(subject->arena, "was %s, and is %s",
                                  fb_results_text(matching->reference, other, "status"),
                                  fb_results_text(subject, row, "status"));
    if (was_ok)
        reason =
            fb_words_join(subject->arena, reason, ": ", fb_results_text(subject, row, "reason"));
    leave_over(matching, fb_results_group(subject, row), reason, was_ok);
}

static void pair_group(fb_matching *matching, const fb_group *group, const size_t *partners)
{
    for (size_t i = 0; i < group->row_count; i++) {
        const size_t row = group->rows[i], other = partners[row];
        if (other == NO_ROW || !is_ok(matching->reference, other))
            continue;
        const fb_group *known_as = fb_results_group(matching->reference, other);
        if (result_changed(matching, row, other))
            leave_over(matching, group, "the exact result changed", true);
        else
            add_pair(matching, (fb_pair){row, other, group, known_as->dataset, known_as->variant});
    }
}

fb_matching fb_match_cells(const fb_results *subject, const fb_results *reference)
{
    fb_matching matching = {
        .subject = subject, .reference = reference, .leftover_kinds = {.arena = subject->arena}};
    side ours = make_side(subject), theirs = make_side(reference);
    if (!ours.partners || !theirs.partners)
        return matching;
    find_partners(&matching, &ours, &theirs, true);
    find_partners(&matching, &ours, &theirs, false);
    find_partners_by_name(&ours, &theirs);
    for (size_t i = 0; i < subject->group_count; i++)
        pair_group(&matching, &subject->groups[i], ours.partners);
    for (size_t row = 0; row < subject->store.runs.rows; row++) {
        const size_t other = ours.partners[row];
        if (other != NO_ROW && !(is_ok(subject, row) && is_ok(reference, other)))
            leave_not_ok(&matching, row, other);
    }
    leave_unmatched(&matching, &ours, &theirs);
    leave_unmatched(&matching, &theirs, &ours);
    fb_tally_finish(&matching.leftover_kinds);
    return matching;
}

/* ---- One method as the reference for all ---- */

/* Where a parameter is an axis, the variant has several cells in a trial: take its lowest. */
static size_t baseline_row(const fb_results *reference, const fb_row_index *trial,
                           const char *variant, const fb_group **group)
{
    size_t found = NO_ROW;
    for (size_t i = 0; i < trial->count; i++) {
        const size_t row = trial->items[i].row;
        const char *method = fb_results_text(reference, row, "method");
        if (!is_ok(reference, row) || strncmp(variant, method, strlen(method)) != 0)
            continue;
        const fb_group *candidate = fb_results_group(reference, row);
        if (strcmp(candidate->variant, variant) == 0 && (found == NO_ROW || candidate < *group)) {
            found = row;
            *group = candidate;
        }
    }
    return found;
}

fb_matching fb_match_baseline(const fb_results *subject, const fb_results *reference,
                              const char *variant)
{
    fb_matching matching = {
        .subject = subject, .reference = reference, .leftover_kinds = {.arena = subject->arena}};
    const fb_row_index by_trial = fb_index_rows(reference, "trial_key");
    const char *missing =
        fb_words(subject->arena, "%s has no ok cell of %s with this data, size, seed and round",
                 reference->store.folder, variant);
    for (const fb_group *group = subject->groups; group < subject->groups + subject->group_count;
         group++) {
        for (size_t i = 0; i < group->row_count; i++) {
            const size_t row = group->rows[i];
            const fb_row_index trial =
                fb_rows_with(&by_trial, fb_results_text(subject, row, "trial_key"));
            const fb_group *theirs = NULL;
            const size_t other = baseline_row(reference, &trial, variant, &theirs);
            if (theirs)
                add_pair(&matching, (fb_pair){row, other, group, theirs->dataset, group->variant});
            else
                leave_over(&matching, group, missing, false);
        }
        for (size_t status = 1; status < FB_STATUS_COUNT; status++) {
            for (size_t cell = 0; cell < group->cells[status]; cell++)
                leave_over(&matching, group, fb_status_names[status], false);
        }
    }
    fb_tally_finish(&matching.leftover_kinds);
    return matching;
}

size_t fb_time_ratios(const fb_matching *matching, size_t first, size_t end, const char *column,
                      double *ratios)
{
    size_t count = 0;
    for (size_t i = first; i < end; i++) {
        const fb_pair *pair = &matching->pairs[i];
        const double ours = fb_results_number(matching->subject, pair->row, column);
        const double theirs = fb_results_number(matching->reference, pair->reference_row, column);
        if (ours > 0 && theirs > 0)
            ratios[count++] = theirs / ours;
    }
    return count;
}

size_t fb_end_of_method(const fb_matching *matching, size_t first)
{
    const fb_group *start = matching->pairs[first].group;
    size_t end = first;
    while (end < matching->pair_count &&
           matching->pairs[end].group->dataset_order == start->dataset_order &&
           strcmp(matching->pairs[end].group->variant, start->variant) == 0)
        end++;
    return end;
}

size_t fb_end_of_group(const fb_matching *matching, size_t first)
{
    size_t end = first;
    while (end < matching->pair_count && matching->pairs[end].group == matching->pairs[first].group)
        end++;
    return end;
}
