#include "report/sections/sections.h"

#include "report/claims/claims.h"

static void add_claims(fb_report *report)
{
    const fb_text_table table = fb_claims_table(report->results);
    fb_document_add_table(report->document, &table);
}

/* In their order on the page. */
static void (*const dataset_sections[])(fb_report *) = {
    fb_add_figures, fb_add_pareto,     fb_add_measures, fb_add_tests, fb_add_choices,
    fb_add_classes, fb_add_confusions, fb_add_clusters, fb_add_maps,  fb_add_resources,
};

static void add_datasets(fb_report *report)
{
    const fb_results *results = report->results;
    for (size_t i = 0; i < results->datasets.count; i++) {
        report->grid = &results->grids[i];
        fb_document_add_heading(report->document, fb_dataset_title(results, report->grid->dataset));
        for (size_t section = 0; section < FB_COUNT(dataset_sections); section++)
            dataset_sections[section](report);
    }
    report->grid = NULL;
}

static const struct {
    void (*add)(fb_report *);
    const char *heading; /* NULL goes on under the one before */
} folder_sections[] = {
    {fb_add_summary, NULL},
    {fb_add_class_numbers, NULL},
    {fb_add_data_warnings, "Warnings"},
    {add_claims, "Published claims"},
    {fb_add_overview, "Overview"},
    {fb_add_ties, NULL},
    {fb_add_metrics, "Metrics"},
    {fb_add_ranks, "Across data sets"},
    {fb_add_friedman, NULL},
    {fb_add_nemenyi, NULL},
    {fb_add_pairwise_tests, NULL},
    {fb_add_overall_pareto, NULL},
    {fb_add_failures, "Failures and skipped cells"},
    {fb_add_conditions, "Conditions of timing"},
    {add_datasets, NULL},
    {fb_add_provenance, "Provenance"},
};

void fb_add_sections(fb_report *report)
{
    for (size_t i = 0; i < FB_COUNT(folder_sections); i++) {
        if (folder_sections[i].heading)
            fb_document_add_heading(report->document, folder_sections[i].heading);
        folder_sections[i].add(report);
    }
}
