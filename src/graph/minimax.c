/* Boruvka's algorithm on the tree itself, with all sources as one node that takes no edge.
 *
 * Every other node takes its lightest edge. Edges get lighter along the chains so formed, which end
 * at the sources or in a pair of nodes that took the same edge. Each such pair, with its chains,
 * is one node of the next level, so a level has at most half the nodes of the last. A node's cost
 * is the greater of its own edge and that node's cost. Its way out is its own edge, except on the
 * chain where the next level's way out starts, which is turned around. Linear work, no sorting. */
#include "graph/minimax.h"

#include "core/memory.h"
#include "graph/merge.h"

#define SOURCE FB_NO_ROW
#define NO_LINK UINT64_MAX

typedef struct {
    uint32_t ends[2];
    uint32_t distance; /* as bits, like all weights and costs here */
    uint32_t origin;   /* its place in the level below, or among the edges */
} tree_link;

typedef struct tree_level tree_level;
struct tree_level {
    const fb_edge *edges;
    const uint8_t *sources;
    const tree_level *below, *above;
    tree_link *links;
    size_t node_count, link_count;

    /* By node. The upper half of `ways` is a weight, and in the end the cost. The lower half is
     * the way out: twice a link's place, plus the side of that link which the node is on. */
    uint64_t *ways;
    uint32_t *targets, *numbers;

    float *costs;
    uint32_t *predecessors;
};

static tree_link link_from_below(const tree_level *level, size_t place)
{
    if (!level->below) {
        const fb_edge edge = level->edges[place];
        return (tree_link){{level->sources[edge.low] ? SOURCE : edge.low,
                            level->sources[edge.high] ? SOURCE : edge.high},
                           fb_float_bits(edge.distance),
                           (uint32_t)place};
    }
    tree_link link = level->below->links[place];
    for (size_t side = 0; side < 2; side++)
        link.ends[side] =
            link.ends[side] == SOURCE ? SOURCE : level->below->numbers[link.ends[side]];
    link.origin = (uint32_t)place;
    return link;
}

static fb_edge edge_of(const tree_level *level, uint64_t way)
{
    uint32_t place = (uint32_t)way / 2;
    for (const tree_level *at = level; at; at = at->below)
        place = at->links[place].origin;
    return level->edges[place];
}

static void offer_way(const tree_level *level, uint32_t node, uint64_t way)
{
    uint64_t held = __atomic_load_n(&level->ways[node], __ATOMIC_ACQUIRE);
    while ((way >> 32 == held >> 32 ? fb_edge_before(edge_of(level, way), edge_of(level, held))
                                    : way < held) &&
           !__atomic_compare_exchange_n(&level->ways[node], &held, way, true, __ATOMIC_ACQ_REL,
                                        __ATOMIC_ACQUIRE))
        continue;
}

static void clear_ways(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    memset(((tree_level *)state)->ways + first, 0xff, (end - first) * sizeof(uint64_t));
}

/* Keeps the links that still join two nodes, and offers them to both. */
static void raise_links(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    tree_level *level = state;
    tree_link kept[FB_GRAPH_GRAIN];
    size_t count = 0;
    for (size_t place = first; place < end; place++)
        kept[place - first] = link_from_below(level, place);
    for (size_t i = 0; i < end - first; i++) {
        const tree_link link = kept[i];
        kept[count] = link;
        count += link.ends[0] != link.ends[1];
    }
    const size_t start = fb_claim(&level->link_count, count);
    memcpy(level->links + start, kept, count * sizeof *kept);
    for (size_t i = 0; i < 2 * count; i++) {
        enum { AHEAD = 32 };
        if (i + AHEAD < 2 * count && kept[(i + AHEAD) / 2].ends[i % 2] != SOURCE)
            __builtin_prefetch(&level->ways[kept[(i + AHEAD) / 2].ends[i % 2]], 1);
        if (kept[i / 2].ends[i % 2] != SOURCE)
            offer_way(level, kept[i / 2].ends[i % 2],
                      (uint64_t)kept[i / 2].distance << 32 | (2 * start + i));
    }
}

static uint32_t far_end(const tree_level *level, uint64_t way)
{
    return level->links[(uint32_t)way / 2].ends[~way & 1];
}

static void aim(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const tree_level *level = state;
    for (size_t node = first; node < end; node++)
        level->targets[node] =
            level->ways[node] == NO_LINK ? SOURCE : far_end(level, level->ways[node]);
    for (size_t node = first; node < end; node++) {
        const uint32_t target = level->targets[node];
        const uint64_t back = level->ways[target == SOURCE ? node : target];
        const bool is_root = (node < target) & ((back ^ 1) == level->ways[node]);
        level->targets[node] = is_root ? (uint32_t)node : target;
    }
}

