/* Boruvka's algorithm over neighbour lists, without leaving the GPU. The rules are those of
 * src/graph/boruvka.c; here each step is a kernel with one thread a row. */
#include "cuda/search/search.cuh"

namespace fb
{
namespace
{

struct Tally {
    uint32_t edges;
    uint32_t unsure_components, unsure_rows;
    Key largest; /* size, then name */
};

/* All by row number; a component is named by its root row. */
struct State {
    RowSet kept;
    uint32_t k;
    const Key *lists;
    uint32_t *cursors;
    Key *nearest; /* the nearest row outside; if that is unknown, FB_NO_ROW and a floor */
    uint32_t *components, *parents, *sizes;
    Key *lightest; /* by component: distance and lower row */
    uint32_t *higher;
    float *bounds;
    uint32_t *unsure; /* by component: a row with no known neighbour might hold a lighter edge */
    uint32_t *unsure_rows;
    fb_edge *edges;
    Tally *tally;
};

/* Calls body(state, row) for each kept row. */
template <void (*BODY)(const State &, uint32_t)>
__global__ void step_kernel(const State state)
{
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < state.kept.count)
        BODY(state, state.kept.rows[i]);
}

template <void (*BODY)(const State &, uint32_t)>
void step(const State &state)
{
    launch(step_kernel<BODY>, divide_up(state.kept.count, 256), 256, 0, state);
}

__device__ void open_round(const State &s, uint32_t row)
{
    s.lightest[row] = NO_KEY;
    s.higher[row] = FB_NO_ROW;
    s.unsure[row] = 0;
}

__device__ void begin(const State &s, uint32_t row)
{
    s.cursors[row] = 1;
    s.nearest[row] = s.lists[size_t(row) * s.k];
    s.components[row] = s.parents[row] = row;
    s.sizes[row] = 1;
    open_round(s, row);
}

__device__ Key edge_key(uint32_t row, Key neighbor)
{
    return make_key(key_distance(neighbor), min(row, key_row(neighbor)));
}

/* Moves past neighbours that have joined the row's component, and offers the first that has not. */
__device__ void offer_edge(const State &s, uint32_t row)
{
    const uint32_t component = s.components[row];
    Key nearest = s.nearest[row];
    uint32_t cursor = s.cursors[row];
    while (key_row(nearest) != FB_NO_ROW && s.components[key_row(nearest)] == component)
        nearest = cursor < s.k ? s.lists[size_t(row) * s.k + cursor++] : nearest | FB_NO_ROW;
    s.nearest[row] = nearest;
    s.cursors[row] = cursor;
    if (key_row(nearest) != FB_NO_ROW && edge_key(row, nearest) < s.lightest[component])
        atomicMin(&s.lightest[component], edge_key(row, nearest));
}

/* Settles the higher row of each lightest edge, and finds the rows that could beat it. */
__device__ void judge_edge(const State &s, uint32_t row)
{
    const uint32_t component = s.components[row];
    const Key nearest = s.nearest[row], lightest = s.lightest[component];
    if (row == component)
        s.bounds[row] = key_distance(lightest);
    if (key_row(nearest) != FB_NO_ROW) {
        if (edge_key(row, nearest) == lightest)
            atomicMin(&s.higher[component], max(row, key_row(nearest)));
    } else if (key_distance(nearest) <= key_distance(lightest)) {
        const bool first = !s.unsure[component] && !atomicExch(&s.unsure[component], 1);
        if (component == key_row(s.tally->largest))
            return;
        s.unsure_rows[atomicAdd(&s.tally->unsure_rows, 1)] = row;
        if (first)
            atomicAdd(&s.tally->unsure_components, 1);
    }
}

/* Of two components that chose the same edge, the one with the lower name stays a root. */
__device__ void join(const State &s, uint32_t row)
{
    if (s.components[row] != row || s.unsure[row])
        return;
    const uint32_t low = key_row(s.lightest[row]), high = s.higher[row];
    const uint32_t other = s.components[low] == row ? s.components[high] : s.components[low];
    if (row < other && !s.unsure[other] && s.lightest[other] == s.lightest[row] &&
        s.higher[other] == high)
        return;
    s.parents[row] = other;
    s.edges[atomicAdd(&s.tally->edges, 1)] = {key_distance(s.lightest[row]), low, high};
}

/* Threads shorten each other's paths; whichever write wins, a parent is an ancestor. */
__device__ void rename(const State &s, uint32_t row)
{
    volatile uint32_t *parents = s.parents;
    const uint32_t old = s.components[row];
    uint32_t root = parents[old];
    for (uint32_t above; (above = parents[root]) != root; root = above)
        parents[old] = above;
    s.components[row] = root;
    if (row == old && root != old) {
        const uint32_t size = atomicAdd(&s.sizes[root], s.sizes[old]) + s.sizes[old];
        if ((Key(size) << 32 | root) > s.tally->largest)
            atomicMax(&s.tally->largest, Key(size) << 32 | root);
    }
    open_round(s, row);
}

void choose_edges(const State &state)
{
    check(cudaMemsetAsync(&state.tally->unsure_components, 0, 2 * sizeof(uint32_t), stream()));
    step<offer_edge>(state);
    step<judge_edge>(state);
}

/* A scan's floor may be lower than the one that the row had. */
void rescan(const Index &index, const State &state, size_t count)
{
    const Buffer<Key> answer_buffer(index.rows.rows);
    const Key *answers = answer_buffer.data();
    search_outside(index, state.components, state.bounds,
                   {state.kept.values, state.unsure_rows, count}, answer_buffer.data());
    phase("tree");
    for_each(count, [=] __device__(size_t i) {
        const uint32_t row = state.unsure_rows[i];
        const bool found = key_row(answers[row]) != FB_NO_ROW;
        state.nearest[row] = found ? answers[row] : max(answers[row], state.nearest[row]);
    });
    step<open_round>(state);
}

} // namespace

void spanning_tree(const Index &index, fb_edge *edges)
{
    if (index.count < 2)
        return;
    const size_t rows = index.rows.rows, k = index.list_length;
    const Buffer<Key> lists(rows * k), nearest(rows), lightest(rows);
    const Buffer<uint32_t> cursors(rows), components(rows), parents(rows), sizes(rows),
        higher(rows), unsure(rows), unsure_rows(rows);
    const Buffer<float> bounds(rows);
    const Buffer<fb_edge> tree(rows);
    Buffer<Tally> tally(1);
    const State state = {index.columns(),    uint32_t(k),       lists.data(),   cursors.data(),
                         nearest.data(),     components.data(), parents.data(), sizes.data(),
                         lightest.data(),    higher.data(),     bounds.data(),  unsure.data(),
                         unsure_rows.data(), tree.data(),       tally.data()};
    search_graph(index, uint32_t(k), {0, 1}, lists.data());

    phase("tree");
    tally.fill_bytes(0);
    step<begin>(state);
    for (;;) {
        choose_edges(state);
        const Tally now = tally.read();
        const size_t remaining = index.count - now.edges;
        poll("tree", double(now.edges) / double(index.count));
        if (remaining == 1)
            break;
        /* Waiting is free, and a component that others absorb may never need its scan. */
        if (2 * size_t(now.unsure_components) >= remaining - 1) {
            rescan(index, state, now.unsure_rows);
            choose_edges(state);
        }
        step<join>(state);
        step<rename>(state);
    }
    tree.copy_to(edges, index.count - 1);
}

} // namespace fb
