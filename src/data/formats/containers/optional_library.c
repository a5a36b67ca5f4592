#include "data/formats/containers/optional_library.h"

#include "data/formats/containers/plain_file.h"

#include <pthread.h>

/* matio and HDF5 keep global state. */
static fb_status read_alone(fb_raw_table *raw, bool matlab, fb_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    const char *path;
    FB_TRY(fb_plain_file(raw, false, &path, error));
    pthread_mutex_lock(&lock);
    const fb_status status =
        matlab ? fb_read_matlab(raw, path, error) : fb_read_hdf5(raw, path, false, error);
    pthread_mutex_unlock(&lock);
    return status;
}

#ifndef FB_MATIO_SONAME
fb_status fb_matlab_available(fb_error *error)
{
    return FB_FAIL(
        error, FB_INVALID,
        "this build cannot read MATLAB files; install matio (libmatio-dev) and build again");
}

fb_status fb_read_matlab(fb_raw_table *raw, const char *path, fb_error *error)
{
    (void)raw, (void)path;
    return fb_matlab_available(error);
}
#endif

#ifndef FB_HDF5_SONAME
fb_status fb_hdf5_available(fb_error *error)
{
    return FB_FAIL(error, FB_INVALID,
                   "this build cannot read HDF5 files; install HDF5 (libhdf5-dev) and build again");
}

fb_status fb_read_hdf5(fb_raw_table *raw, const char *path, bool matlab, fb_error *error)
{
    (void)raw, (void)path, (void)matlab;
    return fb_hdf5_available(error);
}
#endif

#ifndef FB_HAVE_XML
fb_status fb_xlsx_available(fb_error *error)
{
    return FB_FAIL(error, FB_INVALID,
                   "this build cannot read workbooks; save it as CSV, or install libxml2 "
                   "(libxml2-dev) and build again");
}

fb_status fb_xlsx_to_csv(fb_raw_table *raw, const char *path, fb_text *csv, fb_error *error)
{
    (void)raw, (void)path, (void)csv;
    return fb_xlsx_available(error);
}
#endif

static bool recognise_matlab(const fb_raw_table *raw, fb_span head)
{
    (void)raw;
    return fb_span_starts_with(head, "MATLAB 5.0 MAT") ||
           fb_span_starts_with(head, "MATLAB 7.3 MAT");
}

static fb_status read_matlab(fb_raw_table *raw, fb_error *error)
{
    return read_alone(raw, true, error);
}

static bool recognise_hdf5(const fb_raw_table *raw, fb_span head)
{
    (void)raw;
    enum { LEAST_USER_BLOCK = 512 }; /* which may come first; larger ones double */
    for (size_t at = 0; at < fb_span_length(head); at = at ? 2 * at : LEAST_USER_BLOCK) {
        if (fb_span_starts_with((fb_span){head.begin + at, head.end}, "\x89HDF\r\n\x1a\n"))
            return true;
    }
    return false;
}

static fb_status read_hdf5(fb_raw_table *raw, fb_error *error)
{
    return read_alone(raw, false, error);
}

/* A sheet is read as the CSV file that a spreadsheet would save. */
static fb_status read_xlsx(fb_raw_table *raw, fb_error *error)
{
    fb_text csv = {0};
    const fb_status status = fb_xlsx_to_csv(raw, fb_archive_file(raw), &csv, error);
    fb_input_close(&raw->input);
    fb_input_open_text(&raw->input, &csv);
    FB_TRY(status);
    fb_span line = fb_span_of("");
    for (uint64_t i = 0; i < raw->options->skip_lines && line.begin; i++)
        FB_TRY(fb_input_line(&raw->input, &line, error));
    raw->delimiter = ',';
    if (raw->labels_wanted)
        return fb_format_labels.read(raw, error);
    FB_TRY(fb_input_peek(&raw->input, 1, &line, error));
    return (fb_format_orange.recognise(raw, line) ? &fb_format_orange : &fb_format_csv)
        ->read(raw, error);
}

const fb_format fb_format_xlsx = {"xlsx", false, NULL, read_xlsx};
const fb_format fb_format_matlab = {"matlab", false, recognise_matlab, read_matlab};
const fb_format fb_format_hdf5 = {"hdf5", false, recognise_hdf5, read_hdf5};
