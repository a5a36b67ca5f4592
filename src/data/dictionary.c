#include "data/dictionary.h"

#include "core/memory.h"
#include "core/parse/number.h"
#include "core/random.h"

#include <stdlib.h>
#include <string.h>

enum { FEW_WORDS = 16 };

/* Words are mostly so short that calling the C library would cost more than comparing them. */
static bool is_word(const char *known, const char *word, size_t length)
{
    for (size_t i = 0; i < length; i++) {
        if (known[i] != word[i] || !known[i])
            return false;
    }
    return !known[length];
}

static size_t find_slot(const fb_dictionary *dictionary, const char *word, size_t length)
{
    uint64_t hash = length;
    for (size_t i = 0; i < length; i++)
        hash = hash * 1099511628211U + (unsigned char)word[i];
    const size_t mask = dictionary->slot_count - 1;
    size_t slot = fb_mix(hash) & mask;
    for (; dictionary->slots[slot] >= 0; slot = (slot + 1) & mask) {
        if (is_word(dictionary->words[dictionary->slots[slot]], word, length))
            break;
    }
    return slot;
}

static void fill_slots(fb_dictionary *dictionary)
{
    memset(dictionary->slots, 0xff, dictionary->slot_count * sizeof *dictionary->slots);
    for (size_t i = 0; i < dictionary->count; i++) {
        const char *word = dictionary->words[i];
        dictionary->slots[find_slot(dictionary, word, strlen(word))] = (int32_t)i;
    }
}

static bool grow_slots(fb_dictionary *dictionary)
{
    const size_t count = fb_max_size(8, 2 * dictionary->slot_count);
    int32_t *slots = count <= INT32_MAX ? fb_alloc(count, sizeof *slots) : NULL;
    if (!slots)
        return false;
    free(dictionary->slots);
    dictionary->slots = slots;
    dictionary->slot_count = count;
    fill_slots(dictionary);
    return true;
}

int32_t fb_dictionary_find(const fb_dictionary *dictionary, const char *word, size_t length)
{
    return dictionary->count ? dictionary->slots[find_slot(dictionary, word, length)] : -1;
}

int32_t fb_dictionary_add(fb_dictionary *dictionary, const char *word, size_t length)
{
    /* A small table is kept sparse, since each collision is a mispredicted branch. */
    const size_t slots_per_word = dictionary->count < FEW_WORDS ? 16 : 2;
    if (slots_per_word * dictionary->count >= dictionary->slot_count && !grow_slots(dictionary))
        return -1;
    const size_t slot = find_slot(dictionary, word, length);
    if (dictionary->slots[slot] >= 0)
        return dictionary->slots[slot];
    if (!fb_reserve(&dictionary->words, &dictionary->capacity, dictionary->count + 1,
                    sizeof *dictionary->words))
        return -1;
    dictionary->words[dictionary->count] = strndup(word, length);
    if (!dictionary->words[dictionary->count])
        return -1;
    dictionary->slots[slot] = (int32_t)dictionary->count++;
    return dictionary->slots[slot];
}

static int compare_words(const void *a, const void *b, void *numeric)
{
    const char *first = *(char *const *)a, *second = *(char *const *)b;
    double x, y;
    if (*(bool *)numeric && fb_parse_double(first, &x) && fb_parse_double(second, &y) && x != y)
        return x < y ? -1 : 1;
    return strcmp(first, second);
}

void fb_dictionary_sort(fb_dictionary *dictionary)
{
    if (dictionary->count == 0)
        return;
    bool numeric = true;
    double number;
    for (size_t i = 0; i < dictionary->count && numeric; i++)
        numeric = fb_parse_double(dictionary->words[i], &number);
    qsort_r(dictionary->words, dictionary->count, sizeof *dictionary->words, compare_words,
            &numeric);
    fill_slots(dictionary);
}

void fb_dictionary_free(fb_dictionary *dictionary)
{
    for (size_t i = 0; i < dictionary->count; i++)
        free(dictionary->words[i]);
    free(dictionary->words);
    free(dictionary->slots);
    *dictionary = (fb_dictionary){0};
}
