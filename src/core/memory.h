/* Allocation with checked sizes. */
#ifndef FB_CORE_MEMORY_H
#define FB_CORE_MEMORY_H

#include <stdbool.h>
#include <stddef.h>

#define FB_COUNT(array) (sizeof(array) / sizeof((array)[0]))

/* Uninitialised and 64-byte aligned. NULL if the size overflows or memory is short; never NULL
 * for a count of zero. Release with free(). */
void *fb_alloc(size_t count, size_t size);
void *fb_alloc_zero(size_t count, size_t size);

/* Makes room for `count` items in the array whose pointer `items` addresses, doubling its
 * capacity as needed. On failure the array is left as it was. */
bool fb_reserve(void *items, size_t *capacity, size_t count, size_t size);

/* Several allocations with one check and one release. Starts as {0}. Not thread-safe. */
typedef struct {
    void **blocks;
    size_t count, capacity;
    bool failed; /* some allocation returned NULL */
    char *spare; /* borrowed and aligned; what fits is taken from here, with no allocation */
    size_t spare_bytes;
} fb_arena;

/* An arena that borrows what is left of the other's spare memory, until the other is next used. */
static inline fb_arena fb_arena_beside(const fb_arena *other)
{
    const fb_arena arena = {NULL, 0, 0, false, other->spare, other->spare_bytes};
    return arena;
}

void *fb_arena_alloc(fb_arena *arena, size_t count, size_t size);
void *fb_arena_zero(fb_arena *arena, size_t count, size_t size);
char *fb_arena_string(fb_arena *arena, const char *text);
void fb_arena_free(fb_arena *arena);

static inline size_t fb_min_size(size_t a, size_t b)
{
    return a < b ? a : b;
}

static inline size_t fb_max_size(size_t a, size_t b)
{
    return a > b ? a : b;
}

static inline size_t fb_divide_up(size_t a, size_t b)
{
    return (a + b - 1) / b;
}

#endif
