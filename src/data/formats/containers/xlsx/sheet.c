#include "data/formats/containers/xlsx/sheet.h"

#include "core/memory.h"
#include "core/parse/csv.h"
#include "core/parse/number.h"

#include <math.h>
#include <stdlib.h>
#include <time.h>

enum { LAST_ROW = 1 << 20, LAST_COLUMN = 1 << 14 }; /* Excel's own limits */
enum { ALWAYS_ALLOWED = 64 << 20, MOST_GROWTH = 16 };

typedef struct {
    const fb_workbook *workbook;
    size_t limit;   /* on the text, which one long shared string could blow up */
    fb_text lines;  /* each ends after its last value */
    size_t *commas; /* in each line */
    size_t line_count, line_capacity, most_commas;

    size_t row, column; /* of the cell being read, from 1 */
    char type;          /* 's' for a shared string, 'b' for a truth value, 'n' for a number */
    bool date, formula;
    fb_text value;
    size_t uncomputed; /* formulas whose results the file lacks */
} sheet;

static fb_status check_length(const sheet *s, size_t length, fb_error *error)
{
    if (length > fb_min_size(s->limit, s->workbook->memory_limit))
        return FB_FAIL(
            error, FB_INVALID,
            "as text, the sheet passes the limit of %zu MiB; clear any stray cells far from "
            "the table, or save it as CSV",
            fb_min_size(s->limit, s->workbook->memory_limit) >> 20);
    return FB_OK;
}

/* A date is a count of days, which must not pass for a measurement. */
static void spell_date(fb_text *value)
{
    enum { DAYS_TO_1970 = 25569, LAST_DAY = 2958465 };
    double days;
    struct tm parts;
    char text[64];
    if (!fb_parse_double(fb_text_string(value), &days) || days < 0 || days > LAST_DAY)
        return;
    const time_t seconds = (time_t)llround((days - DAYS_TO_1970) * 86400);
    const char *format = days < 1              ? "%H:%M:%S"
                         : days == floor(days) ? "%Y-%m-%d"
                                               : "%Y-%m-%d %H:%M:%S";
    if (gmtime_r(&seconds, &parts) && strftime(text, sizeof text, format, &parts)) {
        fb_text_clear(value);
        fb_text_add(value, text);
    }
}

static fb_status resolve_value(sheet *s, fb_error *error)
{
    const fb_workbook *workbook = s->workbook;
    const size_t number = strtoull(s->value.data, NULL, 10);
    if (s->type == 's' && number >= workbook->string_count)
        return FB_FAIL(error, FB_INVALID,
                       "row %zu refers to a string that the workbook lacks; it is corrupt", s->row);
    if (s->type == 's' || s->type == 'b') {
        fb_text_clear(&s->value);
        fb_text_add(&s->value, s->type == 's'
                                   ? workbook->strings.data + workbook->string_starts[number]
                               : number ? "TRUE"
                                        : "FALSE");
    } else if (s->type == 'n' && s->date) {
        spell_date(&s->value);
    }
    for (size_t i = 0; i < s->value.length; i++) {
        if ((unsigned char)s->value.data[i] < ' ')
            s->value.data[i] = ' ';
    }
    return FB_OK;
}

static fb_status move_to_cell(sheet *s, fb_error *error)
{
    if (s->row < s->line_count || s->row < 1 || s->row > LAST_ROW || s->column < 1 ||
        s->column > LAST_COLUMN ||
        (s->row == s->line_count && s->column <= s->commas[s->row - 1] + 1))
        return FB_FAIL(error, FB_INVALID,
                       "the sheet's cells are out of order or range; it is corrupt");
    if (!fb_reserve(&s->commas, &s->line_capacity, s->row, sizeof *s->commas))
        return FB_OUT_OF_MEMORY(error);
    for (; s->line_count < s->row; s->commas[s->line_count++] = 0)
        fb_text_add(&s->lines, s->line_count ? "\n" : "");
    for (; s->commas[s->row - 1] + 1 < s->column; s->commas[s->row - 1]++)
        fb_text_add(&s->lines, ",");
    s->most_commas = fb_max_size(s->most_commas, s->column - 1);
    return FB_OK;
}

