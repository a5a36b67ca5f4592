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

/* Both count from 1. */
typedef struct {
    size_t line, row;
} fb_place;

typedef struct {
    char *name;
    fb_column_role role;
    bool settled;        /* the role no longer depends on what the cells hold */
    bool declared;       /* `words` is the complete list of what the cells may hold */
    bool spelled;        /* the cells were read as words, not as numbers */
    bool listed;         /* under KEEL's @inputs or @outputs */
    fb_dictionary words; /* a spelled cell holds the number of its word */
    size_t plain_words;  /* the first so many read as themselves, in quotes or not */
    bool empty;          /* no row has a value in it, as far as is known */
    bool free_text;      /* nobody said that its words are categories */
    bool date;           /* as the file declares */
    fb_place deciding;   /* the word that made it a category; {0} if a setting or declaration did */
    fb_place first_missing;

    /* For each word, set by fb_raw_table_encode: its rows, and its category in the encoding or -1.
     */
    size_t *rows_of_word;
    int32_t *category_of_word;
} fb_raw_table_column;

typedef struct {
    const char *path;
    char member[FB_DATA_PATH_SIZE]; /* the file being read, if `path` is an archive */
    char copy[FB_DATA_PATH_SIZE];   /* a temporary file with the unpacked bytes, if one was made */
    const fb_data_options *options;
    const fb_encoding *model; /* NULL unless the rows are queries */
    size_t labels_wanted;     /* nonzero if the file is only the labels of so many rows */
    bool only_distance;       /* no rows are wanted, only `distance` */
    fb_input input;
    size_t memory_limit;
    const char *format;
    size_t line;                   /* for messages: the line being parsed, or 0 */
    char array[FB_DATA_WORD_SIZE]; /* or sheet, that the rows came from */
    char delimiter;                /* if the file itself says */
    fb_text notes;
    fb_text left_out; /* for the summary, as "7 rows ..., column 1 ..." */
    char distance[FB_DISTANCE_NAME_SIZE];

    size_t rows, width, value_capacity;
    float *values; /* NaN where missing */
    size_t imputed_values;
    double *exact; /* the first rows' values that float32 may have rounded; 0 elsewhere */
    fb_raw_table_column *columns;
    size_t usual_label_end; /* 1 + the label's column by default; 0 if no default applied */
    size_t filled_width;    /* without the empty last columns, if an earlier reading found out */
    size_t *sources;        /* for each of the model's columns, this raw table's or FB_NO_COLUMN */
    size_t image_height;    /* nonzero if the rows are the pixels of a scene */
    fb_index_base index_base;
    bool stored_by_columns; /* the order in which a binary file has the values */
    bool label_declared;    /* the file itself says which column is the label */
    bool label_inferred;    /* only the width of the queries says whether they have labels */

    int32_t *labels; /* numbers in `label_words`; -1 where missing */
    size_t label_count, label_capacity;
    fb_dictionary label_words;
    char missing_label[16];    /* the first word, such as NA, that was taken for a missing label */
    size_t missing_label_rows; /* that have this word */
    fb_dictionary not_missing; /* the setting's words */
    char labels_array[FB_DATA_WORD_SIZE];  /* of the same file, that the labels came from */
    char labels_beside[FB_DATA_PATH_SIZE]; /* the labels file that the usual naming gives */

    int32_t *queries; /* as in fb_dataset */
    size_t query_capacity;
    fb_dictionary query_names;
} fb_raw_table;

void fb_raw_table_free(fb_raw_table *raw);

/* Adds a "key: value" line to what `data info` shows. */
void fb_raw_table_note(fb_raw_table *raw, const char *key, const char *format, ...)
    __attribute__((format(printf, 3, 4)));

#define fb_raw_table_warn(raw, ...) fb_raw_table_note((raw), "warning", __VA_ARGS__)

