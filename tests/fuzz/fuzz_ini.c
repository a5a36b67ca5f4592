/* Any bytes are refused with the file's name, or give sections and keys in the order of the lines.
 */
#include "core/parse/ini.h"
#include "data/options.h"
#include "fuzz.h"

#include <string.h>

static void check_section(const fb_ini_section *section)
{
    size_t line = section->line;
    fb_data_options options = fb_data_options_default();
    for (size_t i = 0; i < section->entry_count; i++) {
        const fb_ini_entry *entry = &section->entries[i];
        fuzz_require(*entry->key && entry->line > line);
        fuzz_require(fb_ini_find_entry(section, entry->key) == entry);
        line = entry->line;
        fb_arena arena = {0};
        size_t count;
        fuzz_require(fb_ini_split_list(entry->value, &arena, &count));
        fb_arena_free(&arena);
        fb_data_set(&options, entry->key, entry->value, NULL);
    }
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    fb_ini ini;
    fb_error error;
    if (fb_ini_parse(data, size, "fuzz.ini", &ini, &error) != FB_OK) {
        fuzz_require(error.status == FB_INVALID && strstr(error.message, "fuzz.ini"));
        return 0;
    }
    for (size_t i = 0; i < ini.section_count; i++)
        check_section(&ini.sections[i]);
    fb_ini_free(&ini);
    return 0;
}
