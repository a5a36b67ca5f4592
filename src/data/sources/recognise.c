#include "data/sources/recognise.h"

#include "core/memory.h"
#include "core/parse/ini.h"
#include "data/formats/containers/unpack.h"

#include <string.h>
#include <strings.h>

enum { HEAD_SIZE = 1 << 18, TEXT_TEST_SIZE = 1024 };

/* In the order in which they are tried: those with a signature first, and CSV last. */
static const fb_format *const formats[] = {
    &fb_format_npy,         &fb_format_matlab,   &fb_format_hdf5,
    &fb_format_npz,         &fb_format_xlsx,     &fb_format_fbin,
    &fb_format_ibin,        &fb_format_u8bin,    &fb_format_i8bin,
    &fb_format_idx,         &fb_format_fvecs,    &fb_format_ivecs,
    &fb_format_bvecs,       &fb_format_libopf,   &fb_format_libopf_distances,
    &fb_format_keel,        &fb_format_arff,     &fb_format_libsvm,
    &fb_format_libopf_text, &fb_format_opfython, &fb_format_orange,
    &fb_format_csv,
};

static const char *const aliases[][2] = {
    {"tsv", "csv"},    {"svmlight", "libsvm"}, {"libsvm-qid", "libsvm"},
    {"mat", "matlab"}, {"opf", "libopf"},      {"opfython", "opfython-text"},
};

/* Files that people try, and what to do with them first. */
static const char *const foreign[][2] = {
    {"\xd0\xcf\x11\xe0", "an old or encrypted Excel workbook; save it as CSV or xlsx"},
    {"PAR1\x15", "a Parquet file; save it as CSV or npy, as by "
                 "pandas.read_parquet(FILE).to_csv(NEW, index=False)"},
    {"ARROW1", "a Feather or Arrow file; save it as CSV or npy"},
    {"RDX2\nX\n", "an R workspace; save the table with write.csv"},
    {"RDX3\nX\n", "an R workspace; save the table with write.csv"},
    {"\x80\x04\x95", "a Python pickle; save it as CSV or npy"},
    {"\x80\x05\x95", "a Python pickle; save it as CSV or npy"},
    {"<stata_dta>", "a Stata file; save it as CSV"},
    {"$FL2@", "an SPSS file; save it as CSV"},
    {"SQLite format 3", "an SQLite database; save the table as CSV"},
    {"<?xml", "XML; save it as CSV"},
    {"\x28\xb5\x2f\xfd", "packed with zstd; unpack it, or use gzip, bzip2 or xz"},
    {"\x1f\x9d", "packed with Unix compress; unpack it with gzip -d"},
    {"\x1f\x8b\x08", "packed twice; unpack it once"},
    {"7z\xbc\xaf\x27\x1c", "a 7z archive; unpack it and name the file inside"},
    {"Rar!\x1a\x07", "a RAR archive; unpack it and name the file inside"},
    {"version https://git-lfs", "a Git LFS pointer; run git lfs pull to get the data"},
    {"<!DOCTYPE", "a web page; download the data file itself"},
    {"<!doctype", "a web page; download the data file itself"},
    {"<html", "a web page; download the data file itself"},
    {"{\"", "JSON; save it as CSV"},
    {"[{", "JSON; save it as CSV"},
};

static const fb_format *find_format(const char *name)
{
    for (size_t i = 0; i < FB_COUNT(aliases); i++) {
        if (strcasecmp(name, aliases[i][0]) == 0)
            name = aliases[i][1];
    }
    for (size_t i = 0; i < FB_COUNT(formats); i++) {
        if (strcasecmp(name, formats[i]->name) == 0)
            return formats[i];
    }
    return NULL;
}

fb_status fb_format_check_name(const char *name, fb_error *error)
{
    if (!*name || strcasecmp(name, "auto") == 0 || find_format(name))
        return FB_OK;
    fb_text names = {0};
    for (size_t i = FB_COUNT(formats); i-- > 0;)
        fb_text_printf(&names, "%s%s", formats[i]->name, i ? ", " : "");
    fb_error_set(error, FB_INVALID, "unknown format '%s'; the formats are %s", name,
                 fb_text_string(&names));
    fb_text_free(&names);
    return FB_INVALID;
}

static bool is_text(fb_span head)
{
    if (strcmp(fb_default_encoding(head), "UTF-8") != 0)
        return true;
    const size_t length = fb_min_size(fb_span_length(head), TEXT_TEST_SIZE);
    for (size_t i = 0; i < length; i++) {
        if ((unsigned char)head.begin[i] < '\t')
            return false;
    }
    return true;
}

