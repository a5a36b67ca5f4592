#include "report/claims/claims.h"

#include "report/claims/evidence.h"
#include "report/render/embedded.h"
#include "report/stats/summary.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char RULE[] =
    "A claim holds if the measured value is in the range beside it, and otherwise differs. For a "
    "published speed-up that range is a factor of 1.25 each way. A claim is not comparable unless "
    "the data set has its name, rows and features, and both of its sides ran at all of its shares "
    "or sizes. The hardware is shown, but plays no part in the verdict.";

/* The order of the table. */
typedef enum { JUDGED, MEASURED, UNMEASURED, OTHER_STUDY, STANDING_COUNT } standing;

typedef struct {
    standing rank;
    const char *verdict;
    fb_evidence evidence;
} finding;

typedef struct {
    const fb_results *results;
    fb_table claims, sources;
} review;

static const char *field(const review *work, size_t claim, const char *column)
{
    return fb_table_text(&work->claims, claim, column);
}

static const char *source_field(const review *work, size_t claim, const char *column)
{
    for (size_t row = 0; row < work->sources.rows; row++) {
        if (strcmp(fb_table_text(&work->sources, row, "source"), field(work, claim, "source")) == 0)
            return fb_table_text(&work->sources, row, column);
    }
    return "";
}

/* By letters and digits alone, in any case: "indian_pines-full" starts with "Indian Pines". */
static bool starts_with_name(const char *label, const char *name)
{
    for (; *name; name++) {
        if (!isalnum((unsigned char)*name))
            continue;
        while (*label && !isalnum((unsigned char)*label))
            label++;
        if (tolower((unsigned char)*label++) != tolower((unsigned char)*name))
            return false;
    }
    return true;
}

static bool has_fact(const review *work, size_t claim, const char *dataset, const char *fact)
{
    const fb_strings accepted =
        fb_strings_split(work->results->arena, field(work, claim, fact), "|");
    return fb_strings_find(&accepted, fb_results_fact(work->results, "data.%s.%s", dataset, fact)) <
           accepted.count;
}

/* A claim with no size is about data that is not public. A data set with its name stands in. */
static bool takes_stand_in(const review *work, size_t claim)
{
    return !*field(work, claim, "rows");
}

/* How the data set differs from the claim's, or "". A claim with no name is about random data. */
static const char *data_mismatch(const review *work, size_t claim, const char *dataset)
{
    const fb_results *results = work->results;
    if (takes_stand_in(work, claim))
        return "";
    if (*field(work, claim, "data") && *fb_results_fact(results, "dataset.%s.generate", dataset))
        return "generated data";
    if (has_fact(work, claim, dataset, "rows") && has_fact(work, claim, dataset, "features"))
        return "";
    return fb_words(results->arena, "other size, %s × %s",
                    fb_results_fact(results, "data.%s.rows", dataset),
                    fb_results_fact(results, "data.%s.features", dataset));
}

static finding not_comparable(const review *work, standing rank, const char *why)
{
    return (finding){rank, fb_words(work->results->arena, "not comparable: %s", why),
                     .evidence = {.value = NAN}};
}

static finding judge_on(const review *work, size_t claim, const char *dataset)
{
    const fb_claim_query query = {field(work, claim, "kind"), field(work, claim, "measure"),
                                  field(work, claim, "of"), field(work, claim, "over"),
                                  field(work, claim, "at")};
    const fb_evidence evidence = fb_find_evidence(work->results, dataset, &query);
    if (isnan(evidence.value))
        return not_comparable(work, UNMEASURED, "a side was not run");
    const char *mismatch = fb_words_join(work->results->arena, data_mismatch(work, claim, dataset),
                                         "; ", evidence.mismatch);
    /* A bound that is left out is NaN, which nothing passes. */
    const bool outside = evidence.value < fb_table_number(&work->claims, claim, "low") ||
                         evidence.value > fb_table_number(&work->claims, claim, "high");
    const char *verdict = fb_words(work->results->arena, "%s%s", outside ? "differs" : "holds",
                                   takes_stand_in(work, claim) ? ", on a stand-in" : "");
    finding found = *mismatch ? not_comparable(work, MEASURED, mismatch)
                              : (finding){.rank = JUDGED, .verdict = verdict};
    found.evidence = evidence;
    return found;
}

static finding judge(const review *work, size_t claim)
{
    const fb_results *results = work->results;
    if (strcmp(source_field(work, claim, "study"), results->study) != 0)
        return not_comparable(work, OTHER_STUDY, "other study");
    finding best = not_comparable(work, UNMEASURED, "other data");
    for (size_t i = 0; i < results->datasets.count; i++) {
        const char *dataset = results->datasets.items[i], *name = field(work, claim, "data");
        if (*name ? !starts_with_name(dataset, name) : !has_fact(work, claim, dataset, "features"))
            continue;
        const finding found = judge_on(work, claim, dataset);
        if (found.rank < best.rank || best.rank == UNMEASURED)
            best = found;
    }
    return best;
}

