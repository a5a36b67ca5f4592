#include "studies/digest.h"

#include "core/hash.h"

#include <stdio.h>
#include <string.h>

fb_digest fb_digest_begin(void)
{
    fb_digest digest;
    sha256_init(&digest);
    return digest;
}

void fb_digest_add(fb_digest *digest, const void *bytes, size_t size)
{
    const uint64_t length = size;
    sha256_update(digest, sizeof length, (const uint8_t *)&length);
    if (size > 0)
        sha256_update(digest, size, bytes);
}

void fb_digest_add_text(fb_digest *digest, const char *text)
{
    fb_digest_add(digest, text, strlen(text));
}

void fb_digest_end(fb_digest *digest, char hex[FB_DIGEST_SIZE])
{
    uint8_t bytes[SHA256_DIGEST_SIZE];
    fb_hash_finish(&nettle_sha256, digest, bytes);
    for (size_t i = 0; i < FB_DIGEST_SIZE / 2; i++)
        snprintf(hex + 2 * i, 3, "%02x", bytes[i]);
}
