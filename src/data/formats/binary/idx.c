/* IDX, as MNIST uses it: two zero bytes, the element type, the number of dimensions, each
 * dimension as a big-endian int32, and then the elements. The labels are in another file. */
#include "data/formats/array.h"

#include "core/memory.h"
#include "data/locate.h"

#include <stdio.h>

enum { MOST_DIMENSIONS = 5 };

static bool find_element(char code, fb_element *element)
{
    static const struct {
        char code;
        fb_element element;
    } types[] = {{0x08, {'u', 1, true}}, {0x09, {'i', 1, true}}, {0x0b, {'i', 2, true}},
                 {0x0c, {'i', 4, true}}, {0x0d, {'f', 4, true}}, {0x0e, {'f', 8, true}}};
    for (size_t i = 0; i < FB_COUNT(types); i++) {
        if (types[i].code == code) {
            *element = types[i].element;
            return true;
        }
    }
    return false;
}

static bool recognise(const fb_raw_table *raw, fb_span head)
{
    (void)raw;
    fb_element element;
    const char *b = head.begin;
    return fb_span_length(head) >= 4 && b[0] == 0 && b[1] == 0 && find_element(b[2], &element) &&
           b[3] >= 1 && b[3] <= MOST_DIMENSIONS;
}

/* train-images-idx3-ubyte goes with train-labels-idx1-ubyte. */
static void find_labels(fb_raw_table *raw)
{
    char path[FB_DATA_PATH_SIZE];
    snprintf(path, sizeof path, "%s", raw->path);
    char *slash = strrchr(path, '/');
    char *kind = strstr(slash ? slash : path, "images");
    if (!kind)
        return;
    memcpy(kind, "labels", 6); /* NOLINT(bugprone-not-null-terminated-result): within the name */
    char *dimensions = strstr(kind, "idx");
    if (dimensions && dimensions[3] >= '2' && dimensions[3] <= '5')
        dimensions[3] = '1';
    fb_find_any_compression(path, raw->labels_beside);
}

static fb_status read_idx(fb_raw_table *raw, fb_error *error)
{
    fb_span header;
    fb_element element;
    FB_TRY(fb_take_header(raw, 4, &header, error));
    if (!recognise(raw, header) || !find_element(header.begin[2], &element))
        return FB_FAIL(error, FB_INVALID, "the file does not start with an IDX signature");
    const size_t dimensions = (size_t)header.begin[3];
    FB_TRY(fb_take_header(raw, 4 * dimensions, &header, error));
    const size_t rows = __builtin_bswap32((uint32_t)fb_load_int32(header.begin));
    size_t width = 1;
    for (size_t i = 1; i < dimensions && width <= FB_MOST_FEATURES; i++)
        width *= __builtin_bswap32((uint32_t)fb_load_int32(header.begin + 4 * i));
    FB_TRY(fb_read_array(raw, element, rows, width, error));
    find_labels(raw);
    return fb_assign_feature_roles(raw, false, error);
}

const fb_format fb_format_idx = {"idx", false, recognise, read_idx};
