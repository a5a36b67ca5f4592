/* The readers. A new format is one file that defines an fb_format, and a row in
 * sources/recognise.c. */
#ifndef FB_DATA_FORMATS_FORMATS_H
#define FB_DATA_FORMATS_FORMATS_H

#include "data/table/roles.h"

typedef struct {
    const char *name;
    bool text;
    /* Judges by the file's first bytes. NULL for a format that is read only when named, or found
     * inside an archive. */
    bool (*recognise)(const fb_raw_table *raw, fb_span head);
    fb_status (*read)(fb_raw_table *raw, fb_error *error);
} fb_format;

extern const fb_format fb_format_arff, fb_format_keel, fb_format_csv, fb_format_orange,
    fb_format_libsvm, fb_format_libopf, fb_format_libopf_text, fb_format_opfython, fb_format_idx,
    fb_format_npy, fb_format_fvecs, fb_format_ivecs, fb_format_bvecs, fb_format_matlab,
    fb_format_hdf5, fb_format_fbin, fb_format_ibin, fb_format_u8bin, fb_format_i8bin, fb_format_npz,
    fb_format_xlsx, fb_format_libopf_distances, fb_format_labels;

#endif
