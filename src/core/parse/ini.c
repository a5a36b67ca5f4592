#include "core/parse/ini.h"

#include "core/file.h"
#include "core/parse/unicode.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

enum { LONGEST_FILE = 1 << 20, MOST_SECTIONS = 4096, MOST_KEYS = 4096 };

typedef struct {
    fb_ini *ini;
    const char *next; /* the text not yet read */
    fb_span line;     /* the current line, without blanks or comment */
    size_t line_number, indent;
    fb_text value; /* of the last key, which later lines may continue */
    bool value_open;
    size_t key_indent;
    fb_error *error;
} parser;

static int span_length(fb_span text)
{
    return (int)(text.end - text.begin);
}

/* If a quoted string starts the text, gives its inside and returns its end; otherwise NULL. */
static const char *skip_quoted(fb_span text, fb_span *inside)
{
    static const char *const quotes[][2] = {{"\"", "\""}, {"'", "'"}, {"“", "”"}, {"‘", "’"}};
    for (size_t i = 0; i < FB_COUNT(quotes); i++) {
        const size_t width = strlen(quotes[i][0]), length = (size_t)span_length(text);
        if (length < 2 * width || memcmp(text.begin, quotes[i][0], width) != 0)
            continue;
        inside->begin = text.begin + width;
        inside->end = memmem(inside->begin, length - width, quotes[i][1], width);
        return inside->end ? inside->end + width : NULL;
    }
    return NULL;
}

/* The first of `wanted` outside quotes, or the end. An apostrophe within a word opens none. */
static const char *find_unquoted(fb_span text, const char *wanted)
{
    for (const char *at = text.begin; at < text.end;) {
        fb_span inside;
        const bool may_open = at == text.begin || strchr(" \t=:,", at[-1]);
        const char *after = may_open ? skip_quoted((fb_span){at, text.end}, &inside) : NULL;
        if (!after && strchr(wanted, *at))
            return at;
        at = after ? after : at + 1;
    }
    return text.end;
}

static fb_span unquoted(fb_span text)
{
    fb_span inside = text;
    text = fb_span_trim(text);
    return skip_quoted(text, &inside) == text.end ? inside : text;
}

static fb_span without_comment(fb_span line)
{
    line = fb_span_trim(line);
    for (const char *at = line.begin;
         (at = find_unquoted((fb_span){at, line.end}, ";#")) < line.end; at++) {
        const fb_span before = fb_span_trim((fb_span){line.begin, at});
        if (before.begin == before.end)
            return before;
        const bool whole_value = before.end[-1] == '=' && at + 1 == line.end; /* delimiter = ; */
        if (!whole_value && (before.end < at || (*line.begin == '[' && at[-1] == ']')))
            return before;
    }
    return line;
}

static char *copy(fb_arena *arena, fb_span text)
{
    const size_t length = (size_t)span_length(text);
    char *string = fb_arena_alloc(arena, length + 1, 1);
    if (string) {
        memcpy(string, text.begin, length);
        string[length] = '\0';
    }
    return string;
}

static char *copy_as_key(fb_arena *arena, fb_span text)
{
    char *key = copy(arena, unquoted(text));
    for (char *c = key; c && *c; c++) {
        if (*c == '-' || *c == ' ')
            *c = '_';
        else if (*c >= 'A' && *c <= 'Z')
            *c += 'a' - 'A';
    }
    return key;
}

static fb_ini_section *last_section(const parser *p)
{
    return p->ini->section_count ? &p->ini->sections[p->ini->section_count - 1] : NULL;
}

static fb_status close_value(parser *p)
{
    if (!p->value_open)
        return FB_OK;
    p->value_open = false;
    const char *text = fb_text_string(&p->value);
    const char *value = copy(&p->ini->strings, unquoted((fb_span){text, text + p->value.length}));
    if (!value || p->value.failed)
        return FB_OUT_OF_MEMORY(p->error);
    fb_ini_section *section = last_section(p);
    section->entries[section->entry_count - 1].value = value;
    return FB_OK;
}

