/* Data sets for the studies whose input is an fb_dataset. */
#ifndef FB_STUDIES_COMMON_INPUTS_H
#define FB_STUDIES_COMMON_INPUTS_H

#include "data/sources/load.h"
#include "studies/study.h"

/* The section's keys as data settings; it touches no file. */
fb_status fb_source_options(const fb_source *source, fb_data_options *options, fb_error *error);

/* Finds the files that `options` name. */
fb_status fb_source_resolve(const fb_source *source, fb_data_options *options, fb_error *error);

/* An fb_study's `locate`: the two above. */
fb_status fb_source_locate(const fb_source *source, fb_error *error);

/* The metric of a method that names none: the key `metric`, or else the one that the file is meant
 * for. */
bool fb_source_default_metric(const fb_source *source, fb_setting *setting);

/* Notes the shape, the file, the content's SHA-256, how the files were read and any warnings for
 * the manifest. `test` may have no rows. */
void fb_shared_input_note_dataset(fb_shared_input *shared, const fb_data_options *options,
                                  const fb_dataset *dataset, const fb_dataset *test);

/* A data set, which may be {0}, takes this many parts of a shared input. */
enum { FB_DATASET_PARTS = 5 };

fb_status fb_shared_input_add_dataset(fb_shared_input *shared, const fb_dataset *dataset,
                                      fb_error *error);

/* The same, outside the checksum. */
fb_status fb_shared_input_attach_dataset(fb_shared_input *shared, const fb_dataset *dataset,
                                         fb_error *error);

/* A read-only view of the data set that starts at `parts`, without class names. Do not free it. */
fb_dataset fb_parts_dataset(const fb_part *parts);

/* Its class names, in `arena`; NULL if memory is short. */
char **fb_parts_class_names(const fb_part *parts, fb_arena *arena);

/* The same, each as a field of one line of a CSV file. */
char **fb_parts_class_fields(const fb_part *parts, fb_arena *arena);

#endif