/* Turns around the chain from where the upper level's way out starts to the end of the chain. All
 * chains take a step together, so that their cache misses overlap. */
static void turn_chains(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const tree_level *level = state, *above = level->above;
    uint32_t ways[FB_GRAPH_GRAIN], nodes[FB_GRAPH_GRAIN];
    bool goes_on[FB_GRAPH_GRAIN];
    for (size_t i = 0; i < end - first; i++) {
        const uint32_t out = (uint32_t)above->ways[first + i];
        ways[i] = 2 * above->links[out / 2].origin + out % 2;
    }
    for (size_t count = end - first; count > 0; count = fb_keep_flagged(ways, goes_on, count)) {
        for (size_t i = 0; i < count; i++)
            nodes[i] = far_end(level, ways[i] ^ 1);
        for (size_t i = 0; i < count; i++) {
            const uint32_t old = (uint32_t)level->ways[nodes[i]];
            level->ways[nodes[i]] ^= old ^ ways[i];
            ways[i] = old ^ 1;
            goes_on[i] = level->targets[nodes[i]] != nodes[i];
        }
    }
}

static void settle_costs(void *state, size_t first, size_t end, int thread)
{
    (void)thread;
    const tree_level *level = state;
    for (size_t node = first; node < end; node++) {
        enum { AHEAD = 24 };
        if (level->predecessors && node + AHEAD < end && level->ways[node + AHEAD] != NO_LINK)
            __builtin_prefetch(&level->links[(uint32_t)level->ways[node + AHEAD] / 2]);
        const uint64_t way = level->ways[node], own = way == NO_LINK ? 0 : way >> 32;
        const uint32_t upper = level->numbers[node];
        const uint64_t rest = upper == SOURCE ? 0 : level->above->ways[upper] >> 32;
        const uint32_t cost = (uint32_t)(own > rest ? own : rest);
        level->ways[node] = (uint64_t)cost << 32 | (uint32_t)way;
        if (level->costs)
            memcpy(&level->costs[node], &cost, sizeof cost);
        if (!level->predecessors)
            continue;
        uint32_t next = way == NO_LINK ? FB_NO_ROW : far_end(level, way);
        if (next == SOURCE && way != NO_LINK)
            next = edge_of(level, way).low ^ edge_of(level, way).high ^ (uint32_t)node;
        level->predecessors[node] = next;
    }
}

/* `links_below` is how many links or edges there are to raise. */
static bool solve(tree_level *level, size_t links_below, fb_threads threads, fb_arena *arena)
{
    const size_t nodes = level->node_count;
    level->links = fb_arena_alloc(arena, links_below, sizeof *level->links);
    level->ways = fb_arena_alloc(arena, nodes, sizeof *level->ways);
    level->targets = fb_arena_alloc(arena, nodes, sizeof *level->targets);
    level->numbers = fb_arena_alloc(arena, nodes, sizeof *level->numbers);
    if (arena->failed)
        return false;
    fb_parallel_for(threads, nodes, fb_grain(1), clear_ways, level);
    fb_parallel_for(threads, links_below, FB_GRAPH_GRAIN, raise_links, level);
    fb_parallel_for(threads, nodes, FB_GRAPH_GRAIN, aim, level);
    tree_level above = {level->edges, .below = level};
    above.node_count = fb_merge_components(level->targets, nodes, level->numbers, threads);
    if (above.node_count > 0 && !solve(&above, level->link_count, threads, arena))
        return false;
    level->above = &above;
    fb_parallel_for(threads, above.node_count, FB_GRAPH_GRAIN, turn_chains, level);
    fb_parallel_for(threads, nodes, FB_GRAPH_GRAIN, settle_costs, level);
    level->above = NULL;
    return true;
}

fb_status fb_minimax_paths(const fb_edge *edges, size_t rows, const uint8_t *sources, float *costs,
                           uint32_t *predecessors, fb_threads threads, fb_error *error)
{
    tree_level level = {edges, sources, .node_count = rows, .costs = costs,
                        .predecessors = predecessors};
    fb_arena arena = {0};
    const bool solved = solve(&level, rows - 1, threads, &arena);
    fb_arena_free(&arena);
    return solved ? FB_OK : FB_OUT_OF_MEMORY(error);
}
