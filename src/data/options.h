/* Where a data set comes from and how it is read. One table declares every setting, and drives
 * the keys of [dataset.NAME], the command-line options and their help. */
#ifndef FB_DATA_OPTIONS_H
#define FB_DATA_OPTIONS_H

#include "core/parse/option.h"

enum { FB_DATA_PATH_SIZE = 4096, FB_DATA_LIST_SIZE = 4096, FB_DATA_WORD_SIZE = 256 };

enum { FB_MOST_ROWS = 2147483647, FB_MOST_FEATURES = 1 << 20, FB_MOST_CLASSES = 1 << 24 };

typedef enum { FB_MISSING_REFUSE, FB_MISSING_DROP, FB_MISSING_IMPUTE } fb_missing;
typedef enum { FB_UNSEEN_REFUSE, FB_UNSEEN_ZERO } fb_unseen;
typedef enum { FB_HEADER_AUTO, FB_HEADER_YES, FB_HEADER_NO } fb_header;
typedef enum { FB_COMMENTS_AUTO, FB_COMMENTS_YES, FB_COMMENTS_NO } fb_comments;
typedef enum { FB_DECIMAL_AUTO, FB_DECIMAL_POINT, FB_DECIMAL_COMMA } fb_decimal;
typedef enum { FB_BASE_AUTO, FB_BASE_ZERO, FB_BASE_ONE } fb_index_base;
typedef enum { FB_SCALE_NONE, FB_SCALE_ZSCORE, FB_SCALE_MINMAX } fb_scale;

typedef enum {
    FB_GENERATE_NONE,
    FB_GENERATE_BLOBS,
    FB_GENERATE_UNIFORM,
    FB_GENERATE_LATTICE,
    FB_GENERATE_IDENTICAL,
    FB_GENERATE_MIXTURE
} fb_generator;

/* Plain data, so that it can be copied to a worker as it is. Start from fb_data_options_default. */
typedef struct {
    char path[FB_DATA_PATH_SIZE];
    char catalogue[FB_DATA_WORD_SIZE];
    fb_generator generate;
    char test[FB_DATA_PATH_SIZE], test_labels[FB_DATA_PATH_SIZE];

    char format[FB_DATA_WORD_SIZE];
    char encoding[FB_DATA_WORD_SIZE];
    char label[FB_DATA_WORD_SIZE];
    char labels[FB_DATA_PATH_SIZE];
    char drop[FB_DATA_LIST_SIZE], categorical[FB_DATA_LIST_SIZE];
    char drop_classes[FB_DATA_LIST_SIZE];
    fb_missing missing;
    char not_missing[FB_DATA_WORD_SIZE];
    fb_unseen unseen;
    fb_header header;
    uint64_t skip_lines;
    fb_comments comments;
    char delimiter[FB_DATA_WORD_SIZE];
    fb_decimal decimal;
    fb_index_base index_base;
    char variable[FB_DATA_WORD_SIZE], member[FB_DATA_PATH_SIZE], sheet[FB_DATA_WORD_SIZE];
    uint64_t memory_limit; /* MiB */
    double divide;
    uint64_t features;

    uint64_t stride, rows, seed;
    double noise;

    uint64_t classes;
    double separation, offset;

    fb_scale scale;

    /* For a caller that needs no labels. Where no `label` is set and the last column holds
     * measurements, it is then read as a feature, where otherwise the file is refused. */
    bool labels_optional;
    /* For queries whose labels mean nothing: a label column may hold anything but fractions, and
     * the rows come without labels. */
    bool labels_ignored;
    bool distances;    /* see fb_data_expect_distances */
    bool metric_unset; /* the caller's default is fb_metric_for_distance, which a warning says */
    uint64_t expected_rows, expected_features; /* from the catalogue; 0 if unknown */
    bool resolved;                             /* by fb_data_resolve */
    uint64_t given;                            /* bit i: row i of the table was set */
} fb_data_options;

/* A command offers the settings of the groups that it names. A config takes them all. */
enum {
    FB_DATA_SOURCE = 1 << 0,   /* path, catalogue, generate, test, test_labels */
    FB_DATA_READ = 1 << 1,     /* format, label, labels, drop, missing, header, ... */
    FB_DATA_SAMPLE = 1 << 2,   /* stride, rows, noise, seed */
    FB_DATA_GENERATE = 1 << 3, /* features, classes, separation, offset */
    FB_DATA_SCALE = 1 << 4,    /* scale */
};

extern const fb_option fb_data_settings[];

fb_data_options fb_data_options_default(void);

/* Refuses an unknown name, with the nearest valid one, and a value out of range. */
fb_status fb_data_set(fb_data_options *options, const char *name, const char *value,
                      fb_error *error);

/* Whether fb_data_set has set it. */
bool fb_data_given(const fb_data_options *options, const char *name);

/* The most bytes that one data set may take: `memory_limit`, or what this process can have. */
size_t fb_data_memory_limit(const fb_data_options *options);

#endif
