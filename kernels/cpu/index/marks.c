#include "cpu/index/marks.h"

enum { GRAIN = 64 };

typedef struct {
    const fb_cpu_part *part;
    fb_cpu_costs *costs;
    const fb_cpu_components *components;
} slot_marking;

static void mark_panel_costs(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const slot_marking *work = state;
    const fb_cpu_part *part = work->part;
    for (size_t panel = first; panel < end; panel++) {
        int32_t least = INT32_MAX;
        for (size_t slot = panel * FB_PANEL; slot < (panel + 1) * FB_PANEL; slot++) {
            const uint32_t row = part->coded.rows[slot];
            const int32_t cost =
                row == FB_NO_ROW ? INT32_MAX : (int32_t)fb_float_bits(work->costs->head.costs[row]);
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
                        &(slot_marking){part, costs, NULL});
        int32_t *by_node = costs->by_node + part->first_node;
        for (size_t at = part->tree.node_count; at-- > 0;) {
            const size_t right = part->tree.nodes[at].right;
            if (right)
                by_node[at] = by_node[at + 1] < by_node[right] ? by_node[at + 1] : by_node[right];
        }
    }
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
                        &(slot_marking){part, NULL, components});
        uint32_t *by_node = components->by_node + part->first_node;
        for (size_t at = part->tree.node_count; at-- > 0;) {
            const size_t right = part->tree.nodes[at].right;
            if (right)
                by_node[at] = by_node[at + 1] == by_node[right] ? by_node[right] : FB_NO_ROW;
        }
    }
}
