/* LibOPF's binary data set: rows, classes and features, then each row's id, label and features,
 * all as little-endian int32 or float32. There is no signature. */
#include "data/formats/array.h"

enum { HEADER_SIZE = 12, ID_AND_LABEL_SIZE = 8 };

typedef struct {
    int32_t rows, classes, features;
} header;

static bool parse_header(fb_span head, header *h)
{
    if (fb_span_length(head) < HEADER_SIZE)
        return false;
    memcpy(h, head.begin, HEADER_SIZE);
    return h->rows > 0 && h->classes >= 0 && h->classes <= FB_MOST_CLASSES && h->features > 0;
}

static size_t row_size(header h)
{
    return ID_AND_LABEL_SIZE + (size_t)h.features * sizeof(float);
}

/* The first label must fit the header. The reader then explains any later fault. */
static bool recognise(const fb_raw_table *raw, fb_span head)
{
    (void)raw;
    header h;
    if (!parse_header(head, &h) || h.features > FB_MOST_FEATURES)
        return false;
    if (fb_span_length(head) < HEADER_SIZE + ID_AND_LABEL_SIZE)
        return true;
    const int32_t label = fb_load_int32(head.begin + HEADER_SIZE + 4);
    return label >= 0 && label <= h.classes;
}

static fb_status read_row(fb_raw_table *raw, header h, fb_error *error)
{
    fb_span bytes;
    float *row;
    FB_TRY(fb_take_row(raw, (size_t)h.rows, row_size(h), &bytes, error));
    const int32_t label = fb_load_int32(bytes.begin + 4);
    if (label < 0 || label > h.classes)
        return FB_FAIL(
            error, FB_INVALID,
            "row %zu has the label %d, but the LibOPF header claims %d classes; the file "
            "is corrupt, or is no data set",
            raw->rows + 1, label, h.classes);
    /* LibOPF finds a row's distances by its id. */
    if (raw->labels_wanted && fb_load_int32(bytes.begin) != (int32_t)raw->rows)
        return FB_FAIL(error, FB_INVALID,
                       "row %zu has the id %d, but the ids must count from 0 to label the rows of "
                       "another file; give the whole data set, or a list of labels",
                       raw->rows + 1, fb_load_int32(bytes.begin));
    FB_TRY(fb_raw_table_add_row(raw, &row, error));
    memcpy(row, bytes.begin + ID_AND_LABEL_SIZE, raw->width * sizeof(float));
    return h.classes ? fb_raw_table_add_numeric_label(raw, (float)label, error) : FB_OK;
}

static fb_status read_libopf(fb_raw_table *raw, fb_error *error)
{
    fb_span bytes;
    header h;
    FB_TRY(fb_take_header(raw, HEADER_SIZE, &bytes, error));
    if (!parse_header(bytes, &h))
        return FB_FAIL(error, FB_INVALID, "the LibOPF header is corrupt");
    FB_TRY(fb_check_claim(raw, (size_t)h.rows, (size_t)h.features, row_size(h), error));
    FB_TRY(fb_raw_table_set_width(raw, (size_t)h.features, error));
    while (raw->rows < (size_t)h.rows)
        FB_TRY(read_row(raw, h, error));
    FB_TRY(fb_expect_end(raw, error));
    return fb_assign_feature_roles(raw, h.classes > 0, error);
}

const fb_format fb_format_libopf = {"libopf", false, recognise, read_libopf};