static fb_status finish_cell(sheet *s, fb_error *error)
{
    s->uncomputed += s->formula && s->type == 'n' && s->value.length == 0;
    s->formula = false;
    if (s->value.length > 0)
        FB_TRY(resolve_value(s, error));
    if (s->value.length == 0)
        return s->value.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
    FB_TRY(move_to_cell(s, error));
    const char *text = s->value.data;
    if (*text == '\'' || (*text == '#' && strcmp(text, "#N/A") != 0))
        fb_csv_quoted_field(&s->lines, text);
    else
        fb_csv_field(&s->lines, text);
    fb_text_clear(&s->value);
    return check_length(s, s->lines.length, error);
}

/* A reference such as AB12 is optional, and the cell then follows the last. */
static void start_cell(sheet *s, fb_xml_part *part)
{
    size_t column = 0;
    for (const char *at = fb_xml_attribute(part, "r");
         *at >= 'A' && *at <= 'Z' && column <= LAST_COLUMN; at++)
        column = column * 26 + (size_t)(*at - 'A') + 1;
    s->column = column ? column : s->column + 1;
    const char *type = fb_xml_attribute(part, "t");
    s->type = (char)(!*type ? 'n' : type[1] ? '\0' : *type);
    const size_t style = strtoull(fb_xml_attribute(part, "s"), NULL, 10);
    s->date = style < s->workbook->date_styles.length && s->workbook->date_styles.data[style];
}

static fb_status visit(void *state, fb_xml_part *part, const char *element, fb_error *error)
{
    sheet *s = state;
    s->limit = ALWAYS_ALLOWED + MOST_GROWTH * (fb_xml_bytes(part) + s->workbook->strings.length);
    if (strcmp(element, "c") == 0) {
        FB_TRY(finish_cell(s, error));
        start_cell(s, part);
    } else if (strcmp(element, "v") == 0 || strcmp(element, "t") == 0) {
        fb_xml_collect(part, &s->value);
    } else if (strcmp(element, "f") == 0) {
        s->formula = true;
    } else if (strcmp(element, "row") == 0) {
        FB_TRY(finish_cell(s, error));
        const size_t row = strtoull(fb_xml_attribute(part, "r"), NULL, 10);
        s->row = row ? row : s->row + 1;
        s->column = 0;
    } else if (strcmp(element, "rPh") == 0 || strcmp(element, "extLst") == 0 ||
               strcmp(element, "AlternateContent") == 0) {
        fb_xml_skip(part);
    }
    return FB_OK;
}

static fb_status pad_lines(const sheet *s, fb_text *csv, fb_error *error)
{
    FB_TRY(check_length(s, s->lines.length + s->line_count * s->most_commas / 2, error));
    const char *line = s->lines.data;
    for (size_t i = 0; i < s->line_count; i++) {
        const size_t length = strcspn(line, "\n");
        fb_text_append(csv, line, length);
        for (size_t j = s->commas[i]; j < s->most_commas; j++)
            fb_text_add(csv, ",");
        fb_text_add(csv, "\n");
        line += length + 1;
    }
    return csv->failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

fb_status fb_sheet_to_csv(const fb_workbook *workbook, const char *member, fb_text *csv,
                          size_t *uncomputed, fb_error *error)
{
    sheet s = {.workbook = workbook};
    fb_status status = fb_xml_walk(workbook->path, member, visit, &s, error);
    if (status == FB_OK)
        status = finish_cell(&s, error);
    if (status == FB_OK)
        status = s.lines.failed ? FB_OUT_OF_MEMORY(error) : pad_lines(&s, csv, error);
    *uncomputed += s.uncomputed;
    fb_text_free(&s.lines);
    fb_text_free(&s.value);
    free(s.commas);
    return status;
}
