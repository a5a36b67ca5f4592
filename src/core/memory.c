#include "core/memory.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { CACHE_LINE = 64, HUGE_PAGE = 2 << 20 };

void *fb_alloc(size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        return NULL;
    const bool huge = bytes >= HUGE_PAGE;
    void *block;
    if (posix_memalign(&block, huge ? HUGE_PAGE : CACHE_LINE, bytes ? bytes : 1) != 0)
        return NULL;
#ifdef MADV_HUGEPAGE
    /* Faulting a large array in 4 KB at a time costs more than filling it. Only a hint. */
    if (huge)
        madvise(block, bytes, MADV_HUGEPAGE);
#endif
    return block;
}

void *fb_alloc_zero(size_t count, size_t size)
{
    void *block = fb_alloc(count, size);
    return block ? memset(block, 0, count * size) : NULL;
}

bool fb_reserve(void *items, size_t *capacity, size_t count, size_t size)
{
    if (count <= *capacity)
        return true;
    const size_t wanted = fb_max_size(fb_max_size(count, 8), *capacity * 2);
    size_t bytes;
    if (__builtin_mul_overflow(wanted, size, &bytes) || bytes > PTRDIFF_MAX)
        return false;
    void *block;
    memcpy(&block, items, sizeof block);
    block = realloc(block, bytes);
    if (!block)
        return false;
    memcpy(items, &block, sizeof block);
    *capacity = wanted;
    return true;
}

static void *adopt(fb_arena *arena, void *block)
{
    if (!block || !fb_reserve(&arena->blocks, &arena->capacity, arena->count + 1, sizeof block)) {
        free(block);
        arena->failed = true;
        return NULL;
    }
    arena->blocks[arena->count++] = block;
    return block;
}

void *fb_arena_alloc(fb_arena *arena, size_t count, size_t size)
{
    size_t bytes;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes >= arena->spare_bytes)
        return adopt(arena, fb_alloc(count, size));
    bytes = fb_divide_up(bytes, CACHE_LINE) * CACHE_LINE;
    arena->spare += bytes;
    arena->spare_bytes -= bytes;
    return arena->spare - bytes;
}

void *fb_arena_zero(fb_arena *arena, size_t count, size_t size)
{
    return adopt(arena, fb_alloc_zero(count, size));
}

char *fb_arena_string(fb_arena *arena, const char *text)
{
    return adopt(arena, strdup(text));
}

void fb_arena_free(fb_arena *arena)
{
    for (size_t i = 0; i < arena->count; i++)
        free(arena->blocks[i]);
    free(arena->blocks);
    *arena = (fb_arena){0};
}
