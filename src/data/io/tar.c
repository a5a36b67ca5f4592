#include "data/io/tar.h"

#include "core/file.h"
#include "core/memory.h"
#include "data/io/input.h"

#include <stdlib.h>
#include <string.h>

enum { RECORD = 512, NAME_LENGTH = 100, SIZE_OFFSET = 124, SIZE_LENGTH = 12, BLOCK = 1 << 16 };

/* `target` may be NULL, to pass over the bytes. */
static fb_status copy_bytes(fb_input *input, size_t count, FILE *target, fb_error *error)
{
    while (count > 0) {
        fb_span bytes;
        FB_TRY(fb_input_take(input, fb_min_size(count, BLOCK), &bytes, error));
        if (bytes.begin == bytes.end)
            return FB_FAIL(error, FB_INVALID, "the tar archive is truncated");
        if (target)
            fwrite(bytes.begin, 1, fb_span_length(bytes), target);
        count -= fb_span_length(bytes);
    }
    return FB_OK;
}

static fb_status copy_member(fb_input *input, const char *member, FILE *target, fb_error *error)
{
    for (;;) {
        fb_span header;
        FB_TRY(fb_input_take(input, RECORD, &header, error));
        if (fb_span_length(header) < RECORD || !*header.begin)
            return FB_FAIL(error, FB_INVALID, "the tar archive has no %s", member);
        char octal[SIZE_LENGTH + 1] = "";
        memcpy(octal, header.begin + SIZE_OFFSET, SIZE_LENGTH);
        const size_t size = strtoull(octal, NULL, 8);
        if (strncmp(header.begin, member, NAME_LENGTH) == 0)
            return copy_bytes(input, size, target, error);
        FB_TRY(copy_bytes(input, fb_divide_up(size, RECORD) * RECORD, NULL, error));
    }
}

fb_status fb_tar_extract(const char *archive, const char *member, const char *destination,
                         fb_error *error)
{
    fb_output output;
    fb_input input;
    FB_TRY(fb_output_open(&output, destination, error));
    fb_status status = fb_input_open(&input, archive, error);
    if (status == FB_OK)
        status = copy_member(&input, member, output.stream, error);
    fb_input_close(&input);
    if (status == FB_OK)
        return fb_output_commit(&output, error);
    fb_output_discard(&output);
    return status;
}
