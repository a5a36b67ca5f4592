#include "cpu/rsfk/lists.h"

#include "core/memory.h"

/* Puts the entry in its place in a sorted list, unless its row is there or it would come last. */
static void insert(fb_neighbor *list, size_t length, fb_neighbor entry)
{
    const uint64_t key = fb_neighbor_key(entry);
    if (key >= fb_neighbor_key(list[length - 1]))
        return;
    unsigned listed = 0;
    for (size_t i = 0; i < length; i++)
        listed |= list[i].row == entry.row;
    if (listed)
        return;
    size_t at = 0;
    for (size_t span = length; span > 1; span -= span / 2)
        at += fb_neighbor_key(list[at + span / 2 - 1]) < key ? span / 2 : 0;
    memmove(list + at + 1, list + at, (length - 1 - at) * sizeof *list);
    list[at] = entry;
}

void fb_rsfk_offer(const fb_rsfk_search *search, uint32_t owner, const uint32_t *rows,
                   const float *distances, size_t count)
{
    fb_neighbor *list = fb_rsfk_list(search, owner);
    const uint32_t self = search->is_graph ? owner : FB_NO_ROW;
    const float worst = list[search->length - 1].distance;
    for (size_t i = 0; i < count; i++) {
        if (distances[i] <= worst && rows[i] != self)
            insert(list, search->length, (fb_neighbor){rows[i], distances[i]});
    }
}

static void sort_by_insertion(fb_neighbor *entries, size_t count)
{
    for (size_t i = 1; i < count; i++) {
        const fb_neighbor entry = entries[i];
        size_t at = i;
        for (; at > 0 && fb_neighbor_key(entries[at - 1]) > fb_neighbor_key(entry); at--)
            entries[at] = entries[at - 1];
        entries[at] = entry;
    }
}

static int bit_length(uint64_t number)
{
    return 64 - __builtin_clzll(number | 1);
}

/* Deals the entries into even slices of their keys' range, and a crowded slice again. Each deal
 * narrows the range by 5 bits or more. Returns the end of the slices that hold the wanted ones. */
static size_t deal(fb_neighbor *entries, size_t count, size_t wanted, fb_neighbor *spare)
{
    enum { FEW = 16, MOST_BITS = 12 };
    if (count <= FEW)
        return count;
    uint64_t low = UINT64_MAX, high = 0;
    for (size_t i = 0; i < count; i++) {
        const uint64_t key = fb_neighbor_key(entries[i]);
        low = key < low ? key : low;
        high = key > high ? key : high;
    }
    if (low == high)
        return count;
    const int bits = (int)fb_min_size((size_t)bit_length(count) + 1, MOST_BITS);
    const int shift = bit_length(high - low) > bits ? bit_length(high - low) - bits : 0;
    const size_t slices = ((high - low) >> shift) + 1;
    uint32_t ends[1 << MOST_BITS], start = 0, largest = 0;
    memset(ends, 0, slices * sizeof *ends);
    for (size_t i = 0; i < count; i++)
        ends[(fb_neighbor_key(entries[i]) - low) >> shift]++;
    for (size_t slice = 0; slice < slices; slice++) {
        const uint32_t size = ends[slice];
        largest = size > largest ? size : largest;
        ends[slice] = start;
        start += size;
    }
    memcpy(spare, entries, count * sizeof *spare);
    for (size_t i = 0; i < count; i++)
        entries[ends[(fb_neighbor_key(spare[i]) - low) >> shift]++] = spare[i];

    const fb_neighbor last = entries[fb_min_size(wanted, count) - 1];
    const size_t last_slice = (fb_neighbor_key(last) - low) >> shift;
    for (size_t slice = 0, begin = 0; largest > FEW && slice <= last_slice; begin = ends[slice++]) {
        if (ends[slice] - begin > FEW)
            deal(entries + begin, ends[slice] - begin, SIZE_MAX, spare);
    }
    return ends[last_slice];
}

void fb_rsfk_sort(fb_neighbor *entries, size_t count, size_t wanted, fb_neighbor *spare)
{
    sort_by_insertion(entries, deal(entries, count, wanted, spare));
}

/* Of sorted entries, keeps one of each that the list lacks. */
static size_t keep_new(const fb_neighbor *list, size_t length, fb_neighbor *entries, size_t count)
{
    size_t kept = 0;
    for (size_t i = 0, at = 0; i < count; i++) {
        const uint64_t key = fb_neighbor_key(entries[i]);
        while (at < length && fb_neighbor_key(list[at]) < key)
            at++;
        if (at < length && list[at].row != entries[i].row &&
            (kept == 0 || entries[kept - 1].row != entries[i].row))
            entries[kept++] = entries[i];
    }
    return kept;
}

void fb_rsfk_merge(fb_neighbor *list, size_t length, fb_neighbor *entries, size_t count,
                   fb_neighbor *spare)
{
    size_t near = 0;
    for (size_t i = 0; i < count; i++) {
        entries[near] = entries[i];
        near += entries[i].distance <= list[length - 1].distance;
    }
    fb_rsfk_sort(entries, near, SIZE_MAX, spare);
    count = keep_new(list, length, entries, near);
    /* From the far end; what lands beyond the list is dropped. */
    for (size_t old = length; count > 0;) {
        const size_t place = old + count - 1;
        const bool is_old =
            old > 0 && fb_neighbor_key(list[old - 1]) > fb_neighbor_key(entries[count - 1]);
        const fb_neighbor entry = is_old ? list[--old] : entries[--count];
        if (place < length)
            list[place] = entry;
    }
}

void fb_rsfk_measure(const fb_rsfk_search *search, uint32_t owner, const uint32_t *rows,
                     size_t count, fb_neighbor *entries)
{
    const fb_rsfk_forest *forest = search->forest;
    for (size_t first = 0; first < count; first += FB_RSFK_PANEL) {
        const size_t some = fb_min_size(FB_RSFK_PANEL, count - first);
        float distances[FB_RSFK_PANEL];
        forest->kernels->to_rows_exactly(fb_row(search->owners, owner), forest->rows, rows + first,
                                         some, distances);
        for (size_t i = 0; i < some; i++)
            entries[first + i] = (fb_neighbor){rows[first + i], distances[i]};
    }
}
