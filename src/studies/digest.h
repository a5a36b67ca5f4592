/* Digests of results and content keys: the first 128 bits of SHA-256, in hexadecimal. */
#ifndef FB_STUDIES_DIGEST_H
#define FB_STUDIES_DIGEST_H

#include <nettle/sha2.h>
#include <stddef.h>

enum { FB_DIGEST_SIZE = 33 };

typedef struct sha256_ctx fb_digest;

fb_digest fb_digest_begin(void);

/* Adds the size as well, so that the pieces cannot run into each other. */
void fb_digest_add(fb_digest *digest, const void *bytes, size_t size);
void fb_digest_add_text(fb_digest *digest, const char *text);
void fb_digest_end(fb_digest *digest, char hex[FB_DIGEST_SIZE]);

#endif
