/* A result folder: runs.csv, with one row per cell, and manifest.csv, which says what made it.
 *
 * The columns of runs.csv, in every study (docs/results.md):
 *   cell_id          names the cell within its folder
 *   dataset, method  the labels from the config
 *   params           such as "k=3 ranks=2"; with `method`, it names one curve
 *   ...              the study's axes
 *   round            from 1
 *   status, reason   ok, skipped, timeout, failed or wrong; only `ok` rows belong in tables
 *   ...              the study's measures. A time is the median over the repeats, and NAME_sd
 *                    beside it is their standard deviation (empty for a single run)
 *   algorithm        the method behind the label
 *   device           the name of the CPU or GPU that the cell ran on
 *   repeats, kernel_path, phases ("train.tree=0.25 ..."), peak_host_bytes, peak_gpu_bytes
 *   load_s, startup_s, prepare_s, check_s, timeout_s
 *   digest           of the result; empty unless it is exact, and so the same on every machine
 *   checks           what must agree with the other methods of the trial
 *   trial_key        equal, on any machine, for the same data, axes, seed and round: pairs cells
 *   work_key         the trial, the algorithm and the parameters that shape its result. Variants
 *                    that differ only in threads, ranks or kernel share it; `params` parts them
 *   finished         UTC time
 *
 * The keys of the manifest:
 *   format, study, config (its path), started, shard, warning.{busy,debug}
 *   experiment.KEY, dataset.NAME.KEY, method.LABEL.KEY     the resolved config
 *   data.NAME.checksum, data.NAME.FACT (rows, features, classes, file, ...)
 *   machine.{cpu,cores,threads,memory_bytes,gpu,gpu_memory_bytes,gpu_driver,host,system}
 *   build.{id,version,commit,compiler,flags,type}, library.NAME
 */
#ifndef FB_HARNESS_STORE_STORE_H
#define FB_HARNESS_STORE_STORE_H

#include "harness/store/table.h"

/* Covers the files' layout, and the random numbers and rounding behind splits and generators. */
#define FB_RESULTS_FORMAT "1"

#define FB_RUNS_FILE "runs.csv"
#define FB_MANIFEST_FILE "manifest.csv"

typedef struct {
    char *folder;
    fb_table runs;
    fb_table manifest; /* the columns "key" and "value" */
} fb_store;

/* Reads a folder, finished or not, and changes nothing in it. Refuses a folder without results,
 * or with another format version. On failure there is nothing to free. */
fb_status fb_store_open(fb_store *store, const char *folder, fb_error *error);
void fb_store_free(fb_store *store);

fb_status fb_manifest_init(fb_table *manifest, fb_error *error);

/* "" if the key is absent. */
const char *fb_manifest_get(const fb_table *manifest, const char *key);

/* Adds or replaces a key. Running out of memory shows when the table is written. */
void fb_manifest_set(fb_table *manifest, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#endif
