/* NumPy's .npy: a signature, a Python dictionary that gives type, order and shape, the elements. */
#include "data/formats/binary/npy.h"

#include "core/parse/number.h"

#include <stdio.h>
#include <stdlib.h>

enum { LONGEST_HEADER = 4096 };

static bool recognise(const fb_raw_table *raw, fb_span head)
{
    (void)raw;
    return fb_span_starts_with(head, "\x93NUMPY");
}

/* What follows 'key': in the dictionary; "" if the key is absent. */
static const char *find_value(const char *dictionary, const char *key)
{
    const char *found = strstr(dictionary, key);
    const char *colon = found ? strchr(found, ':') : NULL;
    return colon ? colon + 1 + strspn(colon + 1, " ") : "";
}

static bool parse_element(const char *type, fb_element *element)
{
    if (strlen(type) < 5 || !strchr("'\"", type[0]) || !strchr("<>|=", type[1]) ||
        !strchr("fiub", type[2]) || !strchr("1248", type[3]) || type[4] != type[0])
        return false;
    *element = (fb_element){type[2], (uint8_t)(type[3] - '0'), type[1] == '>'};
    if (element->kind == 'b')
        element->kind = 'u';
    return element->kind != 'f' || element->size > 1;
}

static bool parse_string_type(const char *type, fb_npy_header *header)
{
    if (strlen(type) < 5 || !strchr("<>|=", type[1]) || !strchr("US", type[2]))
        return false;
    const size_t length = strtoull(type + 3, NULL, 10);
    header->element = (fb_element){type[2], type[2] == 'U' ? 4 : 1, type[1] == '>'};
    header->string_size = length * header->element.size;
    return length > 0 && length <= FB_LONGEST_WORD;
}

static bool parse_shape(const char *at, fb_npy_header *header)
{
    if (*at++ != '(')
        return false;
    header->width = 1;
    while (fb_is_digit(*at)) {
        char *end;
        const size_t extent = strtoull(at, &end, 10);
        if (header->dimensions++ == 0)
            header->rows = extent;
        else if (__builtin_mul_overflow(header->width, extent, &header->width))
            header->width = SIZE_MAX;
        at = end + strspn(end, "L, ");
    }
    return *at == ')' && header->dimensions > 0;
}

static fb_status parse_dictionary(const char *dictionary, fb_npy_header *header, fb_error *error)
{
    const char *type = find_value(dictionary, "descr");
    const char *order = find_value(dictionary, "fortran_order");
    header->fortran_order = strncmp(order, "True", 4) == 0;
    if (!*type || (!header->fortran_order && strncmp(order, "False", 5) != 0) ||
        !parse_shape(find_value(dictionary, "shape"), header))
        return FB_FAIL(error, FB_INVALID, "the npy header is corrupt, or describes no array");
    snprintf(header->type, sizeof header->type, "%.*s", (int)strcspn(type, ",\n"), type);
    if (!parse_element(type, &header->element) && !parse_string_type(type, header))
        header->element.kind = 0;
    return FB_OK;
}

fb_status fb_npy_parse_header(fb_span head, fb_npy_header *header, fb_error *error)
{
    const unsigned char *b = (const unsigned char *)head.begin;
    *header = (fb_npy_header){0};
    if (!recognise(NULL, head) || fb_span_length(head) < 12 || b[6] < 1 || b[6] > 3)
        return FB_FAIL(error, FB_INVALID, "the npy header is truncated, or of an unknown version");
    const size_t start = b[6] == 1 ? 10 : 12;
    const size_t length =
        b[6] == 1 ? (size_t)b[9] << 8 | b[8] : (uint32_t)fb_load_int32(head.begin + 8);
    header->data_offset = start + length;
    if (header->data_offset > fb_span_length(head) || length >= LONGEST_HEADER)
        return FB_FAIL(error, FB_INVALID, "the npy header is truncated or corrupt");
    char dictionary[LONGEST_HEADER];
    memcpy(dictionary, head.begin + start, length);
    dictionary[length] = '\0';
    return parse_dictionary(dictionary, header, error);
}

static fb_status peek_header(fb_raw_table *raw, fb_npy_header *header, fb_error *error)
{
    fb_span head;
    FB_TRY(fb_input_peek(&raw->input, FB_NPY_HEAD_SIZE, &head, error));
    FB_TRY(fb_npy_parse_header(head, header, error));
    if (header->element.kind && (raw->labels_wanted || !header->string_size))
        return FB_OK;
    return FB_FAIL(
        error, FB_INVALID, "the array's type, %s, is not a plain number; %s", header->type,
        raw->labels_wanted ? "save labels.astype(str), or a text file with one label to a line"
                           : "save array.astype('float32'), or a table with words as CSV");
}

static fb_status read_strings(fb_raw_table *raw, const fb_npy_header *header, size_t count,
                              fb_error *error)
{
    if (count != raw->labels_wanted)
        return FB_FAIL(error, FB_INVALID, "it holds %zu labels, but the data has %zu rows", count,
                       raw->labels_wanted);
    const char *wide = header->element.big_endian ? "UTF-32BE" : "UTF-32LE";
    fb_decoder decoder;
    fb_status status =
        fb_decoder_open(&decoder, header->element.kind == 'U' ? wide : raw->options->encoding,
                        fb_span_of(""), error);
    for (size_t i = 0; status == FB_OK && i < count; i++) {
        fb_span bytes;
        status = fb_take_row(raw, count, header->string_size, &bytes, error);
        if (status == FB_OK)
            status = fb_add_encoded_label(raw, &decoder, bytes, error);
    }
    fb_decoder_close(&decoder);
    return status == FB_OK ? fb_expect_end(raw, error) : status;
}

fb_status fb_npy_read_values(fb_raw_table *raw, size_t rows, size_t width, fb_error *error)
{
    fb_span head;
    fb_npy_header header;
    FB_TRY(peek_header(raw, &header, error));
    FB_TRY(fb_take_header(raw, header.data_offset, &head, error));
    if (header.fortran_order && header.dimensions > 2)
        return FB_FAIL(error, FB_INVALID,
                       "an array of %zu dimensions must be in C order; save "
                       "numpy.ascontiguousarray(array)",
                       header.dimensions);
    if (header.string_size)
        return read_strings(raw, &header, rows == 1 ? width : width == 1 ? rows : 0, error);
    return fb_read_array(raw, header.element, rows, width, error);
}

static fb_status read_npy(fb_raw_table *raw, fb_error *error)
{
    fb_npy_header header;
    FB_TRY(peek_header(raw, &header, error));
    raw->stored_by_columns = header.fortran_order;
    FB_TRY(fb_npy_read_values(raw, header.rows, header.width, error));
    if (header.string_size)
        return FB_OK;
    FB_TRY(fb_put_in_row_order(raw, error));
    return header.dimensions == 2 ? fb_assign_matrix_roles(raw, error)
                                  : fb_assign_feature_roles(raw, false, error);
}

const fb_format fb_format_npy = {"npy", false, recognise, read_npy};