static bool name_section(fb_ini_section *section, fb_span name, fb_arena *strings)
{
    const char *dot = find_unquoted(name, ".");
    section->kind = copy_as_key(strings, (fb_span){name.begin, dot});
    section->label = copy(strings, unquoted((fb_span){dot + (dot < name.end), name.end}));
    const size_t size = (size_t)span_length(name) + 1;
    char *whole = fb_arena_alloc(strings, size, 1);
    if (!whole || !section->kind || !section->label)
        return false;
    snprintf(whole, size, "%s%s%s", section->kind, dot < name.end ? "." : "", section->label);
    section->name = whole;
    return true;
}

static fb_status add_section(parser *p)
{
    fb_ini *ini = p->ini;
    FB_TRY(close_value(p));
    if (span_length(p->line) < 2 || p->line.end[-1] != ']')
        return FB_FAIL(p->error, FB_INVALID, "write a section as [name], alone on its line");
    if (ini->section_count == MOST_SECTIONS)
        return FB_FAIL(p->error, FB_INVALID, "more than %d sections", MOST_SECTIONS);
    fb_ini_section section = {.line = p->line_number};
    if (!name_section(&section, fb_span_trim((fb_span){p->line.begin + 1, p->line.end - 1}),
                      &ini->strings))
        return FB_OUT_OF_MEMORY(p->error);
    const fb_ini_section *earlier = fb_ini_find_section(ini, section.name);
    if (earlier)
        return FB_FAIL(p->error, FB_INVALID,
                       "[%.200s] is already on line %zu; join the two sections or rename one",
                       section.name, earlier->line);
    if (!fb_reserve(&ini->sections, &ini->section_capacity, ini->section_count + 1, sizeof section))
        return FB_OUT_OF_MEMORY(p->error);
    ini->sections[ini->section_count++] = section;
    return FB_OK;
}

static fb_status add_entry(parser *p)
{
    FB_TRY(close_value(p));
    const char *sign = p->line.begin + strcspn(p->line.begin, "=:\r\n");
    if (sign >= p->line.end)
        return FB_FAIL(p->error, FB_INVALID,
                       "expected 'key = value' or '[section]'; start a comment with ';'");
    const char *key = copy_as_key(&p->ini->strings, (fb_span){p->line.begin, sign});
    fb_ini_section *section = last_section(p);
    if (!key)
        return FB_OUT_OF_MEMORY(p->error);
    if (!*key)
        return FB_FAIL(p->error, FB_INVALID, "there is no key before the '%c'", *sign);
    if (!section)
        return FB_FAIL(p->error, FB_INVALID, "'%s' comes before any [section]; put it under one",
                       key);
    const fb_ini_entry *earlier = fb_ini_find_entry(section, key);
    if (earlier)
        return FB_FAIL(p->error, FB_INVALID, "'%s' is already set on line %zu; keep one of the two",
                       key, earlier->line);
    if (section->entry_count == MOST_KEYS)
        return FB_FAIL(p->error, FB_INVALID, "more than %d keys in one section", MOST_KEYS);
    if (!fb_reserve(&section->entries, &section->entry_capacity, section->entry_count + 1,
                    sizeof *section->entries))
        return FB_OUT_OF_MEMORY(p->error);
    section->entries[section->entry_count++] = (fb_ini_entry){key, "", p->line_number};
    fb_text_clear(&p->value);
    fb_text_append(&p->value, sign + 1, (size_t)(p->line.end - sign - 1));
    p->value_open = true;
    p->key_indent = p->indent;
    return FB_OK;
}

/* A word and then '=' or ':'. An address such as https://host is not one. */
static bool starts_with_key(fb_span line)
{
    const char *at = line.begin;
    while (at < line.end && (isalnum((unsigned char)*at) || strchr("_-. \t\"'", *at)))
        at++;
    return at < line.end && (*at == '=' || (*at == ':' && at[1] != '/'));
}

static bool continues_value(const parser *p)
{
    if (!p->value_open || starts_with_key(p->line))
        return false;
    return p->indent > p->key_indent ||
           (p->value.length > 0 && p->value.data[p->value.length - 1] == ',');
}

static void advance(parser *p)
{
    const fb_span raw = {p->next, p->next + strcspn(p->next, "\r\n")};
    p->next = raw.end + (*raw.end == '\r');
    p->next += *p->next == '\n';
    p->line_number++;
    p->line = without_comment(raw);
    p->indent = (size_t)(p->line.begin - raw.begin);
}

