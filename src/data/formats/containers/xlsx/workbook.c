/* An Excel workbook (ECMA-376): a zip archive whose list of sheets, shared strings and cell styles
 * are XML files, which a list of relationships locates. */
#include "data/formats/containers/optional_library.h"
#include "data/formats/containers/xlsx/sheet.h"

#include "core/memory.h"
#include "data/io/archive.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <strings.h>

enum { MOST_SHEETS = 1024, MOST_FORMATS = 1 << 16 };

typedef struct {
    char name[FB_DATA_WORD_SIZE], id[FB_DATA_WORD_SIZE], member[FB_DATA_WORD_SIZE];
    bool hidden;
} sheet_entry;

typedef struct {
    fb_workbook book;
    sheet_entry *sheets;
    size_t count, capacity;
    char strings[FB_DATA_WORD_SIZE], styles[FB_DATA_WORD_SIZE];
    bool date_formats[MOST_FORMATS];
    bool in_cell_styles;
} reader;

static fb_status visit_sheets(void *state, fb_xml_part *part, const char *element, fb_error *error)
{
    reader *r = state;
    if (strcmp(element, "sheet") != 0 || r->count == MOST_SHEETS)
        return FB_OK;
    if (!fb_reserve(&r->sheets, &r->capacity, r->count + 1, sizeof *r->sheets))
        return FB_OUT_OF_MEMORY(error);
    sheet_entry *entry = &r->sheets[r->count++];
    *entry = (sheet_entry){.hidden = strcasestr(fb_xml_attribute(part, "state"), "hidden") != NULL};
    snprintf(entry->name, sizeof entry->name, "%s", fb_xml_attribute(part, "name"));
    snprintf(entry->id, sizeof entry->id, "%s", fb_xml_attribute(part, "id"));
    return FB_OK;
}

static fb_status visit_relationships(void *state, fb_xml_part *part, const char *element,
                                     fb_error *error)
{
    (void)element, (void)error;
    reader *r = state;
    const char *kind = strrchr(fb_xml_attribute(part, "Type"), '/');
    char *member = NULL;
    if (kind && strcmp(kind, "/sharedStrings") == 0) {
        member = r->strings;
    } else if (kind && strcmp(kind, "/styles") == 0) {
        member = r->styles;
    } else if (kind && strcmp(kind, "/worksheet") == 0) {
        const char *id = fb_xml_attribute(part, "Id");
        for (size_t i = 0; i < r->count; i++)
            member = strcmp(r->sheets[i].id, id) == 0 ? r->sheets[i].member : member;
    }
    const char *target = fb_xml_attribute(part, "Target");
    if (member)
        snprintf(member, FB_DATA_WORD_SIZE, "%s%s", *target == '/' ? "" : "xl/",
                 target + (*target == '/'));
    return FB_OK;
}

static fb_status visit_strings(void *state, fb_xml_part *part, const char *element, fb_error *error)
{
    fb_workbook *book = state;
    if (book->strings.length + book->string_count * sizeof(size_t) > book->memory_limit)
        return FB_FAIL(error, FB_INVALID, "the workbook's text passes the memory limit of %zu MiB",
                       book->memory_limit >> 20);
    if (strcmp(element, "si") == 0) {
        if (!fb_reserve(&book->string_starts, &book->string_capacity, book->string_count + 1,
                        sizeof(size_t)))
            return FB_OUT_OF_MEMORY(error);
        fb_text_append(&book->strings, "", 1);
        book->string_starts[book->string_count++] = book->strings.length;
    } else if (strcmp(element, "t") == 0) {
        fb_xml_collect(part, &book->strings);
    } else if (strcmp(element, "rPh") == 0) { /* a hint at the pronunciation */
        fb_xml_skip(part);
    }
    return FB_OK;
}

/* Whether a number format has a year, day, hour or second, outside quotes, brackets and escapes. */
static bool shows_date(const char *code)
{
    for (const char *at = code; *at; at++) {
        if (*at == '"' || *at == '[')
            at = strchr(at + 1, *at == '[' ? ']' : '"');
        else if (strchr("\\_*", *at) && at[1])
            at++;
        else if (strchr("ydhs", tolower((unsigned char)*at)))
            return true;
        if (!at)
            break;
    }
    return false;
}

