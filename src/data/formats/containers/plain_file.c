#include "data/formats/containers/plain_file.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum { COPY_SIZE = 1 << 16 };

static fb_status copy_input(fb_raw_table *raw, FILE *target, fb_error *error)
{
    for (size_t total = 0; total <= raw->memory_limit; total += COPY_SIZE) {
        fb_span bytes;
        FB_TRY(fb_input_take(&raw->input, COPY_SIZE, &bytes, error));
        const size_t length = fb_span_length(bytes);
        if (fwrite(bytes.begin, 1, length, target) < length || fflush(target) != 0)
            return FB_FAIL(error, FB_IO, "cannot unpack to a temporary file: %s", strerror(errno));
        if (length < COPY_SIZE)
            return FB_OK;
    }
    return FB_FAIL(error, FB_INVALID, "unpacked, the file passes the memory limit of %zu MiB",
                   raw->memory_limit >> 20);
}

fb_status fb_plain_file(fb_raw_table *raw, bool packed, const char **path, fb_error *error)
{
    struct stat info;
    *path = raw->path;
    if (!raw->input.archive && stat(raw->path, &info) == 0 && S_ISREG(info.st_mode) &&
        (packed || !fb_stream_compression(raw->input.stream)))
        return FB_OK;
    if (*raw->copy)
        unlink(raw->copy); /* the input keeps it open */
    const char *folder = getenv("TMPDIR");
    snprintf(raw->copy, sizeof raw->copy, "%s/forestbench-XXXXXX",
             folder && *folder ? folder : P_tmpdir);
    const int descriptor = mkostemp(raw->copy, O_CLOEXEC);
    FILE *copy = descriptor >= 0 ? fdopen(descriptor, "wb") : NULL;
    if (descriptor < 0)
        *raw->copy = '\0';
    if (!copy)
        return FB_FAIL(error, FB_IO, "cannot make a temporary file: %s", strerror(errno));
    *path = raw->copy;
    const fb_status status = copy_input(raw, copy, error);
    fclose(copy);
    return status;
}
