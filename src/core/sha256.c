#include "core/sha256.h"

#include "core/memory.h"

#include <endian.h>
#include <string.h>

#ifdef __x86_64__
#include <cpuid.h>
#include <immintrin.h>
#endif

/* The fractional parts of the cube roots of the first 64 primes. */
static const uint32_t round_constants[64] = {
    0x428a2f98, 0x71374491, 0xb5c0fbcf, 0xe9b5dba5, 0x3956c25b, 0x59f111f1, 0x923f82a4, 0xab1c5ed5,
    0xd807aa98, 0x12835b01, 0x243185be, 0x550c7dc3, 0x72be5d74, 0x80deb1fe, 0x9bdc06a7, 0xc19bf174,
    0xe49b69c1, 0xefbe4786, 0x0fc19dc6, 0x240ca1cc, 0x2de92c6f, 0x4a7484aa, 0x5cb0a9dc, 0x76f988da,
    0x983e5152, 0xa831c66d, 0xb00327c8, 0xbf597fc7, 0xc6e00bf3, 0xd5a79147, 0x06ca6351, 0x14292967,
    0x27b70a85, 0x2e1b2138, 0x4d2c6dfc, 0x53380d13, 0x650a7354, 0x766a0abb, 0x81c2c92e, 0x92722c85,
    0xa2bfe8a1, 0xa81a664b, 0xc24b8b70, 0xc76c51a3, 0xd192e819, 0xd6990624, 0xf40e3585, 0x106aa070,
    0x19a4c116, 0x1e376c08, 0x2748774c, 0x34b0bcb5, 0x391c0cb3, 0x4ed8aa4a, 0x5b9cca4f, 0x682e6ff3,
    0x748f82ee, 0x78a5636f, 0x84c87814, 0x8cc70208, 0x90befffa, 0xa4506ceb, 0xbef9a3f7, 0xc67178f2};

static uint32_t rotate(uint32_t word, int bits)
{
    return word >> bits | word << (32 - bits);
}

static void compress(uint32_t state[8], const uint8_t *block)
{
    uint32_t w[64], v[8];
    memcpy(w, block, FB_SHA256_BLOCK);
    for (int t = 0; t < 16; t++)
        w[t] = be32toh(w[t]);
    for (int t = 16; t < 64; t++) {
        const uint32_t far = w[t - 15], near = w[t - 2];
        w[t] = w[t - 16] + (rotate(far, 7) ^ rotate(far, 18) ^ far >> 3) + w[t - 7] +
               (rotate(near, 17) ^ rotate(near, 19) ^ near >> 10);
    }
    memcpy(v, state, sizeof v);
#pragma GCC unroll 8
    for (int t = 0; t < 64; t++) {
        const uint32_t a = v[0], b = v[1], c = v[2], d = v[3], e = v[4], f = v[5], g = v[6];
        const uint32_t first = v[7] + (rotate(e, 6) ^ rotate(e, 11) ^ rotate(e, 25)) +
                               ((e & f) ^ (~e & g)) + round_constants[t] + w[t];
        const uint32_t second =
            (rotate(a, 2) ^ rotate(a, 13) ^ rotate(a, 22)) + ((a & b) ^ (a & c) ^ (b & c));
        v[0] = first + second, v[1] = a, v[2] = b, v[3] = c;
        v[4] = d + first, v[5] = e, v[6] = f, v[7] = g;
    }
    for (int i = 0; i < 8; i++)
        state[i] += v[i];
}

