#include "report/claims/evidence.h"

#include "report/results/marks.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const fb_results *results;
    const char *dataset;
    const fb_claim_query *query;
    fb_strings of, over, at;
} inquiry;

static const char *condition_name(fb_arena *arena, const char *condition)
{
    return fb_words(arena, "%.*s", (int)strcspn(condition, "=>~"), condition);
}

static const char *condition_value(const char *condition)
{
    condition += strcspn(condition, "=>~");
    return condition + strspn(condition, "=>~");
}

static bool meets(const fb_results *results, const fb_group *group, const char *condition)
{
    const char *name = condition_name(results->arena, condition);
    const char *wanted = condition_value(condition);
    const char *value = fb_results_setting(results, group->rows[0], name);
    const size_t measure = fb_find_measure(results, name);
    const char relation = condition[strlen(name)];
    if (relation == '~')
        return strcasestr(value, wanted) != NULL;
    if (relation == '>')
        return strtod(wanted, NULL) <= (measure < results->measure_count
                                            ? group->measures[measure].mean
                                            : strtod(value, NULL));
    const fb_strings choices = fb_strings_split(results->arena, wanted, "|+");
    return fb_strings_find(&choices, value) < choices.count;
}

/* The papers' figures are all Euclidean. */
static bool meets_all(const inquiry *asked, const fb_group *group, const fb_strings *conditions)
{
    bool met = group->row_count && strcmp(group->dataset, asked->dataset) == 0 &&
               strcmp(group->metric, "euclidean") == 0;
    for (size_t i = 0; met && i < conditions->count; i++)
        met = meets(asked->results, group, conditions->items[i]);
    return met;
}

/* Whether two groups agree on every axis that the sides of the query leave open. */
static bool are_level(const inquiry *asked, const fb_group *a, const fb_group *b)
{
    fb_group moved = *b;
    for (size_t i = 0; i < asked->of.count; i++) {
        const size_t axis =
            fb_find_axis(asked->results, condition_name(asked->results->arena, asked->of.items[i]));
        if (axis < asked->results->axis_count)
            moved.axes[axis] = a->axes[axis];
    }
    return fb_compare_places(a, &moved) == 0;
}

/* The other side for `group`: its own variant if that will do. */
static const fb_group *opposite(const inquiry *asked, const fb_group *group)
{
    const fb_group *found = NULL;
    for (size_t i = 0; i < asked->results->group_count; i++) {
        const fb_group *other = &asked->results->groups[i];
        if (other->dataset_order == group->dataset_order &&
            (!found || strcmp(other->variant, group->variant) == 0) &&
            are_level(asked, group, other) && meets_all(asked, other, &asked->over))
            found = other;
    }
    return found;
}

/* Over the rounds that both have: the geometric mean speed-up, or the mean difference in points. */
static double paired_figure(const inquiry *asked, const fb_group *of, const fb_group *over)
{
    const bool ratio = strcmp(asked->query->kind, "speedup") == 0;
    double sum = 0, count = 0;
    for (size_t i = 0; over && i < of->row_count; i++) {
        const char *column = asked->query->measure;
        const double ours = fb_results_number(asked->results, of->rows[i], column);
        const double theirs = fb_paired_value(asked->results, over, of->rows[i], column);
        const double term = ratio ? log(theirs / ours) : 100 * (ours - theirs);
        if (isfinite(term)) {
            sum += term;
            count++;
        }
    }
    if (count == 0)
        return NAN;
    return ratio ? exp(sum / count) : sum / count;
}

static unsigned caveats_of(const inquiry *asked, const fb_group *of, const fb_group *over)
{
    const bool timed = strcmp(asked->query->kind, "difference") != 0;
    return fb_group_caveats(of, of->row_count, timed) |
           fb_group_caveats(over, over->row_count, timed);
}

/* The values of "NAME=A+B" conditions, as conditions of their own. */
static fb_strings required_points(const inquiry *asked)
{
    fb_arena *arena = asked->results->arena;
    fb_strings required = {0};
    for (size_t i = 0; i < asked->at.count; i++) {
        const char *condition = asked->at.items[i];
        const fb_strings values = fb_strings_split(arena, condition_value(condition), "+");
        for (size_t value = 0; values.count > 1 && value < values.count; value++)
            fb_strings_add(
                arena, &required,
                fb_words(arena, "%s=%s", condition_name(arena, condition), values.items[value]));
    }
    return required;
}

/* The mean of the paired figure over the points of the first variant that fits. */
static fb_evidence mean_over_points(const inquiry *asked)
{
    const fb_results *results = asked->results;
    const fb_strings required = required_points(asked);
    fb_strings covered = {0};
    fb_evidence evidence = {.value = NAN, .mismatch = ""};
    double sum = 0, count = 0;
    for (size_t i = 0; i < results->group_count; i++) {
        const fb_group *group = &results->groups[i];
        if (!meets_all(asked, group, &asked->of) || !meets_all(asked, group, &asked->at) ||
            (evidence.of && strcmp(evidence.of->variant, group->variant) != 0))
            continue;
        const fb_group *other = opposite(asked, group);
        const double figure = paired_figure(asked, group, other);
        if (isnan(figure))
            continue;
        sum += figure;
        evidence = (fb_evidence){sum / ++count, "", group, other,
                                 evidence.caveats | caveats_of(asked, group, other)};
        for (size_t point = 0; point < required.count; point++) {
            if (meets(results, group, required.items[point]))
                fb_strings_include(results->arena, &covered, required.items[point]);
        }
    }
    if (covered.count < required.count)
        evidence.mismatch = fb_words(results->arena, "%zu of its %zu points were run",
                                     covered.count, required.count);
    return evidence;
}

static const fb_group *best_group(const inquiry *asked, const fb_strings *side, size_t measure)
{
    const fb_group *best = NULL;
    for (size_t i = 0; i < asked->results->group_count; i++) {
        const fb_group *group = &asked->results->groups[i];
        if (meets_all(asked, group, side) && meets_all(asked, group, &asked->at) &&
            group->measures[measure].mean > (best ? best->measures[measure].mean : 0))
            best = group;
    }
    return best;
}

static fb_evidence ratio_of_bests(const inquiry *asked)
{
    const size_t measure = fb_find_measure(asked->results, asked->query->measure);
    fb_evidence evidence = {.value = NAN, .mismatch = ""};
    if (measure == asked->results->measure_count)
        return evidence;
    evidence.of = best_group(asked, &asked->of, measure);
    evidence.over = best_group(asked, &asked->over, measure);
    if (!evidence.of || !evidence.over)
        return evidence;
    evidence.value = evidence.of->measures[measure].mean / evidence.over->measures[measure].mean;
    evidence.caveats = caveats_of(asked, evidence.of, evidence.over);
    return evidence;
}

fb_evidence fb_find_evidence(const fb_results *results, const char *dataset,
                             const fb_claim_query *query)
{
    fb_arena *arena = results->arena;
    inquiry asked = {results,
                     dataset,
                     query,
                     fb_strings_split(arena, query->of, " "),
                     fb_strings_split(arena, query->over, " "),
                     fb_strings_split(arena, query->at, " ")};
    if (strcmp(query->kind, "best") == 0)
        return ratio_of_bests(&asked);
    fb_evidence evidence = mean_over_points(&asked);
    if (isnan(evidence.value)) {
        asked.at.count = 0;
        evidence = mean_over_points(&asked);
        evidence.mismatch = "measured at other points";
    }
    return evidence;
}
