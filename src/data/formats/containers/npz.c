/* NumPy's .npz: a zip archive of .npy files. */
#include "data/formats/binary/npy.h"
#include "data/formats/containers/choose.h"
#include "data/formats/containers/plain_file.h"
#include "data/formats/containers/read.h"

#include <stdio.h>
#include <stdlib.h>

static const char extension[] = ".npy";

static fb_status list_member(fb_archive *archive, const char *member, fb_container *container,
                             fb_error *error)
{
    char head[FB_NPY_HEAD_SIZE], name[FB_DATA_WORD_SIZE];
    const size_t length = strlen(member);
    if (length <= strlen(extension) || length >= sizeof name)
        return FB_OK;
    snprintf(name, sizeof name, "%.*s", (int)(length - strlen(extension)), member);
    size_t held = 0;
    for (size_t count = 1; count > 0 && held < sizeof head; held += count)
        FB_TRY(fb_archive_read(archive, head + held, sizeof head - held, &count, error));
    fb_npy_header header;
    if (fb_npy_parse_header((fb_span){head, head + held}, &header, NULL) != FB_OK || !header.rows ||
        !header.width)
        return FB_OK; /* as a scalar is */
    const bool numbers = header.element.kind && !header.string_size;
    const fb_array array = {.kind = numbers ? FB_ARRAY_DENSE : FB_ARRAY_WORDS,
                            .height = header.rows,
                            .width = header.width,
                            .images = header.dimensions != 2,
                            .by_columns = header.fortran_order};
    return fb_container_add(container, name, array, error);
}

static fb_status list_arrays(const char *path, fb_container *container, fb_error *error)
{
    fb_archive *archive;
    fb_archive_member member;
    fb_status status = fb_archive_open(path, &archive, error);
    while (status == FB_OK && (status = fb_archive_next(archive, &member, error)) == FB_OK &&
           member.name)
        status = list_member(archive, member.name, container, error);
    fb_archive_close(archive);
    return status;
}

static fb_status read_array(const fb_container *container, const fb_array *array, fb_raw_table *raw,
                            size_t rows, size_t width, fb_error *error)
{
    char member[sizeof array->name + sizeof extension];
    snprintf(member, sizeof member, "%s%s", array->name, extension);
    fb_input_close(&raw->input);
    FB_TRY(fb_input_open_member(&raw->input, container->file, member, error));
    return fb_npy_read_values(raw, rows, width, error);
}

static fb_status read_npz(fb_raw_table *raw, fb_error *error)
{
    fb_container container = {.label_last = true, .file = fb_archive_file(raw), .read = read_array};
    fb_status status = list_arrays(container.file, &container, error);
    if (status == FB_OK && fb_find_array(&container, "data") &&
        fb_find_array(&container, "shape") &&
        (fb_find_array(&container, "indptr") || fb_find_array(&container, "row")))
        status = FB_FAIL(error, FB_INVALID,
                         "this is a sparse matrix of SciPy's; save matrix.toarray(), or a LIBSVM "
                         "file with scikit-learn's dump_svmlight_file");
    if (status == FB_OK)
        status = fb_read_container(raw, &container, error);
    free(container.arrays);
    return status;
}

const fb_format fb_format_npz = {"npz", false, NULL, read_npz};
