/* How a file's columns became features. A model keeps this, to read its queries the same way. */
#ifndef FB_DATA_ENCODING_H
#define FB_DATA_ENCODING_H

#include "core/text.h"
#include "data/dictionary.h"
#include "data/scale.h"

typedef enum {
    FB_COLUMN_NUMBER,   /* one feature */
    FB_COLUMN_CATEGORY, /* one feature for each category: 1 for the row's own, else 0 */
    FB_COLUMN_LABEL,
    FB_COLUMN_DROPPED
} fb_column_role;

typedef struct {
    char *name; /* NULL if the file names none */
    fb_column_role role;
    fb_dictionary categories;
    float fill;      /* stands in for a missing value: the mean, or the commonest category */
    bool fractional; /* some value was no whole number */
} fb_encoded_column;

typedef struct fb_encoding {
    fb_encoded_column *columns;
    size_t column_count;
    size_t features;
    fb_dictionary classes; /* empty if the rows were unlabelled */
    bool impute;
    fb_index_base index_base; /* of a sparse file; FB_BASE_AUTO for any other */
    double divide;
    fb_scaler scaler;
} fb_encoding;

/* How many features the column becomes. */
size_t fb_column_features(const fb_encoded_column *column);

/* Numeric columns, with nothing else filled in. NULL if memory is short. */
fb_encoding *fb_encoding_new(size_t columns);

/* For rows that came from no file: numeric columns taken as they are. `class_names` may be NULL. */
fb_status fb_encoding_plain(size_t features, char *const *class_names, size_t classes,
                            fb_encoding **encoding, fb_error *error);

/* Appends bytes that fb_encoding_parse reads back on any machine. Check bytes->failed. */
void fb_encoding_serialize(const fb_encoding *encoding, fb_text *bytes);

/* Safe on any bytes. */
fb_status fb_encoding_parse(const void *bytes, size_t length, fb_encoding **encoding,
                            fb_error *error);

/* Accepts NULL. */
void fb_encoding_free(fb_encoding *encoding);

#endif
