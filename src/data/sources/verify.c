#include "data/sources/verify.h"

#include "core/hash.h"
#include "data/io/decompress.h"

#include <errno.h>
#include <nettle/base16.h>
#include <nettle/md5.h>
#include <nettle/sha1.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <sys/stat.h>

enum { BLOCK = 1 << 16 };

typedef union {
    struct md5_ctx md5;
    struct sha1_ctx sha1;
    struct sha256_ctx sha256;
} hash_state;

static fb_status compare(const fb_ini_section *file, const char *key,
                         const struct nettle_hash *hash, hash_state *state, fb_error *error)
{
    uint8_t digest[SHA256_DIGEST_SIZE];
    char found[2 * SHA256_DIGEST_SIZE + 1] = "";
    fb_hash_finish(hash, state, digest);
    base16_encode_update(found, hash->digest_size, digest);
    const char *expected = fb_ini_value(file, key);
    if (!*expected || strcasecmp(found, expected) == 0)
        return FB_OK;
    return FB_FAIL(error, FB_INVALID, "its %s checksum is %s, but the catalogue has %s", key, found,
                   expected);
}

static fb_status verify_bytes(const fb_ini_section *file, const char *key,
                              const struct nettle_hash *hash, const char *path, fb_error *error)
{
    if (!*fb_ini_value(file, key))
        return FB_OK;
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return FB_FAIL(error, FB_INVALID, "cannot read %s: %s", path, strerror(errno));
    hash_state state;
    uint8_t block[BLOCK];
    struct stat info;
    hash->init(&state);
    if (strcmp(key, "git_sha1") == 0 && fstat(fileno(stream), &info) == 0) {
        const int length = snprintf((char *)block, BLOCK, "blob %lld", (long long)info.st_size);
        hash->update(&state, (size_t)length + 1, block);
    }
    for (size_t count; (count = fread(block, 1, BLOCK, stream)) > 0;)
        hash->update(&state, count, block);
    fclose(stream);
    return compare(file, key, hash, &state, error);
}

fb_status fb_verify_download(const fb_ini_section *file, const char *path, fb_error *error)
{
    FB_TRY(verify_bytes(file, "sha256", &nettle_sha256, path, error));
    FB_TRY(verify_bytes(file, "md5", &nettle_md5, path, error));
    return verify_bytes(file, "git_sha1", &nettle_sha1, path, error);
}

fb_status fb_verify_content(const fb_ini_section *file, const char *path, fb_error *error)
{
    fb_stream *stream;
    hash_state state;
    uint8_t block[BLOCK];
    FB_TRY(fb_stream_open(path, &stream, error));
    nettle_sha256.init(&state);
    fb_status status = FB_OK;
    for (size_t count = BLOCK; status == FB_OK && count == BLOCK;) {
        status = fb_stream_read(stream, block, BLOCK, &count, error);
        nettle_sha256.update(&state, count, block);
    }
    fb_stream_close(stream);
    return status == FB_OK ? compare(file, "content_sha256", &nettle_sha256, &state, error)
                           : status;
}
