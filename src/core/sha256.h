/* SHA-256 (FIPS 180-4), for model files: the library links nothing but libc. */
#ifndef FB_CORE_SHA256_H
#define FB_CORE_SHA256_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

enum { FB_SHA256_SIZE = 32, FB_SHA256_BLOCK = 64 };

typedef struct {
    uint32_t state[8];
    uint8_t pending[FB_SHA256_BLOCK];
    uint64_t length;
    bool accelerated; /* by the processor's SHA instructions; may be cleared */
} fb_sha256;

fb_sha256 fb_sha256_start(void);
void fb_sha256_add(fb_sha256 *hash, const void *bytes, size_t length);
void fb_sha256_finish(fb_sha256 *hash, uint8_t digest[FB_SHA256_SIZE]);

#endif
