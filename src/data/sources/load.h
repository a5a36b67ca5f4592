/* From settings to rows in memory. Files are recognised by their content. */
#ifndef FB_DATA_SOURCES_LOAD_H
#define FB_DATA_SOURCES_LOAD_H

#include "data/dataset.h"
#include "data/options.h"

/* Checks the settings against each other and finds the files, without reading them.
 *
 * With no path, generator or catalogue entry set, `name` (the NAME of [dataset.NAME]; may be NULL)
 * is looked up in the catalogue; so is a path that names no file. Each relative path is replaced by
 * its first match in `directory` (the config's; NULL for the current one), in $FORESTBENCH_DATA and
 * in the cache, under any compression. For a catalogue set that is absent, the message gives the
 * command that fetches it. */
fb_status fb_data_resolve(fb_data_options *options, const char *name, const char *directory,
                          fb_error *error);

/* Reads or generates the rows, then applies `stride`, `rows`, `divide` and `noise`, in that order.
 * `scale` is left to the caller, who knows the training rows (fb_dataset_scale). Paths are opened
 * as they stand. There is at least one row and one feature, and features are finite. */
fb_status fb_data_load(const fb_data_options *options, fb_dataset *dataset, fb_error *error);

/* Reads options->path as queries for rows that were read with `encoding`: the same columns,
 * categories, imputed values, divisor and scaling. The rows may be unlabelled. Labels get the
 * encoding's class numbers, and new classes come after those. Only FB_DATA_READ settings count. */
fb_status fb_data_load_queries(const fb_data_options *options, const fb_encoding *encoding,
                               fb_dataset *queries, fb_error *error);

/* Reads options->test as queries for `training`, which fb_data_load read with the same options. */
fb_status fb_data_load_test(const fb_data_options *options, const fb_dataset *training,
                            fb_dataset *test, fb_error *error);

/* fb_metric_for_distance of the file, without reading its rows. NULL, too, if it is unreadable. */
const char *fb_data_default_metric(const fb_data_options *options);

/* fb_data_load with the default settings. */
fb_status fb_data_load_path(const char *path, fb_dataset *dataset, fb_error *error);

#endif