/* Adds to what the summary lists as left out. */
void fb_raw_table_leave_out(fb_raw_table *raw, const char *format, ...)
    __attribute__((format(printf, 2, 3)));

/* The name whose extension may tell the format. */
static inline const char *fb_raw_table_file_name(const fb_raw_table *raw)
{
    const char *path = *raw->member ? raw->member : raw->path, *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

static inline float *fb_raw_table_cell(const fb_raw_table *raw, size_t row, size_t column)
{
    return &raw->values[row * raw->width + column];
}

static inline bool fb_is_feature(fb_column_role role)
{
    return role == FB_COLUMN_NUMBER || role == FB_COLUMN_CATEGORY;
}

static inline void fb_settle_column(fb_raw_table_column *column, fb_column_role role)
{
    column->role = role;
    column->settled = true;
    column->free_text = false;
}

/* FB_NO_COLUMN if there is none. An exact match wins over one in another letter case. */
size_t fb_raw_table_find_column(const fb_raw_table *raw, const char *name);

fb_status fb_raw_table_set_width(fb_raw_table *raw, size_t width, fb_error *error);

#define FB_FEWER_FEATURES "reduce the features first, by selection, hashing or a truncated SVD"

/* Refuses a shape that passes a limit. */
fb_status fb_raw_table_check_size(const fb_raw_table *raw, size_t rows, size_t width,
                                  fb_error *error);

/* Gives room for one more row, uninitialised. */
fb_status fb_raw_table_add_row(fb_raw_table *raw, float **row, fb_error *error);

/* Gives the table all its rows at once, uninitialised. */
fb_status fb_raw_table_allocate(fb_raw_table *raw, size_t rows, size_t width, fb_error *error);

enum { FB_EXACT_ROWS = 128, FB_EXACT_WIDTH = 4096 };

/* Whether a reader should pass this row's values to fb_raw_table_keep_exact. */
static inline bool fb_raw_table_wants_exact(const fb_raw_table *raw, size_t row)
{
    return row < FB_EXACT_ROWS && raw->width <= FB_EXACT_WIDTH && !raw->model;
}

void fb_raw_table_keep_exact(fb_raw_table *raw, size_t row, size_t column, double value);

/* Whether every row so far has NaN there. */
bool fb_raw_table_lacks_values(const fb_raw_table *raw, size_t column);

/* Adds a word to a dictionary, if it is fit to be a name. */
fb_status fb_raw_table_add_word(fb_dictionary *words, fb_span word, int32_t *number,
                                fb_error *error);

/* An empty word is a missing label. */
fb_status fb_raw_table_add_label(fb_raw_table *raw, fb_span word, fb_error *error);
fb_status fb_raw_table_add_numeric_label(fb_raw_table *raw, float label, fb_error *error);

/* Adds a missing label that the file spells as `word`. */
fb_status fb_raw_table_add_missing_label(fb_raw_table *raw, fb_span word, fb_error *error);

/* Whether `not_missing` lists the word. */
bool fb_raw_table_keeps_word(const fb_raw_table *raw, fb_span word);

/* Takes the labels of `source`: its own, or else its values if it is a vector or a scene's map. */
fb_status fb_raw_table_take_labels(fb_raw_table *raw, fb_raw_table *source, fb_error *error);

typedef struct {
    char text[128];
} fb_column_title;

/* "column 3", or "column 3 (mass)". */
fb_column_title fb_raw_table_title(const fb_raw_table *raw, size_t column);

/* What a setting can call the column: its name if that is a plain word, or else its position. */
fb_column_title fb_raw_table_handle(const fb_raw_table *raw, size_t column);

/* The refusal of a missing value, with the settings that would accept it. Rows count from 0. */
fb_status fb_raw_table_refuse_missing(fb_raw_table *raw, size_t row, size_t column,
                                      fb_error *error);

/* The `missing` setting, or what the model's training used. */
fb_missing fb_raw_table_missing_rule(const fb_raw_table *raw);

#endif
