#include "cpu/index/marks.h"

enum { GRAIN = 64 };

typedef struct {
    const fb_cpu_part *part;
    const fb_copies *copies;
    fb_cpu_costs *costs;
    const fb_cpu_components *components;
} slot_marking;

static int32_t least_cost(const slot_marking *work, uint32_t row)
{
    const float *costs = work->costs->head.costs;
    const uint32_t *starts = work->copies->starts;
    float least = costs[row];
    for (size_t i = starts ? starts[row] + 1 : 0; starts && i < starts[row + 1]; i++) {
        const float cost = costs[work->copies->members[i]];
        if (cost != least)
            __atomic_store_n(&work->costs->copies_differ, true, __ATOMIC_RELAXED);
        least = cost < least ? cost : least;
    }
    return (int32_t)fb_float_bits(least);
}

static void mark_panel_costs(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const slot_marking *work = state;
    const fb_cpu_part *part = work->part;
    for (size_t panel = first; panel < end; panel++) {
        int32_t least = INT32_MAX;
        for (size_t slot = panel * FB_PANEL; slot < (panel + 1) * FB_PANEL; slot++) {
            const uint32_t row = part->coded.rows[slot];
            const int32_t cost = row == FB_NO_ROW ? INT32_MAX : least_cost(work, row);
            work->costs->by_slot[part->first_slot + slot] = cost;
            least = cost < least ? cost : least;
        }
        work->costs->by_node[part->first_node + part->tree.leaves[panel]] = least;
    }
}

void fb_mark_costs(const fb_cpu_index *index, fb_cpu_costs *costs, fb_threads threads)
{
    for (const fb_cpu_part *part = index->parts; part < index->parts + index->part_count; part++) {
        fb_parallel_for(threads, part->tree.leaf_count, GRAIN, mark_panel_costs,
                        &(slot_marking){part, &index->copies, costs, NULL});
        int32_t *by_node = costs->by_node + part->first_node;
        for (size_t at = part->tree.node_count; at-- > 0;) {
            const size_t right = part->tree.nodes[at].right;
            if (right)
                by_node[at] = by_node[at + 1] < by_node[right] ? by_node[at + 1] : by_node[right];
        }
    }
}

static uint32_t find_stray(const fb_copies *copies, const uint32_t *components, uint32_t row)
{
    for (size_t i = copies->starts[row] + 1; i < copies->starts[row + 1]; i++) {
        if (components[copies->members[i]] != components[row])
            return copies->members[i];
    }
    return FB_NO_ROW;
}

static void mark_panel_components(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const slot_marking *work = state;
    const fb_cpu_part *part = work->part;
    const fb_cpu_components marks = *work->components;
    for (size_t panel = first; panel < end; panel++) {
        const uint32_t *rows = part->coded.rows + panel * FB_PANEL;
        const size_t slot = part->first_slot + panel * FB_PANEL;
        const size_t count = (size_t)__builtin_popcountll(part->present[panel]);
        uint32_t *own = marks.by_slot + slot, differences = 0;
        for (size_t lane = 0; lane < FB_PANEL; lane++)
            own[lane] = marks.by_row[rows[lane < count ? lane : 0]];
        for (size_t lane = 0; marks.strays && lane < count; lane++) {
            marks.strays[slot + lane] = find_stray(work->copies, marks.by_row, rows[lane]);
            own[lane] = marks.strays[slot + lane] == FB_NO_ROW ? own[lane] : FB_NO_ROW;
        }
        for (size_t lane = 0; lane < FB_PANEL; lane++)
            differences |= own[lane] ^ own[0];
        marks.by_node[part->first_node + part->tree.leaves[panel]] =
            differences ? FB_NO_ROW : own[0];
    }
}

void fb_mark_components(const fb_cpu_index *index, fb_cpu_components *components,
                        fb_threads threads)
{
    for (const fb_cpu_part *part = index->parts; part < index->parts + index->part_count; part++) {
        fb_parallel_for(threads, part->tree.leaf_count, GRAIN, mark_panel_components,
                        &(slot_marking){part, &index->copies, NULL, components});
        uint32_t *by_node = components->by_node + part->first_node;
        for (size_t at = part->tree.node_count; at-- > 0;) {
            const size_t right = part->tree.nodes[at].right;
            if (right)
                by_node[at] = by_node[at + 1] == by_node[right] ? by_node[right] : FB_NO_ROW;
        }
    }
}
