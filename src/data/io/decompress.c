#include "data/io/decompress.h"

#include "core/memory.h"

#include <bzlib.h>
#include <errno.h>
#include <lzma.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <zlib.h>

enum { BLOCK = 1 << 16, MOST_XZ_MEMORY = 1 << 30 };

typedef enum { STEP_GOING, STEP_ENDED, STEP_CORRUPT } step;

typedef struct {
    unsigned char *at;
    size_t left;
} window;

typedef struct {
    const char *name, *magic;
    bool (*start)(fb_stream *stream);
    step (*unpack)(fb_stream *stream, window *in, window *out);
    void (*stop)(fb_stream *stream);
} codec;

struct fb_stream {
    fb_byte_source source;
    FILE *file; /* if that is the source */
    const codec *codec;
    bool in_member; /* a file may be several packed members, end to end */
    union {
        z_stream gzip;
        bz_stream bzip2;
        lzma_stream xz;
    } state;
    window packed;
    unsigned char block[BLOCK];
};

static void advance_to(window *w, size_t left)
{
    w->at += w->left - left;
    w->left = left;
}

static bool start_gzip(fb_stream *stream)
{
    return inflateInit2(&stream->state.gzip, 16 + MAX_WBITS) == Z_OK;
}

static step unpack_gzip(fb_stream *stream, window *in, window *out)
{
    z_stream *z = &stream->state.gzip;
    z->next_in = in->at;
    z->avail_in = (unsigned)in->left;
    z->next_out = out->at;
    z->avail_out = (unsigned)out->left;
    const int result = inflate(z, Z_NO_FLUSH);
    advance_to(in, z->avail_in);
    advance_to(out, z->avail_out);
    if (result == Z_STREAM_END)
        return STEP_ENDED;
    return result == Z_OK || result == Z_BUF_ERROR ? STEP_GOING : STEP_CORRUPT;
}

static void stop_gzip(fb_stream *stream)
{
    inflateEnd(&stream->state.gzip);
}

static bool start_bzip2(fb_stream *stream)
{
    return BZ2_bzDecompressInit(&stream->state.bzip2, 0, 0) == BZ_OK;
}

static step unpack_bzip2(fb_stream *stream, window *in, window *out)
{
    bz_stream *z = &stream->state.bzip2;
    z->next_in = (char *)in->at;
    z->avail_in = (unsigned)in->left;
    z->next_out = (char *)out->at;
    z->avail_out = (unsigned)out->left;
    const int result = BZ2_bzDecompress(z);
    advance_to(in, z->avail_in);
    advance_to(out, z->avail_out);
    if (result == BZ_STREAM_END)
        return STEP_ENDED;
    return result == BZ_OK ? STEP_GOING : STEP_CORRUPT;
}

static void stop_bzip2(fb_stream *stream)
{
    BZ2_bzDecompressEnd(&stream->state.bzip2);
}

static bool start_xz(fb_stream *stream)
{
    return lzma_stream_decoder(&stream->state.xz, MOST_XZ_MEMORY, 0) == LZMA_OK;
}

static step unpack_xz(fb_stream *stream, window *in, window *out)
{
    lzma_stream *z = &stream->state.xz;
    z->next_in = in->at;
    z->avail_in = in->left;
    z->next_out = out->at;
    z->avail_out = out->left;
    const lzma_ret result = lzma_code(z, LZMA_RUN);
    advance_to(in, z->avail_in);
    advance_to(out, z->avail_out);
    if (result == LZMA_STREAM_END)
        return STEP_ENDED;
    return result == LZMA_OK || result == LZMA_BUF_ERROR ? STEP_GOING : STEP_CORRUPT;
}

static void stop_xz(fb_stream *stream)
{
    lzma_end(&stream->state.xz);
}

static const codec codecs[] = {
    {"gzip", "\x1f\x8b\x08", start_gzip, unpack_gzip, stop_gzip},
    {"bzip2", "BZh", start_bzip2, unpack_bzip2, stop_bzip2},
    {"xz", "\3757zXZ", start_xz, unpack_xz, stop_xz},
};

static fb_status read_file(void *file, void *bytes, size_t size, size_t *count, fb_error *error)
{
    *count = fread(bytes, 1, size, file);
    return ferror(file) ? FB_FAIL(error, FB_INVALID, "cannot read the file: %s", strerror(errno))
                        : FB_OK;
}

/* Leaves room in `out` only at the end. */
static fb_status fill(const fb_stream *stream, window *out, fb_error *error)
{
    for (size_t count = 1; count > 0 && out->left > 0; advance_to(out, out->left - count))
        FB_TRY(stream->source.read(stream->source.state, out->at, out->left, &count, error));
    return FB_OK;
}

