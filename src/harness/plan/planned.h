/* What a plan holds: its inputs, its variants, and the cells that they multiply out to. */
#ifndef FB_HARNESS_PLAN_PLANNED_H
#define FB_HARNESS_PLAN_PLANNED_H

#include "harness/plan/config.h"
#include "harness/plan/keys.h"

enum { FB_CELL_ID_SIZE = 17, FB_MOST_SHARDS = 10000 };

typedef struct {
    const char *name;
    fb_source source;
    fb_points points;
    size_t rounds;
    fb_timing timing;
    size_t *variants; /* numbers of the variants that run on it */
    size_t variant_count;
} fb_planned_input;

typedef struct {
    char id[FB_CELL_ID_SIZE];
    size_t input, variant, point; /* by number */
    size_t round;                 /* from 1 */
} fb_planned_cell;

/* Part `index` (from 1) of `count`; {1, 1} is the whole. */
typedef struct {
    size_t index, count;
} fb_shard;

typedef struct {
    const fb_config *config;
    const fb_study *study;
    uint64_t seed;
    fb_shard shard;
    fb_variants variants;
    const char *labels[FB_LIST_LIMIT]; /* of each variant */
    size_t listed_variants; /* those after are a data set's own (fb_study.method_default) */
    fb_planned_input *inputs;
    size_t input_count;
    fb_planned_cell *cells;
    size_t cell_count, cell_capacity;
    fb_arena arena;
} fb_plan;

#endif
