/* The readers. A new format is one file that defines an fb_format, and a row in formats.c. */
#ifndef FB_DATA_FORMATS_FORMATS_H
#define FB_DATA_FORMATS_FORMATS_H

#include "data/table/roles.h"

typedef struct {
    const char *name;
    bool text;
    /* Judges by the file's first bytes. NULL for a format that is read only when named. */
    bool (*recognise)(const fb_raw_table *raw, fb_span head);
    fb_status (*read)(fb_raw_table *raw, fb_error *error);
} fb_format;

extern const fb_format fb_format_arff, fb_format_keel, fb_format_csv, fb_format_libsvm,
    fb_format_libopf, fb_format_libopf_text, fb_format_opfython, fb_format_idx, fb_format_npy,
    fb_format_fvecs, fb_format_ivecs, fb_format_bvecs, fb_format_matlab, fb_format_hdf5,
    fb_format_labels;

/* Opens raw->path, finds its format and reads it. Messages name neither the file nor the line. */
fb_status fb_raw_table_read(fb_raw_table *raw, fb_error *error);

/* Refuses a name that the `format` setting does not know. */
fb_status fb_format_check_name(const char *name, fb_error *error);

#endif
