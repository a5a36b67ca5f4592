#include "data/formats/binary/optional_library.h"

#include "core/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

enum { COPY_SIZE = 1 << 16 };

static fb_status copy_input(fb_raw_table *raw, FILE *target, fb_error *error)
{
    for (size_t total = 0; total <= raw->memory_limit; total += COPY_SIZE) {
        fb_span bytes;
        FB_TRY(fb_input_take(&raw->input, COPY_SIZE, &bytes, error));
        const size_t length = fb_span_length(bytes);
        if (fwrite(bytes.begin, 1, length, target) < length || fflush(target) != 0)
            return FB_FAIL(error, FB_IO, "cannot unpack to a temporary file: %s", strerror(errno));
        if (length < COPY_SIZE)
            return FB_OK;
    }
    return FB_FAIL(error, FB_INVALID, "unpacked, the file passes the memory limit of %zu MiB",
                   raw->memory_limit >> 20);
}

/* These libraries open a plain file by name, so a packed one is unpacked to a temporary file. */
static fb_status read_as_plain_file(fb_raw_table *raw,
                                    fb_status (*read)(fb_raw_table *, const char *, fb_error *),
                                    fb_error *error)
{
    if (fb_stream_size(raw->input.stream) != SIZE_MAX)
        return read(raw, raw->path, error);
    const char *folder = getenv("TMPDIR");
    char path[FB_DATA_PATH_SIZE];
    snprintf(path, sizeof path, "%s/forestbench-XXXXXX", folder && *folder ? folder : P_tmpdir);
    const int descriptor = mkostemp(path, O_CLOEXEC);
    FILE *copy = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (!copy)
        return FB_FAIL(error, FB_IO, "cannot make a temporary file: %s", strerror(errno));
    fb_status status = copy_input(raw, copy, error);
    if (status == FB_OK)
        status = read(raw, path, error);
    fclose(copy);
    unlink(path);
    return status;
}

fb_status fb_allocate_rows(fb_raw_table *raw, size_t rows, size_t width, fb_error *error)
{
    FB_TRY(fb_raw_table_check_size(raw, rows, width, error));
    FB_TRY(fb_raw_table_set_width(raw, width, error));
    raw->values = fb_alloc(rows, width * sizeof(float));
    raw->rows = rows;
    return raw->values
               ? FB_OK
               : FB_FAIL(error, FB_INVALID, "the rows pass the limit of the memory at hand");
}

/* Both libraries keep global state. */
static fb_status read_alone(fb_raw_table *raw,
                            fb_status (*read)(fb_raw_table *, const char *, fb_error *),
                            fb_error *error)
{
    static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
    pthread_mutex_lock(&lock);
    const fb_status status = read_as_plain_file(raw, read, error);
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

fb_status fb_read_hdf5(fb_raw_table *raw, const char *path, fb_error *error)
{
    (void)raw, (void)path;
    return fb_hdf5_available(error);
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
    return read_alone(raw, fb_read_matlab, error);
}

static bool recognise_hdf5(const fb_raw_table *raw, fb_span head)
{
    (void)raw;
    return fb_span_starts_with(head, "\x89HDF\r\n\x1a\n");
}

static fb_status read_hdf5(fb_raw_table *raw, fb_error *error)
{
    return read_alone(raw, fb_read_hdf5, error);
}

const fb_format fb_format_matlab = {"matlab", false, recognise_matlab, read_matlab};
const fb_format fb_format_hdf5 = {"hdf5", false, recognise_hdf5, read_hdf5};
