#include "data/formats/text/lines.h"

bool fb_head_next_line(fb_span *head, char comment, fb_span *line)
{
    while (head->begin < head->end) {
        const char *end = head->begin;
        while (end < head->end && *end != '\n' && *end != '\r')
            end++;
        *line = (fb_span){head->begin, end};
        head->begin = end + (end < head->end);
        *line = fb_span_trim(*line);
        if (line->begin < line->end && *line->begin != comment)
            return true;
    }
    return false;
}

fb_status fb_raw_table_next_line(fb_raw_table *raw, char comment, fb_span *line, fb_error *error)
{
    for (;;) {
        raw->line = 0;
        FB_TRY(fb_input_line(&raw->input, line, error));
        if (!line->begin)
            return FB_OK;
        raw->line = raw->input.line;
        *line = fb_span_trim(*line);
        if (line->begin < line->end && *line->begin != comment)
            return FB_OK;
    }
}
