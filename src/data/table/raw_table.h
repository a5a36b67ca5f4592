/* A file's rows as a reader leaves them, before they are encoded as features.
 *
 * A reader sets the width and the columns' names, calls fb_raw_table_assign_roles, and adds rows. A
 * format that keeps its labels apart from its columns also adds a label for each row. */
#ifndef FB_DATA_TABLE_RAW_TABLE_H
#define FB_DATA_TABLE_RAW_TABLE_H

#include "data/dataset.h"
#include "data/io/input.h"

#define FB_NO_COLUMN SIZE_MAX

enum { FB_MOST_CATEGORIES = 4096, FB_LONGEST_WORD = 4096 };

typedef struct {
    char *name;
    fb_column_role role;
    bool settled;         /* the role no longer depends on what the cells hold */
    bool declared;        /* `words` is the complete list of what the cells may hold */
    bool spelled;         /* the cells were read as words, not as numbers */
    bool listed;          /* under KEEL's @inputs or @outputs */
    fb_dictionary words;  /* a spelled cell holds the number of its word */
    size_t plain_words;   /* the first so many read as themselves, in quotes or not */
    size_t deciding_line; /* whose cell settled the role; 0 if a setting or declaration did */

    /* For each word, set by fb_raw_table_encode: its rows, and its category in the encoding or -1.
     */
    size_t *rows_of_word;
    int32_t *category_of_word;
} fb_raw_table_column;

typedef struct {
    const char *path;
    const fb_data_options *options;
    const fb_encoding *model; /* NULL unless the rows are queries */
    size_t labels_wanted;     /* nonzero if the file is only the labels of so many rows */
    fb_input input;
    size_t memory_limit;
    const char *format;
    size_t line; /* for messages: the line being parsed, or 0 */
    fb_text notes;

    size_t rows, width, value_capacity;
    float *values; /* NaN where missing */
    fb_raw_table_column *columns;
    size_t *sources;     /* for each of the model's columns, this raw table's or FB_NO_COLUMN */
    bool label_inferred; /* only the width of the queries says whether they have labels */
    size_t image_height; /* nonzero if the rows are the pixels of a scene */
    fb_index_base index_base;

    int32_t *labels; /* numbers in `label_words`; -1 where missing */
    size_t label_count, label_capacity;
    fb_dictionary label_words;
    char labels_beside[FB_DATA_PATH_SIZE]; /* the labels file that the usual naming gives */

    int32_t *queries; /* as in fb_dataset */
    size_t query_capacity;
    fb_dictionary query_names;
} fb_raw_table;

void fb_raw_table_free(fb_raw_table *raw);

/* Adds a "key: value" line to what `data info` shows. */
void fb_raw_table_note(fb_raw_table *raw, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

fb_status fb_raw_table_set_width(fb_raw_table *raw, size_t width, fb_error *error);

/* Refuses a shape that passes a limit. */
fb_status fb_raw_table_check_size(const fb_raw_table *raw, size_t rows, size_t width,
                                  fb_error *error);

/* Gives room for one more row, uninitialised. */
fb_status fb_raw_table_add_row(fb_raw_table *raw, float **row, fb_error *error);

/* Adds a word to a dictionary, if it is fit to be a name. */
fb_status fb_raw_table_add_word(fb_dictionary *words, fb_span word, int32_t *number,
                                fb_error *error);

/* An empty word is a missing label. */
fb_status fb_raw_table_add_label(fb_raw_table *raw, fb_span word, fb_error *error);
fb_status fb_raw_table_add_numeric_label(fb_raw_table *raw, float label, fb_error *error);

typedef struct {
    char text[128];
} fb_column_title;

/* "column 3", or "column 3 (mass)". */
fb_column_title fb_raw_table_title(const fb_raw_table *raw, size_t column);

/* The refusal of a missing value, with the settings that would accept it. Rows count from 0. */
fb_status fb_raw_table_refuse_missing(const fb_raw_table *raw, size_t row, size_t column,
                                      fb_error *error);

/* The `missing` setting, or what the model's training used. */
fb_missing fb_raw_table_missing_rule(const fb_raw_table *raw);

#endif
