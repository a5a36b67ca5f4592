/* INI files as people write them, read whole, with the line of every section and key.
 *
 * Accepted: UTF-8, UTF-16 or Windows-1252; any line end; any indentation; `key = value` and
 * `key: value`; comments after ';' or '#', on their own line or after a blank; quoted values; lines
 * of any length; a value continued on further lines, indented deeper or after a trailing comma.
 * Refused, with the line: a repeated section or key, a key before the first section, and a line
 * that is none of these. */
#ifndef FB_CORE_PARSE_INI_H
#define FB_CORE_PARSE_INI_H

#include "core/error.h"
#include "core/memory.h"

typedef struct {
    const char *key;   /* in lower case, with '_' for each '-' or blank */
    const char *value; /* trimmed, without its comment or the quotes around the whole of it */
    size_t line;
} fb_ini_entry;

/* [Dataset.Letter] has the name "dataset.Letter", the kind "dataset" and the label "Letter". */
typedef struct {
    const char *name, *kind;
    const char *label; /* "" if there is none */
    size_t line;
    fb_ini_entry *entries;
    size_t entry_count, entry_capacity;
} fb_ini_section;

/* Sections and entries are in file order. Empty sections are listed too. */
typedef struct {
    fb_ini_section *sections;
    size_t section_count, section_capacity;
    fb_arena strings;
} fb_ini;

/* Messages start with "PATH:LINE: ". After a failure there is nothing to free. */
fb_status fb_ini_read(const char *path, fb_ini *ini, fb_error *error);
fb_status fb_ini_parse(const void *bytes, size_t length, const char *path, fb_ini *ini,
                       fb_error *error);
void fb_ini_free(fb_ini *ini);

/* NULL if absent. Section names match in any letter case. */
const fb_ini_section *fb_ini_find_section(const fb_ini *ini, const char *name);
const fb_ini_entry *fb_ini_find_entry(const fb_ini_section *section, const char *key);

/* A key's value; "" if the key is absent or the section is NULL. */
const char *fb_ini_value(const fb_ini_section *section, const char *key);

/* Splits a value at the commas outside quotes, and returns its items, trimmed and unquoted, in
 * `arena`. Empty items are left out. NULL if memory is short. */
char **fb_ini_split_list(const char *value, fb_arena *arena, size_t *count);

#endif