static fb_status visit_styles(void *state, fb_xml_part *part, const char *element, fb_error *error)
{
    (void)error;
    reader *r = state;
    const size_t format = strtoull(fb_xml_attribute(part, "numFmtId"), NULL, 10) % MOST_FORMATS;
    if (strcmp(element, "numFmt") == 0)
        r->date_formats[format] = shows_date(fb_xml_attribute(part, "formatCode"));
    else if (strcmp(element, "cellXfs") == 0 || strcmp(element, "cellStyleXfs") == 0)
        r->in_cell_styles = strcmp(element, "cellXfs") == 0;
    else if (strcmp(element, "xf") == 0 && r->in_cell_styles)
        fb_text_append(&r->book.date_styles, &r->date_formats[format], 1);
    return FB_OK;
}

static fb_status read_shared_parts(reader *r, fb_error *error)
{
    static const size_t built_in_dates[][2] = {{14, 22}, {27, 36}, {45, 47}, {50, 58}};
    for (size_t i = 0; i < FB_COUNT(built_in_dates); i++) {
        for (size_t format = built_in_dates[i][0]; format <= built_in_dates[i][1]; format++)
            r->date_formats[format] = true;
    }
    const char *path = r->book.path;
    FB_TRY(fb_xml_walk(path, "xl/workbook.xml", visit_sheets, r, error));
    FB_TRY(fb_xml_walk(path, "xl/_rels/workbook.xml.rels", visit_relationships, r, error));
    if (*r->strings)
        FB_TRY(fb_xml_walk(path, r->strings, visit_strings, &r->book, error));
    if (*r->styles)
        FB_TRY(fb_xml_walk(path, r->styles, visit_styles, r, error));
    return r->book.strings.failed || r->book.date_styles.failed ? FB_OUT_OF_MEMORY(error) : FB_OK;
}

static fb_status refuse_choice(const reader *r, const char *wanted, fb_error *error)
{
    fb_text names = {0};
    for (size_t i = 0; i < r->count && names.length < 300; i++) {
        if (*r->sheets[i].member)
            fb_text_printf(&names, "%s'%.64s'", names.length ? ", " : "", r->sheets[i].name);
    }
    fb_error_set(error, FB_INVALID, "%s; set sheet to one of %s",
                 *wanted ? "no sheet has that name" : "several sheets have cells",
                 fb_text_string(&names));
    fb_text_free(&names);
    return FB_INVALID;
}

/* The one that `sheet` names, or the only one that is shown and has cells. */
static fb_status read_sheet(fb_raw_table *raw, const reader *r, fb_text *csv, fb_error *error)
{
    const char *wanted = raw->options->sheet;
    bool found = false;
    size_t uncomputed = 0;
    for (size_t i = 0; i < r->count; i++) {
        const sheet_entry *entry = &r->sheets[i];
        const size_t before = csv->length;
        if (!*entry->member || (*wanted ? strcasecmp(entry->name, wanted) != 0 : entry->hidden))
            continue;
        found = true;
        FB_TRY(fb_sheet_to_csv(&r->book, entry->member, csv, &uncomputed, error));
        if (csv->length > before && before > 0)
            return refuse_choice(r, "", error);
        if (csv->length > before)
            snprintf(raw->array, sizeof raw->array, "%s", entry->name);
    }
    if (*wanted && !found)
        return refuse_choice(r, wanted, error);
    if (uncomputed)
        fb_raw_table_warn(raw,
                          "%zu formula%s saved without a result, and read as empty; open the "
                          "workbook in a spreadsheet program, and save it again",
                          uncomputed, uncomputed == 1 ? " was" : "s were");
    fb_raw_table_note(raw, "sheet", "%s", raw->array);
    return csv->length ? FB_OK : FB_FAIL(error, FB_INVALID, "the sheet has no cells with values");
}

fb_status fb_xlsx_available(fb_error *error)
{
    return fb_archive_available(error);
}

fb_status fb_xlsx_to_csv(fb_raw_table *raw, const char *path, fb_text *csv, fb_error *error)
{
    reader *r = calloc(1, sizeof *r);
    if (!r)
        return FB_OUT_OF_MEMORY(error);
    r->book = (fb_workbook){.path = path, .memory_limit = raw->memory_limit};
    fb_status status = read_shared_parts(r, error);
    if (status == FB_OK)
        status = read_sheet(raw, r, csv, error);
    fb_text_free(&r->book.strings);
    fb_text_free(&r->book.date_styles);
    free(r->book.string_starts);
    free(r->sheets);
    free(r);
    return status;
}
