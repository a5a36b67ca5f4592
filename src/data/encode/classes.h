/* From the labels that a file spells to class numbers. Spellings of one number, such as 1, +1 and
 * 1.0, are one class, named by the first of them. */
#ifndef FB_DATA_ENCODE_CLASSES_H
#define FB_DATA_ENCODE_CLASSES_H

#include "data/table/raw_table.h"

/* Marks the rows whose labels the `drop_classes` setting lists. */
fb_status fb_mark_dropped_classes(const fb_raw_table *raw, bool *unwanted, fb_error *error);

/* Renumbers raw->labels. `classes` gets the model's classes, if any, and then the new ones. */
fb_status fb_number_classes(fb_raw_table *raw, fb_dictionary *classes, fb_error *error);

/* Where only their width says whether queries have labels, refuses those whose content says
 * otherwise: they are a column too wide or too narrow. */
fb_status fb_check_inferred_label(const fb_raw_table *raw, fb_error *error);

#endif
