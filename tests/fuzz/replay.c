/* Runs a fuzz target, without libFuzzer, on each file of a folder and on some of its prefixes. */
#include "core/file.h"
#include "fuzz.h"

#include <dirent.h>
#include <stdlib.h>
#include <string.h>

enum { LONGEST_SEED = 1 << 20, PREFIXES = 32 };

static void replay(const char *path)
{
    fb_text bytes = {0};
    fb_error error;
    printf("%s\n", path);
    fuzz_require(fb_file_read(path, LONGEST_SEED, &bytes, &error) == FB_OK);
    for (size_t i = 0; i <= PREFIXES; i++) {
        /* A copy of the exact size lets a sanitizer see a read past the end. */
        const size_t size = bytes.length * i / PREFIXES;
        uint8_t *copy = malloc(size ? size : 1);
        fuzz_require(copy);
        LLVMFuzzerTestOneInput(memcpy(copy, fb_text_string(&bytes), size), size);
        free(copy);
    }
    fb_text_free(&bytes);
}

int main(int argc, char **argv)
{
    DIR *folder = argc == 2 ? opendir(argv[1]) : NULL;
    fuzz_require(folder);
    size_t count = 0;
    for (const struct dirent *entry; (entry = readdir(folder));) {
        char path[4096];
        snprintf(path, sizeof path, "%s/%s", argv[1], entry->d_name);
        if (*entry->d_name != '.') {
            replay(path);
            count++;
        }
    }
    closedir(folder);
    return count > 0 ? EXIT_SUCCESS : EXIT_FAILURE;
}