static bool is_archive(fb_span head)
{
    enum { TAR_SIGNATURE = 257 };
    return fb_span_starts_with(head, "PK\3\4") || fb_span_starts_with(head, "PK\5\6") ||
           (fb_span_length(head) > TAR_SIGNATURE && !is_text(head) &&
            fb_span_starts_with((fb_span){head.begin + TAR_SIGNATURE, head.end}, "ustar"));
}

static fb_status refuse_foreign(fb_span head, fb_error *error)
{
    for (size_t i = 0; i < FB_COUNT(foreign); i++) {
        if (fb_span_starts_with(head, foreign[i][0]))
            return FB_FAIL(error, FB_INVALID, "this is %s", foreign[i][1]);
    }
    return FB_OK;
}

static const fb_format *recognise(const fb_raw_table *raw, fb_span head, bool text)
{
    for (size_t i = 0; i < FB_COUNT(formats); i++) {
        if (formats[i]->text == text && formats[i]->recognise && formats[i]->recognise(raw, head))
            return formats[i];
    }
    return NULL;
}

static fb_status start_text(fb_raw_table *raw, fb_span *head, fb_error *error)
{
    FB_TRY(fb_input_start_text(&raw->input, raw->options->encoding, error));
    const fb_decoder *decoder = &raw->input.decoder;
    if (strcmp(decoder->encoding, "UTF-8") != 0)
        fb_raw_table_note(raw, "text_encoding", "%s",
                          decoder->by_default ? "UTF-16" : decoder->encoding);
    for (uint64_t i = 0; i < raw->options->skip_lines && head->begin; i++)
        FB_TRY(fb_input_line(&raw->input, head, error));
    return fb_input_peek(&raw->input, HEAD_SIZE, head, error);
}

static fb_status choose_format(fb_raw_table *raw, const fb_format **format, fb_error *error)
{
    fb_span head;
    FB_TRY(fb_format_check_name(raw->options->format, error));
    FB_TRY(fb_input_peek(&raw->input, HEAD_SIZE, &head, error));
    while (is_archive(head)) { /* twice at most, for a workbook in a zip file */
        FB_TRY(fb_unpack_archive(raw, format, error));
        if (*format)
            return FB_OK;
        FB_TRY(fb_input_peek(&raw->input, HEAD_SIZE, &head, error));
    }
    if (head.begin == head.end)
        return FB_FAIL(error, FB_INVALID, "the file is empty");
    *format = find_format(raw->options->format);
    if (*format == &fb_format_npz || *format == &fb_format_xlsx)
        return FB_FAIL(
            error, FB_INVALID,
            "this is no %s file, as it is no zip archive of that kind; remove the format setting",
            (*format)->name);
    if (*format)
        return (*format)->text ? start_text(raw, &head, error) : FB_OK;

    FB_TRY(refuse_foreign(head, error));
    const bool text = is_text(head) && !fb_format_matlab.recognise(raw, head) &&
                      !fb_format_npy.recognise(raw, head);
    *format = text ? NULL : recognise(raw, head, false);
    if (text || (!*format && *raw->options->encoding)) {
        FB_TRY(start_text(raw, &head, error));
        *format = raw->labels_wanted ? &fb_format_labels : recognise(raw, head, true);
    }
    return *format
               ? FB_OK
               : FB_FAIL(error, FB_INVALID,
                         "this is not text, nor an intact IDX, npy, fvecs, ivecs, bvecs, LibOPF, "
                         "MATLAB or HDF5 file; save it as CSV, or set format (such as fbin or "
                         "u8bin) to read it or to learn where it goes wrong");
}

static fb_status list_kept_words(fb_raw_table *raw, fb_error *error)
{
    fb_arena arena = {0};
    size_t count;
    char **words = fb_ini_split_list(raw->options->not_missing, &arena, &count);
    bool done = words != NULL;
    for (size_t i = 0; done && i < count; i++)
        done = fb_dictionary_add(&raw->not_missing, words[i], strlen(words[i])) >= 0;
    fb_arena_free(&arena);
    return done ? FB_OK : FB_OUT_OF_MEMORY(error);
}

fb_status fb_raw_table_read(fb_raw_table *raw, fb_error *error)
{
    const fb_format *format = NULL;
    FB_TRY(list_kept_words(raw, error));
    FB_TRY(fb_input_open(&raw->input, raw->path, error));
    const char *compression = fb_stream_compression(raw->input.stream);
    if (compression)
        fb_raw_table_note(raw, "compression", "%s", compression);
    FB_TRY(choose_format(raw, &format, error));
    raw->format = format->name;
    if (raw->only_distance && format != &fb_format_hdf5)
        return FB_OK;
    FB_TRY(format->read(raw, error));
    raw->line = 0;
    fb_input_close(&raw->input);
    if (raw->rows == 0 && raw->label_count == 0)
        return FB_FAIL(error, FB_INVALID, "the file has no rows");
    return FB_OK;
}
