#include "data/write/write.h"

#include "core/file.h"
#include "core/memory.h"
#include "core/parse/number.h"
#include "data/formats/text/cells.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef enum { CSV, TSV, LIBSVM, LIBOPF, LIBOPF_TEXT, NPY, FVECS, IVECS, BVECS } format_id;

static const struct {
    const char *name, *extensions;
} formats[] = {
    [CSV] = {"csv", ".csv.data."},
    [TSV] = {"tsv", ".tsv."},
    [LIBSVM] = {"libsvm", ".libsvm.svm.svmlight."},
    [LIBOPF] = {"libopf", ".dat.opf.libopf."},
    [LIBOPF_TEXT] = {"libopf-text", ""},
    [NPY] = {"npy", ".npy."},
    [FVECS] = {"fvecs", ".fvecs."},
    [IVECS] = {"ivecs", ".ivecs."},
    [BVECS] = {"bvecs", ".bvecs."},
};

const char *fb_format_of_path(const char *path)
{
    const char *dot = strrchr(path, '.');
    char extension[16];
    if (!dot || snprintf(extension, sizeof extension, "%s.", dot) >= (int)sizeof extension)
        return NULL;
    for (size_t i = 0; i < FB_COUNT(formats); i++) {
        if (strcasestr(formats[i].extensions, extension))
            return formats[i].name;
    }
    return NULL;
}

static fb_status find_format(const char *path, const char *name, format_id *format, fb_error *error)
{
    name = name ? name : fb_format_of_path(path);
    if (!name)
        return FB_FAIL(error, FB_INVALID,
                       "cannot tell a format from the name %s; end it in .csv, .tsv, .libsvm, .dat "
                       "(LibOPF), .npy, .fvecs, .ivecs or .bvecs",
                       path);
    for (*format = CSV; *format <= BVECS; ++*format) {
        if (strcasecmp(formats[*format].name, name) == 0)
            return FB_OK;
    }
    return FB_FAIL(error, FB_INVALID, "cannot write the format '%s'; choose from %s", name,
                   FB_WRITABLE_FORMATS);
}

fb_status fb_check_writable(const char *path, const char *format, fb_error *error)
{
    format_id id;
    return find_format(path, format, &id, error);
}

static bool can_hold_label(format_id format, const char *name)
{
    double number;
    const bool whole = fb_parse_double(name, &number) && fabs(number) < 0x1p24 &&
                       number == (double)(int32_t)number;
    if (format == LIBOPF || format == LIBOPF_TEXT)
        return whole && number >= 1;
    if (format == LIBSVM)
        return !strpbrk(name, " \t:#,") && !fb_cell_is_missing(fb_span_of(name));
    return format != NPY || whole;
}

static bool renumbers(const fb_dataset *dataset, format_id format)
{
    for (size_t c = 0; dataset->labels && c < dataset->classes; c++) {
        if (!can_hold_label(format, dataset->class_names[c]))
            return true;
    }
    return false;
}

bool fb_format_renumbers(const fb_dataset *dataset, const char *format)
{
    format_id id;
    return find_format("", format, &id, NULL) == FB_OK && renumbers(dataset, id);
}

typedef struct {
    const fb_dataset *dataset;
    format_id format;
    FILE *out;
    bool renumbered;
} writer;

static int32_t class_number(const writer *w, size_t class)
{
    double number = (double)class + 1;
    if (!w->renumbered)
        fb_parse_double(w->dataset->class_names[class], &number);
    return (int32_t)number;
}

static int32_t label_number(const writer *w, size_t row)
{
    return w->dataset->labels ? class_number(w, (size_t)w->dataset->labels[row]) : 0;
}

static void put_float(FILE *out, float value)
{
    char text[FB_FLOAT_TEXT_SIZE];
    fwrite_unlocked(text, 1, fb_format_float(value, text), out);
}

static void put_int32(FILE *out, int32_t value)
{
    fwrite_unlocked(&value, sizeof value, 1, out);
}

static void put_values(FILE *out, const float *values, size_t count, char delimiter)
{
    for (size_t j = 0; j < count; j++) {
        if (j > 0)
            putc_unlocked(delimiter, out);
        put_float(out, values[j]);
    }
}