static const char *describe_data(const review *work, size_t claim)
{
    const char *name = field(work, claim, "data"), *rows = field(work, claim, "rows");
    const char *features = field(work, claim, "features");
    if (takes_stand_in(work, claim))
        return fb_words(work->results->arena, "%s, not public", name);
    return fb_words(work->results->arena, "%s, %.*s × %.*s", *name ? name : "Random",
                    (int)strcspn(rows, "|"), rows, (int)strcspn(features, "|"), features);
}

static const char *describe_range(const review *work, size_t claim)
{
    const char *low = field(work, claim, "low"), *high = field(work, claim, "high");
    if (*low && *high)
        return fb_words(work->results->arena, "%s to %s", low, high);
    return fb_words(work->results->arena, "%s or %s", *low ? low : high, *low ? "more" : "less");
}

static const char *describe_devices(fb_arena *arena, const fb_evidence *evidence)
{
    if (strcmp(evidence->of->device, evidence->over->device) == 0)
        return evidence->of->device;
    return fb_words_join(arena, evidence->over->device, ", ", evidence->of->device);
}

/* The tables are freed before the table is written, so their text is copied. */
static void add_copy(fb_text_table *table, const char *text)
{
    fb_text_table_add(table, fb_words(table->arena, "%s", text));
}

static void add_claim(const review *work, size_t claim, const finding *found, fb_text_table *table)
{
    const bool measured = found->rank <= MEASURED;
    const bool speedup = strcmp(field(work, claim, "kind"), "speedup") == 0;
    add_copy(table, describe_data(work, claim));
    add_copy(table, field(work, claim, "claim"));
    add_copy(table, field(work, claim, "published"));
    add_copy(table, describe_range(work, claim));
    add_copy(table, measured ? fb_words(table->arena, "%.3f", found->evidence.value) : "–");
    add_copy(table, found->verdict);
    add_copy(table, field(work, claim, "source"));
    add_copy(table, source_field(work, claim, "hardware"));
    add_copy(table, measured ? describe_devices(table->arena, &found->evidence) : "–");
    if (measured && speedup)
        fb_text_table_note(table,
                           fb_baseline_footnote(work->results, found->evidence.over->variant));
}

static void fill_table(const review *work, fb_text_table *table)
{
    static const fb_text_table_column columns[] = {
        {"Data", FB_TEXT_TABLE_PROSE},        {"Claim", FB_TEXT_TABLE_PROSE},
        {"Published", FB_TEXT_TABLE_PROSE},   {"Holds if", FB_TEXT_TABLE_NAME},
        {"Measured", FB_TEXT_TABLE_NUMBER},   {"Verdict", FB_TEXT_TABLE_PROSE},
        {"Source", FB_TEXT_TABLE_NAME},       {"Published on", FB_TEXT_TABLE_PROSE},
        {"Measured on", FB_TEXT_TABLE_PROSE},
    };
    fb_text_table_add_columns(table, columns, FB_COUNT(columns));
    fb_text_table_note(table, RULE);
    finding *findings = fb_arena_alloc(table->arena, work->claims.rows, sizeof *findings);
    if (!findings)
        return;
    for (size_t claim = 0; claim < work->claims.rows; claim++)
        findings[claim] = judge(work, claim);
    for (standing rank = JUDGED; rank < STANDING_COUNT; rank++) {
        for (size_t claim = 0; claim < work->claims.rows; claim++) {
            if (findings[claim].rank == rank)
                add_claim(work, claim, &findings[claim], table);
        }
    }
    for (size_t row = 0; row < work->sources.rows; row++)
        fb_text_table_note(table, fb_words(table->arena, "%s: %s",
                                           fb_table_text(&work->sources, row, "source"),
                                           fb_table_text(&work->sources, row, "citation")));
}

fb_status fb_claims_table(const fb_results *results, fb_text_table *table, fb_error *error)
{
    *table = (fb_text_table){results->arena, "claims",
                             "Published claims beside the measured values", .key_columns = 2};
    review work = {.results = results};
    FB_TRY(fb_table_parse(&work.claims, fb_claims, strlen(fb_claims), "claims.csv", error));
    const fb_status status = fb_table_parse(&work.sources, fb_claim_sources,
                                            strlen(fb_claim_sources), "claims-sources.csv", error);
    if (status == FB_OK)
        fill_table(&work, table);
    fb_table_free(&work.claims);
    fb_table_free(&work.sources);
    return status;
}
