/* Distinct words, numbered from 0 in the order in which they were added. */
#ifndef FB_DATA_DICTIONARY_H
#define FB_DATA_DICTIONARY_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* Starts as {0}. */
typedef struct {
    char **words;
    size_t count, capacity;
    int32_t *slots; /* an open hash table of word numbers; -1 where free */
    size_t slot_count;
} fb_dictionary;

/* The word's number, or -1 if it is absent. A word holds no zero byte. */
int32_t fb_dictionary_find(const fb_dictionary *dictionary, const char *word, size_t length);

/* The word's number, after adding it if it is new; -1 if memory is short. */
int32_t fb_dictionary_add(fb_dictionary *dictionary, const char *word, size_t length);

/* Renumbers the words: by value if all are numbers, and otherwise in byte order. */
void fb_dictionary_sort(fb_dictionary *dictionary);

void fb_dictionary_free(fb_dictionary *dictionary);

#endif