/* Our reader would take some bare words for a comment, several cells or a missing value. */
static void put_word(FILE *out, const char *word)
{
    fb_text cell = {0};
    if (strpbrk(word, "| #'") || fb_cell_is_missing(fb_span_of(word)))
        fb_csv_quoted_field(&cell, word);
    else
        fb_csv_field(&cell, word);
    fputs(fb_text_string(&cell), out);
    fb_text_free(&cell);
}

/* The header spares the reader any guess about the first row, or about whether there is a label. */
static void write_delimited(const writer *w)
{
    const fb_dataset *d = w->dataset;
    const char delimiter = w->format == TSV ? '\t' : ',';
    for (size_t j = 0; j < d->features; j++)
        fprintf(w->out, "%.*sfeature_%zu", j > 0, &delimiter, j + 1);
    if (d->labels)
        fprintf(w->out, "%clabel", delimiter);
    putc('\n', w->out);
    for (size_t i = 0; i < d->rows; i++) {
        put_values(w->out, d->values + i * d->features, d->features, delimiter);
        if (d->labels) {
            putc(delimiter, w->out);
            put_word(w->out, d->class_names[d->labels[i]]);
        }
        putc('\n', w->out);
    }
}

static void write_libsvm(const writer *w)
{
    const fb_dataset *d = w->dataset;
    for (size_t i = 0; i < d->rows; i++) {
        const float *row = d->values + i * d->features;
        if (w->renumbered)
            fprintf(w->out, "%d", label_number(w, i));
        else if (d->labels)
            fputs(d->class_names[d->labels[i]], w->out);
        bool started = d->labels != NULL;
        for (size_t j = 0; j < d->features; j++) {
            /* An explicit zero in the last place fixes the width, and keeps a line from being
             * blank. */
            const bool needed = j + 1 == d->features && (i == 0 || !started);
            if (row[j] == 0 && !signbit(row[j]) && !needed)
                continue;
            fprintf(w->out, "%s%zu:", started ? " " : "", j + 1);
            put_float(w->out, row[j]);
            started = true;
        }
        putc('\n', w->out);
    }
}

static void write_libopf(const writer *w)
{
    const fb_dataset *d = w->dataset;
    int32_t header[] = {(int32_t)d->rows, 0, (int32_t)d->features};
    for (size_t c = 0; d->labels && c < d->classes; c++)
        header[1] = class_number(w, c) > header[1] ? class_number(w, c) : header[1];
    if (w->format == LIBOPF)
        fwrite(header, sizeof header, 1, w->out);
    else
        fprintf(w->out, "%d %d %d\n", header[0], header[1], header[2]);
    for (size_t i = 0; i < d->rows; i++) {
        const float *row = d->values + i * d->features;
        if (w->format == LIBOPF) {
            put_int32(w->out, (int32_t)i);
            put_int32(w->out, label_number(w, i));
            fwrite(row, sizeof(float), d->features, w->out);
        } else {
            fprintf(w->out, "%zu %d ", i, label_number(w, i));
            put_values(w->out, row, d->features, ' ');
            putc('\n', w->out);
        }
    }
}

/* 128 bytes in all, so that the elements are aligned. */
static void put_npy_header(FILE *out, const char *type, size_t rows, size_t columns)
{
    char dictionary[118];
    snprintf(dictionary, sizeof dictionary,
             "{'descr': '%s', 'fortran_order': False, 'shape': (%zu, %zu), }", type, rows, columns);
    fwrite("\x93NUMPY\1\0\x76\0", 1, 10, out);
    fprintf(out, "%-117s\n", dictionary);
}

static void write_npy(const writer *w)
{
    const fb_dataset *d = w->dataset;
    put_npy_header(w->out, "<f4", d->rows, d->features + (d->labels != NULL));
    for (size_t i = 0; i < d->rows; i++) {
        fwrite(d->values + i * d->features, sizeof(float), d->features, w->out);
        const float label = (float)label_number(w, i);
        if (d->labels)
            fwrite(&label, sizeof label, 1, w->out);
    }
}

static void write_vecs(const writer *w)
{
    const fb_dataset *d = w->dataset;
    for (size_t i = 0; i < d->rows; i++) {
        const float *row = d->values + i * d->features;
        put_int32(w->out, (int32_t)d->features);
        if (w->format == FVECS)
            fwrite(row, sizeof(float), d->features, w->out);
        for (size_t j = 0; w->format == IVECS && j < d->features; j++)
            put_int32(w->out, (int32_t)row[j]);
        for (size_t j = 0; w->format == BVECS && j < d->features; j++)
            putc_unlocked((int)row[j], w->out);
    }
}

