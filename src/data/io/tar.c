#include "data/io/tar.h"

#include "core/file.h"
#include "data/io/archive.h"

#include <string.h>

static fb_status copy_member(fb_archive *archive, const char *name, FILE *target, fb_error *error)
{
    fb_archive_member member;
    do {
        FB_TRY(fb_archive_next(archive, &member, error));
        if (!member.name)
            return FB_FAIL(error, FB_INVALID, "the archive has no %s", name);
    } while (strcmp(member.name, name) != 0);
    for (size_t count = 1; count > 0;) {
        char block[1 << 16];
        FB_TRY(fb_archive_read(archive, block, sizeof block, &count, error));
        fwrite(block, 1, count, target);
    }
    return FB_OK;
}

fb_status fb_tar_extract(const char *path, const char *member, const char *destination,
                         fb_error *error)
{
    fb_output output;
    fb_archive *archive;
    FB_TRY(fb_output_open(&output, destination, error));
    fb_status status = fb_archive_open(path, &archive, error);
    if (status == FB_OK)
        status = copy_member(archive, member, output.stream, error);
    fb_archive_close(archive);
    if (status == FB_OK)
        return fb_output_commit(&output, error);
    fb_output_discard(&output);
    return status;
}
