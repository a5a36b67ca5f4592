/* Little-endian 32-bit words, of which model files are made. A word is an integer or a float. */
#ifndef FB_CORE_LITTLE_ENDIAN_H
#define FB_CORE_LITTLE_ENDIAN_H

#include <endian.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>

enum { FB_WORD = 4 };

/* Converts between this machine's order and the files', in either direction. */
static inline void fb_copy_words(void *to, const void *from, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        uint32_t word;
        memcpy(&word, (const char *)from + i * FB_WORD, FB_WORD);
        word = htole32(word);
        memcpy((char *)to + i * FB_WORD, &word, FB_WORD);
    }
}

/* Word number `index` of a file's bytes. */
static inline uint32_t fb_word_at(const void *bytes, size_t index)
{
    uint32_t word;
    fb_copy_words(&word, (const char *)bytes + index * FB_WORD, 1);
    return word;
}

#endif