static fb_status take_line(parser *p)
{
    if (p->line.begin == p->line.end)
        return FB_OK;
    if (*p->line.begin == '[')
        return add_section(p);
    if (!continues_value(p))
        return add_entry(p);
    fb_text_printf(&p->value, " %.*s", span_length(p->line), p->line.begin);
    return FB_OK;
}

static fb_status parse_text(const char *text, const char *path, fb_ini *ini, fb_error *error)
{
    parser p = {.ini = ini, .next = text, .error = error};
    fb_status status = FB_OK;
    while (status == FB_OK && *p.next) {
        advance(&p);
        status = take_line(&p);
    }
    if (status == FB_OK)
        status = close_value(&p);
    if (status != FB_OK)
        fb_error_prefix(error, "%s:%zu", path, p.line_number);
    fb_text_free(&p.value);
    return status;
}

static fb_status decode(fb_span bytes, fb_text *text, fb_error *error)
{
    fb_decoder decoder;
    fb_status status = fb_decoder_open(&decoder, "", bytes, error);
    if (status == FB_OK)
        status = fb_decode(&decoder, bytes, true, text, error);
    fb_decoder_close(&decoder);
    if (status == FB_OK && strlen(fb_text_string(text)) < text->length)
        return FB_FAIL(error, FB_INVALID, "this is not a text file; save it as UTF-8 text");
    return status;
}

fb_status fb_ini_parse(const void *bytes, size_t length, const char *path, fb_ini *ini,
                       fb_error *error)
{
    *ini = (fb_ini){0};
    fb_text text = {0};
    fb_status status = decode((fb_span){bytes, (const char *)bytes + length}, &text, error);
    if (status == FB_OK)
        status = parse_text(fb_text_string(&text), path, ini, error);
    else
        fb_error_prefix(error, "%s", path);
    fb_text_free(&text);
    if (status != FB_OK)
        fb_ini_free(ini);
    return status;
}

fb_status fb_ini_read(const char *path, fb_ini *ini, fb_error *error)
{
    *ini = (fb_ini){0};
    fb_text bytes = {0};
    fb_status status = fb_file_read(path, LONGEST_FILE, &bytes, error);
    if (status == FB_OK)
        status = fb_ini_parse(fb_text_string(&bytes), bytes.length, path, ini, error);
    fb_text_free(&bytes);
    return status;
}

void fb_ini_free(fb_ini *ini)
{
    for (size_t i = 0; i < ini->section_count; i++)
        free(ini->sections[i].entries);
    free(ini->sections);
    fb_arena_free(&ini->strings);
    *ini = (fb_ini){0};
}

const fb_ini_section *fb_ini_find_section(const fb_ini *ini, const char *name)
{
    for (size_t i = 0; i < ini->section_count; i++) {
        if (strcasecmp(ini->sections[i].name, name) == 0)
            return &ini->sections[i];
    }
    return NULL;
}

const fb_ini_entry *fb_ini_find_entry(const fb_ini_section *section, const char *key)
{
    for (size_t i = 0; i < section->entry_count; i++) {
        if (strcmp(section->entries[i].key, key) == 0)
            return &section->entries[i];
    }
    return NULL;
}

const char *fb_ini_value(const fb_ini_section *section, const char *key)
{
    const fb_ini_entry *entry = section ? fb_ini_find_entry(section, key) : NULL;
    return entry ? entry->value : "";
}

char **fb_ini_split_list(const char *value, fb_arena *arena, size_t *count)
{
    const char *end = value + strlen(value);
    size_t most = 1;
    for (const char *c = value; c < end; c++)
        most += *c == ',';
    char **items = fb_arena_alloc(arena, most, sizeof *items);
    *count = 0;
    for (const char *at = value; items && at < end;) {
        const char *comma = find_unquoted((fb_span){at, end}, ",");
        const fb_span item = unquoted((fb_span){at, comma});
        if (item.begin < item.end) {
            items[*count] = copy(arena, item);
            if (!items[(*count)++])
                return NULL;
        }
        at = comma + (comma < end);
    }
    return items;
}
