/* The tables that say what made a folder, and what went wrong. */
#include "report/tables.h"

#include <string.h>

static bool same_trouble(const fb_results *results, size_t a, size_t b)
{
    static const char *const columns[] = {"status", "method", "dataset", "params", "reason"};
    for (size_t i = 0; i < FB_COUNT(columns); i++) {
        if (strcmp(fb_results_text(results, a, columns[i]),
                   fb_results_text(results, b, columns[i])) != 0)
            return false;
    }
    return true;
}

/* Adds the row, and marks it and the later ones with the same trouble as `listed`. */
static void add_trouble_row(const fb_results *results, size_t row, bool *listed,
                            fb_listing *listing)
{
    size_t count = 0;
    for (size_t other = row; other < results->store.runs.rows; other++) {
        if (!listed[other] && same_trouble(results, row, other)) {
            listed[other] = true;
            count++;
        }
    }
    const fb_group *group = fb_results_group(results, row);
    const char *round =
        fb_words(listing->arena, "round=%s", fb_results_text(results, row, "round"));
    fb_listing_add(listing, group->dataset);
    fb_listing_add(listing, group->variant);
    fb_listing_add(listing, fb_results_text(results, row, "status"));
    fb_listing_add_value(listing, (double)count);
    fb_listing_add(listing,
                   fb_words_join(listing->arena, fb_group_place(results, group), " ", round));
    fb_listing_add(listing, fb_results_text(results, row, "reason"));
}

fb_listing fb_trouble_listing(const fb_results *results)
{
    fb_listing listing = {results->arena, "failures", "Cells that are left out of every number",
                          .key_columns = 2};
    fb_listing_add_column(&listing, "Data set", FB_LISTING_NAME);
    fb_listing_add_column(&listing, "Method", FB_LISTING_NAME);
    fb_listing_add_column(&listing, "Status", FB_LISTING_NAME);
    fb_listing_add_column(&listing, "Cells", FB_LISTING_NUMBER);
    fb_listing_add_column(&listing, "First at", FB_LISTING_PROSE);
    fb_listing_add_column(&listing, "Reason", FB_LISTING_PROSE);
    const size_t rows = results->store.runs.rows;
    bool *listed = fb_arena_zero(results->arena, rows, sizeof *listed);
    for (size_t status = FB_STATUS_COUNT - 1; listed && status > 0; status--) {
        for (size_t row = 0; row < rows && !results->arena->failed; row++) {
            if (!listed[row] &&
                strcmp(fb_results_text(results, row, "status"), fb_status_names[status]) == 0)
                add_trouble_row(results, row, listed, &listing);
        }
    }
    return listing;
}

fb_listing fb_provenance_listing(const fb_results *results)
{
    fb_listing listing = {results->arena, "provenance", "The manifest", .key_columns = 1};
    fb_listing_add_column(&listing, "Key", FB_LISTING_NAME);
    fb_listing_add_column(&listing, "Value", FB_LISTING_PROSE);
    const fb_table *manifest = &results->store.manifest;
    for (size_t row = 0; row < manifest->rows; row++) {
        fb_listing_add(&listing, fb_table_text(manifest, row, "key"));
        fb_listing_add(&listing, fb_table_text(manifest, row, "value"));
    }
    return listing;
}