#ifdef __x86_64__
/* Four rounds a step. The instructions hold the state as the words ABEF and CDGH. */
__attribute__((target("sha,ssse3"))) static void
compress_on_x86(uint32_t state[8], const uint8_t *blocks, size_t count)
{
    static const int places[8] = {3, 2, 7, 6, 1, 0, 5, 4};
    const __m128i big_endian = _mm_setr_epi8(3, 2, 1, 0, 7, 6, 5, 4, 11, 10, 9, 8, 15, 14, 13, 12);
    uint32_t packed[8];
    for (int i = 0; i < 8; i++)
        packed[places[i]] = state[i];
    __m128i abef = _mm_loadu_si128((__m128i *)packed),
            cdgh = _mm_loadu_si128((__m128i *)packed + 1);
    for (; count; count--, blocks += FB_SHA256_BLOCK) {
        const __m128i abef_before = abef, cdgh_before = cdgh;
        __m128i w[16];
#pragma GCC unroll 16
        for (int t = 0; t < 16; t++) {
            if (t < 4)
                w[t] = _mm_shuffle_epi8(_mm_loadu_si128((const __m128i *)blocks + t), big_endian);
            else
                w[t] = _mm_sha256msg2_epu32(_mm_add_epi32(_mm_sha256msg1_epu32(w[t - 4], w[t - 3]),
                                                          _mm_alignr_epi8(w[t - 1], w[t - 2], 4)),
                                            w[t - 1]);
            const __m128i sums =
                _mm_add_epi32(w[t], _mm_loadu_si128((const __m128i *)round_constants + t));
            cdgh = _mm_sha256rnds2_epu32(cdgh, abef, sums);
            abef = _mm_sha256rnds2_epu32(abef, cdgh, _mm_srli_si128(sums, 8));
        }
        abef = _mm_add_epi32(abef, abef_before);
        cdgh = _mm_add_epi32(cdgh, cdgh_before);
    }
    _mm_storeu_si128((__m128i *)packed, abef);
    _mm_storeu_si128((__m128i *)packed + 1, cdgh);
    for (int i = 0; i < 8; i++)
        state[i] = packed[places[i]];
}
#endif

static void compress_blocks(fb_sha256 *hash, const uint8_t *blocks, size_t count)
{
#ifdef __x86_64__
    if (hash->accelerated) {
        compress_on_x86(hash->state, blocks, count);
        return;
    }
#endif
    for (size_t i = 0; i < count; i++)
        compress(hash->state, blocks + i * FB_SHA256_BLOCK);
}

fb_sha256 fb_sha256_start(void)
{
    /* The fractional parts of the square roots of the first 8 primes. */
    fb_sha256 hash = {.state = {0x6a09e667, 0xbb67ae85, 0x3c6ef372, 0xa54ff53a, 0x510e527f,
                                0x9b05688c, 0x1f83d9ab, 0x5be0cd19}};
#ifdef __x86_64__
    unsigned a, b, c, d;
    hash.accelerated = __get_cpuid_count(7, 0, &a, &b, &c, &d) && (b & bit_SHA);
#endif
    return hash;
}

void fb_sha256_add(fb_sha256 *hash, const void *bytes, size_t length)
{
    const uint8_t *next = bytes;
    while (length) {
        const size_t held = hash->length % FB_SHA256_BLOCK;
        size_t taken = length - length % FB_SHA256_BLOCK;
        if (taken && !held) {
            compress_blocks(hash, next, taken / FB_SHA256_BLOCK);
        } else {
            taken = fb_min_size(length, FB_SHA256_BLOCK - held);
            memcpy(hash->pending + held, next, taken);
            compress_blocks(hash, hash->pending, (held + taken) / FB_SHA256_BLOCK);
        }
        hash->length += taken;
        next += taken;
        length -= taken;
    }
}

void fb_sha256_finish(fb_sha256 *hash, uint8_t digest[FB_SHA256_SIZE])
{
    static const uint8_t padding[FB_SHA256_BLOCK] = {0x80};
    const uint64_t bits = htobe64(hash->length * 8);
    fb_sha256_add(hash, padding, FB_SHA256_BLOCK - (hash->length + sizeof bits) % FB_SHA256_BLOCK);
    fb_sha256_add(hash, &bits, sizeof bits);
    for (int i = 0; i < 8; i++)
        hash->state[i] = htobe32(hash->state[i]);
    memcpy(digest, hash->state, FB_SHA256_SIZE);
}
