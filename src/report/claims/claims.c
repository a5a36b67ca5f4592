#include "report/claims/claims.h"

#include "report/claims/evidence.h"
#include "report/render/embedded.h"
#include "report/results/marks.h"
#include "report/results/summary.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

static const char RULE[] =
    "A claim holds if the measured value is in the range beside it, and otherwise differs. For a "
    "published speed-up that range is a factor of 1.25 each way. A claim is not comparable unless "
    "the data set has its name, rows and features, and both of its sides ran at all of its shares "
    "or sizes. The hardware is shown, but plays no part in the verdict.";

/* The order of the table. A claim of which nothing was measured is not shown. */
typedef enum { JUDGED, MEASURED, UNMEASURED } standing;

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

static finding judge_on(const review *work, size_t claim, const char *dataset)
{
    const fb_claim_query query = {field(work, claim, "kind"), field(work, claim, "measure"),
                                  field(work, claim, "of"), field(work, claim, "over"),
                                  field(work, claim, "at")};
    const fb_evidence evidence = fb_find_evidence(work->results, dataset, &query);
    if (isnan(evidence.value))
        return (finding){.rank = UNMEASURED};
    const char *mismatch = fb_words_join(work->results->arena, data_mismatch(work, claim, dataset),
                                         "; ", evidence.mismatch);
    /* A bound that is left out is NaN, which nothing passes. */
    const bool outside = evidence.value < fb_table_number(&work->claims, claim, "low") ||
                         evidence.value > fb_table_number(&work->claims, claim, "high");
    const char *verdict = fb_words(work->results->arena, "%s%s", outside ? "differs" : "holds",
                                   takes_stand_in(work, claim) ? ", on a stand-in" : "");
    if (*mismatch)
        verdict = fb_words(work->results->arena, "not comparable: %s", mismatch);
    return (finding){*mismatch ? MEASURED : JUDGED, verdict, evidence};
}

static finding judge(const review *work, size_t claim)
{
    const fb_results *results = work->results;
    finding best = {.rank = UNMEASURED};
    if (strcmp(source_field(work, claim, "study"), results->study) != 0)
        return best;
    for (size_t i = 0; i < results->datasets.count; i++) {
        const char *dataset = results->datasets.items[i], *name = field(work, claim, "data");
        if (*name ? !starts_with_name(dataset, name) : !has_fact(work, claim, dataset, "features"))
            continue;
        const finding found = judge_on(work, claim, dataset);
        if (found.rank < best.rank)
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
    const bool speedup = strcmp(field(work, claim, "kind"), "speedup") == 0;
    add_copy(table, describe_data(work, claim));
    add_copy(table, field(work, claim, "claim"));
    add_copy(table, field(work, claim, "published"));
    add_copy(table, describe_range(work, claim));
    add_copy(table, fb_marked(table->arena, fb_words(table->arena, "%.3f", found->evidence.value),
                              found->evidence.caveats, &table->notes));
    add_copy(table, found->verdict);
    add_copy(table, field(work, claim, "source"));
    add_copy(table, source_field(work, claim, "hardware"));
    add_copy(table, describe_devices(table->arena, &found->evidence));
    if (speedup)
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
    fb_strings citations = {0};
    for (standing rank = JUDGED; rank < UNMEASURED; rank++) {
        for (size_t claim = 0; claim < work->claims.rows; claim++) {
            if (findings[claim].rank != rank)
                continue;
            add_claim(work, claim, &findings[claim], table);
            fb_strings_include(table->arena, &citations,
                               fb_words(table->arena, "%s: %s", field(work, claim, "source"),
                                        source_field(work, claim, "citation")));
        }
    }
    for (size_t i = 0; i < citations.count; i++)
        fb_text_table_note(table, citations.items[i]);
}

/* The two files are built in, so only a lack of memory keeps them from being read. */
fb_text_table fb_claims_table(const fb_results *results)
{
    fb_text_table table = {results->arena, "claims", "Published claims beside the measured values",
                           .key_columns = 2, .always_csv = true};
    review work = {.results = results};
    fb_error unread;
    if (fb_table_parse(&work.claims, fb_claims, strlen(fb_claims), "claims.csv", &unread) ==
            FB_OK &&
        fb_table_parse(&work.sources, fb_claim_sources, strlen(fb_claim_sources),
                       "claims-sources.csv", &unread) == FB_OK)
        fill_table(&work, &table);
    else
        results->arena->failed = true;
    fb_table_free(&work.claims);
    fb_table_free(&work.sources);
    return table;
}
