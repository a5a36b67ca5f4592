#include "data/formats/text/libsvm_size.h"

#include "core/memory.h"
#include "core/parse/number.h"
#include "data/formats/text/lines.h"

#include <stdlib.h>

/* They keep the refusal quick. */
enum { MOST_LINES = 1 << 20, MOST_BYTES = 1 << 28 };

static size_t last_index(fb_span line)
{
    const char *at = memrchr(line.begin, ':', fb_span_length(line));
    while (at && at > line.begin && fb_is_digit(at[-1]))
        at--;
    return at ? strtoull(at, NULL, 10) : 0;
}

fb_status fb_refuse_sparse_size(fb_raw_table *raw, fb_span line, size_t rows, size_t width,
                                bool past_width, fb_error *error)
{
    const fb_error cause = *error;
    const size_t place = raw->line;
    for (size_t lines = 0, bytes = 0; line.begin && lines < MOST_LINES && bytes < MOST_BYTES;
         lines++) {
        rows++;
        bytes += fb_span_length(line);
        width = fb_max_size(width, last_index(line));
        FB_TRY(fb_raw_table_next_line(raw, '#', &line, error));
    }
    const double gibibytes = (double)rows * (double)width * sizeof(float) / 0x1p30;
    raw->line = past_width ? place : 0;
    if (past_width)
        return FB_FAIL(error, FB_INVALID,
                       "%.200s; rows are held dense, and %s%zu of %zu features would take %.3g GiB "
                       "of memory; " FB_FEWER_FEATURES,
                       cause.message, line.begin ? "the first " : "", rows, width, gibibytes);
    return FB_FAIL(
        error, FB_INVALID,
        "rows are held dense, and %s%zu of %zu features would take %.3g GiB, which passes "
        "the memory limit of %zu MiB (the memory_limit setting, or else the memory at "
        "hand); " FB_FEWER_FEATURES,
        line.begin ? "the first " : "", rows, width, gibibytes, raw->memory_limit >> 20);
}