static fb_status refill(fb_stream *stream, fb_error *error)
{
    window room = {stream->block, BLOCK};
    if (stream->packed.left > 0)
        return FB_OK;
    FB_TRY(fill(stream, &room, error));
    stream->packed = (window){stream->block, BLOCK - room.left};
    return FB_OK;
}

fb_status fb_stream_open_source(fb_byte_source source, fb_stream **stream, fb_error *error)
{
    fb_stream *s = *stream = calloc(1, sizeof *s);
    if (!s)
        return FB_OUT_OF_MEMORY(error);
    s->source = source;
    const fb_status status = refill(s, error);
    if (status != FB_OK) {
        free(s);
        *stream = NULL;
        return status;
    }
    for (size_t i = 0; i < FB_COUNT(codecs); i++) {
        if (memcmp(s->block, codecs[i].magic, strlen(codecs[i].magic)) == 0)
            s->codec = &codecs[i];
    }
    return FB_OK;
}

fb_status fb_stream_open(const char *path, fb_stream **stream, fb_error *error)
{
    *stream = NULL;
    FILE *file = fopen(path, "rbe");
    if (!file)
        return FB_FAIL(error, FB_INVALID, "cannot read the file: %s", strerror(errno));
    struct stat info;
    const bool regular = fstat(fileno(file), &info) == 0 && S_ISREG(info.st_mode);
    const fb_byte_source source = {read_file, file, regular ? (size_t)info.st_size : SIZE_MAX};
    const fb_status status = fb_stream_open_source(source, stream, error);
    if (status == FB_OK)
        (*stream)->file = file;
    else
        fclose(file);
    return status;
}

/* Passes over the zeros that may pad a member, and starts the next one if there is any. */
static fb_status start_member(fb_stream *stream, fb_error *error)
{
    for (;;) {
        FB_TRY(refill(stream, error));
        if (stream->packed.left == 0)
            return FB_OK;
        if (*stream->packed.at != 0)
            break;
        advance_to(&stream->packed, stream->packed.left - 1);
    }
    memset(&stream->state, 0, sizeof stream->state);
    stream->in_member = stream->codec->start(stream);
    return stream->in_member ? FB_OK : FB_OUT_OF_MEMORY(error);
}

static fb_status unpack_some(fb_stream *stream, window *out, fb_error *error)
{
    FB_TRY(refill(stream, error));
    const bool starved = stream->packed.left == 0;
    const size_t room = fb_min_size(out->left, 1 << 30);
    window part = {out->at, room};
    const step result = stream->codec->unpack(stream, &stream->packed, &part);
    advance_to(out, out->left - (room - part.left));
    if (result == STEP_ENDED) {
        stream->codec->stop(stream);
        stream->in_member = false;
    } else if (result == STEP_CORRUPT || (starved && part.left == room)) {
        return FB_FAIL(error, FB_INVALID, "the %s data is %s; copy or fetch the file again",
                       stream->codec->name, result == STEP_CORRUPT ? "corrupt" : "truncated");
    }
    return FB_OK;
}

static fb_status read_plain(fb_stream *stream, window *out, fb_error *error)
{
    const size_t held = fb_min_size(stream->packed.left, out->left);
    memcpy(out->at, stream->packed.at, held);
    advance_to(&stream->packed, stream->packed.left - held);
    advance_to(out, out->left - held);
    return fill(stream, out, error);
}

fb_status fb_stream_read(fb_stream *stream, void *bytes, size_t size, size_t *count,
                         fb_error *error)
{
    window out = {bytes, size};
    *count = 0;
    if (!stream->codec)
        FB_TRY(read_plain(stream, &out, error));
    while (stream->codec && out.left > 0) {
        if (!stream->in_member)
            FB_TRY(start_member(stream, error));
        if (!stream->in_member)
            break;
        FB_TRY(unpack_some(stream, &out, error));
    }
    *count = size - out.left;
    return FB_OK;
}

const char *fb_stream_compression(const fb_stream *stream)
{
    return stream->codec ? stream->codec->name : NULL;
}

size_t fb_stream_size(const fb_stream *stream)
{
    return stream->codec ? SIZE_MAX : stream->source.size;
}

void fb_stream_close(fb_stream *stream)
{
    if (!stream)
        return;
    if (stream->in_member)
        stream->codec->stop(stream);
    if (stream->file)
        fclose(stream->file);
    free(stream);
}