static fb_status check_integers(const fb_dataset *dataset, format_id format, fb_error *error)
{
    const float least = format == BVECS ? 0 : -0x1p31f, bound = format == BVECS ? 256 : 0x1p31f;
    for (size_t i = 0; i < dataset->rows * dataset->features; i++) {
        const float value = dataset->values[i];
        if (!(value >= least && value < bound && fb_is_whole(value)) ||
            (value == 0 && signbit(value)))
            return FB_FAIL(error, FB_INVALID, "%s cannot hold the value %g of row %zu; use fvecs",
                           formats[format].name, (double)value, i / dataset->features + 1);
    }
    return FB_OK;
}

fb_status fb_dataset_write(const fb_dataset *dataset, const char *path, const char *format,
                           fb_error *error)
{
    static void (*const write[])(const writer *) = {
        [CSV] = write_delimited, [TSV] = write_delimited,      [LIBSVM] = write_libsvm,
        [LIBOPF] = write_libopf, [LIBOPF_TEXT] = write_libopf, [NPY] = write_npy,
        [FVECS] = write_vecs,    [IVECS] = write_vecs,         [BVECS] = write_vecs};
    format_id id;
    fb_output output;
    FB_TRY(find_format(path, format, &id, error));
    if (id == IVECS || id == BVECS)
        FB_TRY(check_integers(dataset, id, error));
    FB_TRY(fb_output_open(&output, path, error));
    write[id](&(writer){dataset, id, output.stream, renumbers(dataset, id)});
    return fb_output_commit(&output, error);
}

fb_status fb_labels_write(const fb_dataset *dataset, const char *path, fb_error *error)
{
    fb_output output;
    FB_TRY(fb_output_open(&output, path, error));
    for (size_t i = 0; dataset->labels && i < dataset->rows; i++) {
        put_word(output.stream, dataset->class_names[dataset->labels[i]]);
        putc('\n', output.stream);
    }
    return fb_output_commit(&output, error);
}

static void put_array_row(FILE *out, format_id format, bool integers, const void *row,
                          size_t columns)
{
    const char delimiter = format == TSV ? '\t' : ',';
    if (format == IVECS || format == FVECS)
        put_int32(out, (int32_t)columns);
    if (format != CSV && format != TSV) {
        fwrite(row, 4, columns, out);
        return;
    }
    for (size_t j = 0; integers && j < columns; j++)
        fprintf(out, "%.*s%d", j > 0, &delimiter, ((const int32_t *)row)[j]);
    if (!integers)
        put_values(out, row, columns, delimiter);
    putc('\n', out);
}

static fb_status write_array(const void *values, bool integers, size_t rows, size_t columns,
                             const char *path, const char *format, fb_error *error)
{
    format_id id;
    fb_output output;
    FB_TRY(find_format(path, format, &id, error));
    if (id != CSV && id != TSV && id != NPY && id != (integers ? IVECS : FVECS))
        return FB_FAIL(error, FB_INVALID, "cannot write %s as %s; use csv, tsv, npy or %s", path,
                       formats[id].name, integers ? "ivecs" : "fvecs");
    FB_TRY(fb_output_open(&output, path, error));
    if (id == NPY)
        put_npy_header(output.stream, integers ? "<i4" : "<f4", rows, columns);
    for (size_t i = 0; i < rows; i++)
        put_array_row(output.stream, id, integers, (const char *)values + i * columns * 4, columns);
    return fb_output_commit(&output, error);
}

fb_status fb_write_int32(const int32_t *values, size_t rows, size_t columns, const char *path,
                         const char *format, fb_error *error)
{
    return write_array(values, true, rows, columns, path, format, error);
}

fb_status fb_write_float32(const float *values, size_t rows, size_t columns, const char *path,
                           const char *format, fb_error *error)
{
    return write_array(values, false, rows, columns, path, format, error);
}

fb_status fb_write_float64_npy(const double *values, size_t rows, size_t columns, const char *path,
                               fb_error *error)
{
    fb_output output;
    FB_TRY(fb_output_open(&output, path, error));
    put_npy_header(output.stream, "<f8", rows, columns);
    fwrite(values, columns * sizeof *values, rows, output.stream);
    return fb_output_commit(&output, error);
}
