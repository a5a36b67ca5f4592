#include "data/locate.h"

#include "core/memory.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char *const suffixes[] = {"", ".gz", ".bz2", ".xz"};

static const char *variable(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static bool join(char path[FB_DATA_PATH_SIZE], const char *directory, const char *name)
{
    return snprintf(path, FB_DATA_PATH_SIZE, "%s/%s", directory, name) < FB_DATA_PATH_SIZE;
}

bool fb_cache_directory(char directory[FB_DATA_PATH_SIZE])
{
    const char *own = variable("FORESTBENCH_CACHE"), *shared = variable("XDG_CACHE_HOME");
    const char *home = variable("HOME");
    if (own)
        return snprintf(directory, FB_DATA_PATH_SIZE, "%s", own) < FB_DATA_PATH_SIZE;
    if (shared)
        return join(directory, shared, "forestbench");
    return home && join(directory, home, ".cache/forestbench");
}

static bool accept_file(const char *stem, size_t length, const char *suffix, char *found)
{
    char path[FB_DATA_PATH_SIZE];
    struct stat info;
    if (snprintf(path, sizeof path, "%.*s%s", (int)length, stem, suffix) >= FB_DATA_PATH_SIZE ||
        stat(path, &info) != 0 || S_ISDIR(info.st_mode))
        return false;
    strncpy(found, path, FB_DATA_PATH_SIZE);
    return true;
}

bool fb_find_any_compression(const char *path, char found[FB_DATA_PATH_SIZE])
{
    size_t stem = strlen(path);
    if (accept_file(path, stem, "", found))
        return true;
    const char *dot = strrchr(path, '.');
    for (size_t i = 0; dot && i < FB_COUNT(suffixes); i++) {
        if (strcmp(dot, suffixes[i]) == 0)
            stem = (size_t)(dot - path);
    }
    for (size_t i = 0; i < FB_COUNT(suffixes); i++) {
        if (accept_file(path, stem, suffixes[i], found))
            return true;
    }
    return false;
}

bool fb_find_in(const char *directory, const char *name, char found[FB_DATA_PATH_SIZE])
{
    char path[FB_DATA_PATH_SIZE];
    return join(path, directory, name) && fb_find_any_compression(path, found);
}

bool fb_next_data_directory(size_t *position, char directory[FB_DATA_PATH_SIZE])
{
    const char *list = variable("FORESTBENCH_DATA");
    const size_t end = list ? strlen(list) : 0;
    while (*position < end) {
        const char *item = list + *position;
        const size_t length = strcspn(item, ":");
        *position += length + 1;
        if (length > 0 && length < FB_DATA_PATH_SIZE) {
            snprintf(directory, FB_DATA_PATH_SIZE, "%.*s", (int)length, item);
            return true;
        }
    }
    const bool cache_visited = *position == SIZE_MAX;
    *position = SIZE_MAX;
    return !cache_visited && fb_cache_directory(directory);
}

bool fb_locate(const char *name, const char *directory, char found[FB_DATA_PATH_SIZE])
{
    if (strncmp(name, "~/", 2) == 0 && variable("HOME"))
        return fb_find_in(variable("HOME"), name + 2, found);
    if (*name == '/')
        return fb_find_any_compression(name, found);
    if (directory && *directory ? fb_find_in(directory, name, found)
                                : fb_find_any_compression(name, found))
        return true;
    char other[FB_DATA_PATH_SIZE];
    for (size_t position = 0; fb_next_data_directory(&position, other);) {
        if (fb_find_in(other, name, found))
            return true;
    }
    return false;
}
