/* A file's bytes, unpacked if they are gzip, bzip2 or xz. Checksums and ends are verified. */
#ifndef FB_DATA_IO_DECOMPRESS_H
#define FB_DATA_IO_DECOMPRESS_H

#include "core/error.h"

typedef struct fb_stream fb_stream;

fb_status fb_stream_open(const char *path, fb_stream **stream, fb_error *error);

/* Bytes from elsewhere. `read` gives 0 bytes only at the end. */
typedef struct {
    fb_status (*read)(void *state, void *bytes, size_t size, size_t *count, fb_error *error);
    void *state;
    size_t size; /* SIZE_MAX if unknown */
} fb_byte_source;

fb_status fb_stream_open_source(fb_byte_source source, fb_stream **stream, fb_error *error);

/* Gives fewer than `size` bytes only at the end. */
fb_status fb_stream_read(fb_stream *stream, void *bytes, size_t size, size_t *count,
                         fb_error *error);

/* "gzip", "bzip2", "xz", or NULL for a plain file. */
const char *fb_stream_compression(const fb_stream *stream);

/* The length of bytes that are not packed, if it is known; SIZE_MAX otherwise. */
size_t fb_stream_size(const fb_stream *stream);

/* Accepts NULL. */
void fb_stream_close(fb_stream *stream);

#endif
