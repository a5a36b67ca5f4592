#include "data/formats/binary/mapped.h"

#include "core/parse/number.h"
#include "data/formats/binary/npy.h"

#include <fcntl.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool leaves_values_alone(const fb_data_options *options)
{
    for (size_t i = 0; fb_data_settings[i].name; i++) {
        const char *name = fb_data_settings[i].name;
        if (fb_data_given(options, name) && strcmp(name, "path") != 0 &&
            strcmp(name, "label") != 0 && strcmp(name, "memory_limit") != 0)
            return false;
    }
    return !*options->catalogue && (!*options->label || strcasecmp(options->label, "none") == 0);
}

/* Opening a pipe just to look at it would break it for the reader. */
static bool map_file(const char *path, fb_mapped *mapped)
{
    struct stat info;
    if (stat(path, &info) != 0 || !S_ISREG(info.st_mode))
        return false;
    const int file = open(path, O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return false;
    void *address = mmap(NULL, (size_t)info.st_size, PROT_READ, MAP_SHARED, file, 0);
    close(file);
    if (address == MAP_FAILED)
        return false;
    *mapped = (fb_mapped){.address = address, .bytes = (size_t)info.st_size};
    return true;
}

static bool find_rows(fb_mapped *mapped)
{
    char *bytes = mapped->address;
    fb_npy_header header;
    size_t values, length;
    if (fb_npy_parse_header((fb_span){bytes, bytes + mapped->bytes}, &header, NULL) != FB_OK ||
        header.element.kind != 'f' || header.element.size != sizeof(float) ||
        header.element.big_endian || header.fortran_order || header.dimensions != 2 ||
        header.data_offset % sizeof(float) != 0 ||
        __builtin_mul_overflow(header.rows, header.width, &values) ||
        __builtin_mul_overflow(values, sizeof(float), &length))
        return false;
    mapped->dataset = (fb_dataset){.rows = header.rows,
                                   .features = header.width,
                                   .values = (float *)(bytes + header.data_offset)};
    return length > 0 && length == mapped->bytes - header.data_offset;
}

/* The readers take a last column of whole numbers for the label. */
static bool ends_in_a_feature(const fb_dataset *dataset, const fb_data_options *options)
{
    bool feature = *options->label != '\0';
    for (size_t row = 1; !feature && row <= dataset->rows; row++)
        feature = !fb_is_whole(dataset->values[row * dataset->features - 1]);
    return feature;
}

bool fb_data_map(const fb_data_options *options, fb_mapped *mapped)
{
    *mapped = (fb_mapped){0};
    if (!leaves_values_alone(options) || !map_file(options->path, mapped))
        return false;
    fb_dataset *dataset = &mapped->dataset;
    if (find_rows(mapped) && ends_in_a_feature(dataset, options) &&
        fb_encoding_plain(dataset->features, NULL, 0, &dataset->encoding, NULL) == FB_OK)
        return true;
    fb_data_unmap(mapped);
    return false;
}

void fb_data_unmap(fb_mapped *mapped)
{
    fb_encoding_free(mapped->dataset.encoding);
    if (mapped->address)
        munmap(mapped->address, mapped->bytes);
    *mapped = (fb_mapped){0};
}
