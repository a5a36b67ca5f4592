/* Any result folder is refused with a message, or can be reported, compared and merged. The input
 * is manifest.csv, a form feed, and runs.csv. */
#include "core/file.h"
#include "fuzz.h"
#include "harness/run/merge.h"
#include "report/compare/compare.h"
#include "report/report.h"

#include <ftw.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    char text[PATH_MAX];
} path;

static path join(const char *folder, const char *name)
{
    path joined;
    fuzz_require(snprintf(joined.text, PATH_MAX, "%s/%s", folder, name) < PATH_MAX);
    return joined;
}

static void check(fb_status status, const fb_error *error)
{
    fuzz_require(status == FB_OK || (status == FB_INVALID && *error->message));
}

static void use_results(const char *folder)
{
    const path compared = join(folder, "compared"), merged = join(folder, "merged");
    const fb_compare_options twice = {.folders = (const char *const[]){folder, folder},
                                      .folder_count = 2,
                                      .out = compared.text,
                                      .margin = 0.1,
                                      .points = 1,
                                      .no_figures = true};
    fb_report_text text = {0};
    fb_journal journal;
    fb_error error = {0};
    size_t failures;
    check(fb_report_write(folder, &(fb_report_options){.no_figures = true}, &text, &error), &error);
    check(fb_compare(&twice, &text, &failures, &error), &error);
    fb_report_text_free(&text);

    fuzz_require(fb_journal_open(&journal, merged.text, &error) == FB_OK);
    check(fb_merge(&journal, (const char *[]){folder, folder}, 2, &error), &error);
    fb_journal_close(&journal);
}

static int remove_entry(const char *name, const struct stat *facts, int type, struct FTW *walk)
{
    (void)facts, (void)type, (void)walk;
    return remove(name);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    const uint8_t *feed = size ? memchr(data, '\f', size) : NULL;
    if (!feed)
        return 0;
    const size_t cut = (size_t)(feed - data);
    const char *scratch = getenv("TMPDIR");
    path folder = join(scratch && *scratch ? scratch : P_tmpdir, "forestbench-fuzz-XXXXXX");
    fuzz_require(mkdtemp(folder.text));
    const path manifest = join(folder.text, FB_MANIFEST_FILE),
               runs = join(folder.text, FB_RUNS_FILE);
    fuzz_require(fb_file_write(manifest.text, data, cut, NULL) == FB_OK);
    fuzz_require(fb_file_write(runs.text, feed + 1, size - cut - 1, NULL) == FB_OK);
    use_results(folder.text);
    fuzz_require(nftw(folder.text, remove_entry, 8, FTW_DEPTH | FTW_PHYS) == 0);
    return 0;
}
