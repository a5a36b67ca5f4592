#include "data/formats/formats.h"

#include "core/memory.h"

#include <string.h>
#include <strings.h>

enum { HEAD_SIZE = 1 << 18, TEXT_TEST_SIZE = 1024 };

/* In the order in which they are tried: those with a signature first, and CSV last. */
static const fb_format *const formats[] = {
    &fb_format_npy,      &fb_format_matlab, &fb_format_hdf5,   &fb_format_idx,
    &fb_format_fvecs,    &fb_format_ivecs,  &fb_format_bvecs,  &fb_format_libopf,
    &fb_format_keel,     &fb_format_arff,   &fb_format_libsvm, &fb_format_libopf_text,
    &fb_format_opfython, &fb_format_csv,
};

static const char *const aliases[][2] = {
    {"tsv", "csv"},    {"svmlight", "libsvm"}, {"libsvm-qid", "libsvm"},
    {"mat", "matlab"}, {"opf", "libopf"},      {"opfython", "opfython-text"},
};

/* Files that people try, and what to do with them first. */
static const struct {
    size_t offset;
    const char *signature, *advice;
} foreign[] = {
    {0, "PK\3\4", "a zip archive, .npz file or spreadsheet; unpack it, or save it as CSV"},
    {0, "\xd0\xcf\x11\xe0", "an Excel workbook; save it as CSV"},
    {0, "PAR1\x15", "a Parquet file; save it as CSV or npy"},
    {0, "\x28\xb5\x2f\xfd", "packed with zstd; unpack it, or use gzip, bzip2 or xz"},
    {0, "\x1f\x9d", "packed with Unix compress; unpack it with gzip -d"},
    {0, "\x1f\x8b\x08", "packed twice; unpack it once"},
    {257, "ustar", "a tar archive; unpack it and name the file inside"},
    {0, "version https://git-lfs", "a Git LFS pointer; run git lfs pull to get the data"},
    {0, "<!DOCTYPE", "a web page; download the data file itself"},
    {0, "<!doctype", "a web page; download the data file itself"},
    {0, "<html", "a web page; download the data file itself"},
    {0, "{\"", "JSON; save it as CSV"},
    {0, "[{", "JSON; save it as CSV"},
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

static fb_status refuse_foreign(fb_span head, fb_error *error)
{
    for (size_t i = 0; i < FB_COUNT(foreign); i++) {
        const size_t offset = fb_min_size(foreign[i].offset, fb_span_length(head));
        const bool in_text = offset > 0 && is_text(head);
        if (!in_text &&
            fb_span_starts_with((fb_span){head.begin + offset, head.end}, foreign[i].signature))
            return FB_FAIL(error, FB_INVALID, "this is %s", foreign[i].advice);
    }
    return FB_OK;
}

static const fb_format *recognise(const fb_raw_table *raw, fb_span head, bool text)
{
    for (size_t i = 0; i < FB_COUNT(formats); i++) {
        if (formats[i]->text == text && formats[i]->recognise(raw, head))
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
    if (head.begin == head.end)
        return FB_FAIL(error, FB_INVALID, "the file is empty");
    *format = find_format(raw->options->format);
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
                         "MATLAB or HDF5 file; set format to learn where it goes wrong");
}

fb_status fb_raw_table_read(fb_raw_table *raw, fb_error *error)
{
    const fb_format *format = NULL;
    FB_TRY(fb_input_open(&raw->input, raw->path, error));
    const char *compression = fb_stream_compression(raw->input.stream);
    if (compression)
        fb_raw_table_note(raw, "compression", "%s", compression);
    FB_TRY(choose_format(raw, &format, error));
    raw->format = format->name;
    FB_TRY(format->read(raw, error));
    raw->line = 0;
    fb_input_close(&raw->input);
    if (raw->rows == 0 && raw->label_count == 0)
        return FB_FAIL(error, FB_INVALID, "the file has no rows");
    return FB_OK;
}
