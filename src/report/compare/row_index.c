#include "report/compare/row_index.h"

#include <stdlib.h>
#include <string.h>

static int by_key(const void *left, const void *right)
{
    const fb_keyed_row *a = left, *b = right;
    const int order = strcmp(a->key, b->key);
    return order ? order : (a->row > b->row) - (a->row < b->row);
}

const char *fb_row_names(const fb_results *results, size_t row)
{
    const fb_group *group = fb_results_group(results, row);
    return fb_words(results->arena, "%s\n%s\n%s\n%s\n%s", group->dataset, group->method,
                    group->params, fb_group_place(results, group),
                    fb_results_text(results, row, "round"));
}

fb_row_index fb_index_rows(const fb_results *results, const char *column)
{
    const size_t rows = results->store.runs.rows;
    fb_row_index index = {fb_arena_alloc(results->arena, rows, sizeof(fb_keyed_row)), 0};
    if (!index.items)
        return index;
    for (size_t row = 0; row < rows; row++) {
        index.items[index.count] = (fb_keyed_row){
            column ? fb_results_text(results, row, column) : fb_row_names(results, row), row};
        index.count += *index.items[index.count].key != '\0';
    }
    qsort(index.items, index.count, sizeof *index.items, by_key);
    return index;
}

fb_row_index fb_rows_with(const fb_row_index *index, const char *key)
{
    size_t first = 0;
    for (size_t end = index->count; first < end;) {
        const size_t middle = (first + end) / 2;
        if (strcmp(index->items[middle].key, key) < 0)
            first = middle + 1;
        else
            end = middle;
    }
    size_t count = 0;
    while (first + count < index->count && strcmp(index->items[first + count].key, key) == 0)
        count++;
    return (fb_row_index){count ? index->items + first : NULL, count};
}
