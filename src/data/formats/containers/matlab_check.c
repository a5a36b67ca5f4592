/* A version 5 file is a 128-byte header and then elements, each a type, a length and its bytes. A
 * matrix element holds four such parts: flags, dimensions, name and values. */
#include "data/formats/containers/matlab_check.h"

#include "core/memory.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { HEADER_SIZE = 128, TAG_SIZE = 8, BLOCK = 1 << 14, START_SIZE = 512 };
enum { TYPE_MATRIX = 14, TYPE_COMPRESSED = 15, FIRST_NUMERIC_CLASS = 6, LAST_NUMERIC_CLASS = 15 };

/* The first bytes of an element, unpacked, and its whole length. */
typedef struct {
    unsigned char bytes[START_SIZE];
    size_t length;
    bool swapped;
} element;

typedef struct {
    uint32_t type;
    size_t start, length, next;
} part;

static uint32_t word_at(const element *e, size_t offset)
{
    uint32_t word = 0;
    if (offset + sizeof word <= START_SIZE)
        memcpy(&word, e->bytes + offset, sizeof word);
    return e->swapped ? __builtin_bswap32(word) : word;
}

/* A part of up to four bytes packs its length into the type's word. */
static part part_at(const element *e, size_t offset)
{
    const uint32_t first = word_at(e, offset);
    if (first >> 16)
        return (part){first & 0xffff, offset + 4, first >> 16, offset + TAG_SIZE};
    const size_t length = word_at(e, offset + 4);
    return (part){first, offset + TAG_SIZE, length,
                  offset + TAG_SIZE + fb_divide_up(length, 8) * 8};
}

static bool holds_its_values(const element *e)
{
    static const size_t size_of_type[] = {0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8};
    const part flags = part_at(e, TAG_SIZE), dimensions = part_at(e, flags.next);
    const part values = part_at(e, part_at(e, dimensions.next).next);
    const uint32_t class = word_at(e, flags.start) & 0xff;
    if (word_at(e, 0) != TYPE_MATRIX || class < FIRST_NUMERIC_CLASS || class > LAST_NUMERIC_CLASS)
        return true;
    if (values.start > START_SIZE || values.type >= FB_COUNT(size_of_type))
        return false;
    size_t bytes = size_of_type[values.type];
    for (size_t at = dimensions.start; at < dimensions.start + dimensions.length; at += 4) {
        if (__builtin_mul_overflow(bytes, word_at(e, at), &bytes))
            return false;
    }
    return bytes == values.length && values.start + values.length <= e->length;
}

static bool unpack(FILE *file, size_t packed_length, size_t limit, element *e)
{
    unsigned char packed[BLOCK], rest[BLOCK];
    z_stream z = {.next_out = e->bytes, .avail_out = START_SIZE};
    int result = inflateInit(&z);
    while (result == Z_OK && z.total_out <= limit) {
        if (z.avail_in == 0) {
            z.next_in = packed;
            z.avail_in = (unsigned)fread(packed, 1, fb_min_size(packed_length, BLOCK), file);
            packed_length -= z.avail_in;
        }
        if (z.avail_out == 0) {
            z.next_out = rest;
            z.avail_out = BLOCK;
        }
        result = inflate(&z, Z_NO_FLUSH);
    }
    e->length = z.total_out;
    inflateEnd(&z);
    return result == Z_STREAM_END;
}

static fb_status check_elements(FILE *file, size_t size, bool swapped, size_t limit,
                                fb_error *error)
{
    for (size_t offset = HEADER_SIZE; offset < size;) {
        element e = {.swapped = swapped};
        fseeko(file, (off_t)offset, SEEK_SET);
        const size_t held = fread(e.bytes, 1, START_SIZE, file);
        e.length = TAG_SIZE + (size_t)word_at(&e, 4);
        if (held < TAG_SIZE || e.length > size - offset)
            return FB_FAIL(error, FB_INVALID,
                           "the MATLAB file is truncated: a variable claims %zu bytes, but %zu are "
                           "left; copy or fetch it again",
                           e.length, size - offset);
        fseeko(file, (off_t)(offset + TAG_SIZE), SEEK_SET);
        offset += e.length;
        const bool unpacked =
            word_at(&e, 0) != TYPE_COMPRESSED || unpack(file, e.length - TAG_SIZE, limit, &e);
        if (e.length > limit)
            return FB_FAIL(error, FB_INVALID, "a variable passes the memory limit of %zu MiB",
                           limit >> 20);
        if (!unpacked || !holds_its_values(&e))
            return FB_FAIL(error, FB_INVALID, "the MATLAB file is corrupt: a variable %s",
                           unpacked ? "does not hold the values that it claims"
                                    : "cannot be unpacked, or fails its checksum");
    }
    return FB_OK;
}

fb_status fb_matlab_check(const char *path, size_t memory_limit, fb_error *error)
{
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FB_FAIL(error, FB_INVALID, "cannot read the file: %s", strerror(errno));
    char header[HEADER_SIZE];
    struct stat info;
    fb_status status = FB_OK;
    if (fread(header, 1, HEADER_SIZE, file) < HEADER_SIZE || fstat(fileno(file), &info) != 0)
        status = FB_FAIL(error, FB_INVALID, "the MATLAB file is truncated within its header");
    else if (memcmp(header + 124, "\0\1IM", 4) == 0 || memcmp(header + 124, "\1\0MI", 4) == 0)
        status =
            check_elements(file, (size_t)info.st_size, header[126] == 'M', memory_limit, error);
    fclose(file);
    return status;
}
