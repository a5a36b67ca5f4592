/* Times the loading of data files on one core: from the open to encoded rows in memory.
 * Usage: parse-speed FILE   Prints the median of several loads, after one to fill the cache. */
#include "core/clock.h"
#include "core/sort.h"
#include "data/sources/load.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <sys/stat.h>

enum { REPEATS = 5 };

static fb_status measure(const char *path, fb_error *error)
{
    double seconds[REPEATS + 1], result_bytes = 0;
    for (int i = 0; i <= REPEATS; i++) {
        fb_dataset dataset;
        const double start = fb_now();
        FB_TRY(fb_data_load_path(path, &dataset, error));
        seconds[i] = fb_now() - start;
        result_bytes = (double)(dataset.rows * (dataset.features + 1) * sizeof(float));
        fb_dataset_free(&dataset);
    }
    fb_sort_numbers(seconds + 1, REPEATS);
    struct stat file;
    struct rusage usage;
    if (stat(path, &file) != 0 || getrusage(RUSAGE_SELF, &usage) != 0)
        return FB_FAIL(error, FB_IO, "cannot measure %s", path);
    const double megabytes = (double)file.st_size / 1e6;
    printf("%-20s %7.1f MB %6.0f MB/s   result %6.1f MB   peak %6.1f MB\n", path, megabytes,
           megabytes / seconds[1 + REPEATS / 2], result_bytes / 1e6,
           (double)usage.ru_maxrss * 1024 / 1e6);
    return FB_OK;
}

int main(int argc, char **argv)
{
    fb_error error;
    if (argc != 2) {
        fputs("Usage: parse-speed FILE\n", stderr);
        return EXIT_FAILURE;
    }
    if (measure(argv[1], &error) == FB_OK)
        return EXIT_SUCCESS;
    fprintf(stderr, "%s\n", error.message);
    return EXIT_FAILURE;
}
