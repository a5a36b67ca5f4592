/* Boruvka's algorithm over neighbour lists, without leaving the GPU. The rules are those of
 * src/graph/boruvka.c; here each step is a kernel with one thread a row. */
#include "cuda/graph/graph.cuh"

namespace fb
{
namespace
{

struct Tally {
    uint32_t edges;
    uint32_t unsure_components;
    Key largest; /* size, then name */
};

/* All by row number; a component is named by its root row. */
struct State {
    uint32_t rows;
    const uint32_t *originals; /* if any row was left out */
    uint32_t k;
    const Key *lists;
    uint32_t *cursors;
    Key *nearest; /* the nearest row outside; if that is unknown, FB_NO_ROW and a floor */
    uint32_t *components, *parents, *sizes;
    Key *lightest; /* by component: distance and lower row */
    uint32_t *higher;
    float *bounds;
    uint32_t *unsure;  /* by component: a row with no known neighbour might hold a lighter edge */
    uint8_t *doubtful; /* it is such a row, outside the largest component */
    fb_edge *edges;
    Tally *tally;
};

/* Calls body(state, row) for each kept row. */
template <void (*BODY)(const State &, uint32_t)>
__global__ void step_kernel(const State state)
{
    const size_t i = size_t(blockIdx.x) * blockDim.x + threadIdx.x;
    if (i < state.rows && (!state.originals || state.originals[i] == i))
        BODY(state, uint32_t(i));
}

template <void (*BODY)(const State &, uint32_t)>
void step(const State &state)
{
    launch(step_kernel<BODY>, divide_up(state.rows, 256), 256, 0, state);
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
    s.doubtful[row] = 0;
    if (row == component)
        s.bounds[row] = key_distance(lightest);
    if (key_row(nearest) != FB_NO_ROW) {
        if (edge_key(row, nearest) == lightest)
            atomicMin(&s.higher[component], max(row, key_row(nearest)));
    } else if (key_distance(nearest) <= key_distance(lightest)) {
        const bool first = !s.unsure[component] && !atomicExch(&s.unsure[component], 1);
        if (component == key_row(s.tally->largest))
            return;
        s.doubtful[row] = 1;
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

__device__ void rename(const State &s, uint32_t row)
{
    const uint32_t old = s.components[row], root = find_root(s.parents, old);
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
    check(cudaMemsetAsync(&state.tally->unsure_components, 0, sizeof(uint32_t), stream()));
    step<offer_edge>(state);
    step<judge_edge>(state);
}

/* A scan's floor may be lower than the one that the row had. */
void rescan(Search &search, const Costs *costs, const State state)
{
    /* In the columns' order, which keeps a tree's neighbouring threads together. */
    const RowSet kept = search.index.columns();
    const RowList doubtful(kept.count);
    const RowList::Target target = doubtful.target();
    for_each(kept.count, [=] __device__(size_t i) {
        if (state.doubtful[kept.rows[i]])
            target.add(kept.rows[i]);
    });
    const Buffer<Key> answer_buffer(state.rows);
    const Question question = {1,
                               true,
                               answer_buffer.data(),
                               state.components,
                               state.components,
                               state.bounds,
                               costs ? costs->values.data() : nullptr};
    answer(search, question, costs, doubtful.read(kept.values));
    phase("tree");
    for_each(state.rows, [=] __device__(size_t row) {
        if (state.doubtful[row]) {
            const Key found = question.answers[row];
            /* A weighed list ends at its floor, and what follows that is stale. */
            state.cursors[row] = state.k;
            state.nearest[row] =
                key_row(found) != FB_NO_ROW ? found : max(found, state.nearest[row]);
        }
        open_round(state, uint32_t(row));
    });
}

/* As weigh_lists in src/graph/spanning_tree.c: the entries that stay before the list's last one
 * are the row's lightest edges, and a floor follows them. */
void weigh_lists(const float *costs, Key *lists, size_t rows, uint32_t k)
{
    for_each(rows, [=] __device__(size_t row) {
        Key *list = lists + row * k;
        const Key last = list[k - 1];
        uint32_t kept = 0;
        for (uint32_t i = 0; i < k && key_row(list[i]) != FB_NO_ROW; i++) {
            const uint32_t other = key_row(list[i]);
            const Key edge =
                make_key(fmaxf(key_distance(list[i]), fmaxf(costs[row], costs[other])), other);
            if (edge > last)
                continue;
            uint32_t place = kept++;
            for (; place > 0 && list[place - 1] > edge; place--)
                list[place] = list[place - 1];
            list[place] = edge;
        }
        if (kept < k)
            list[kept] = make_key(fmaxf(key_distance(last), costs[row]), FB_NO_ROW);
    });
}

} // namespace

void spanning_tree(Search &search, const Costs *costs, Key *lists, uint32_t k, fb_edge *edges)
{
    const Index &index = search.index;
    const size_t rows = index.rows.rows;
    const Buffer<Key> nearest(rows), lightest(rows);
    const Buffer<uint32_t> cursors(rows), components(rows), parents(rows), sizes(rows),
        higher(rows), unsure(rows);
    Buffer<uint8_t> doubtful(rows);
    const Buffer<float> bounds(rows);
    const Buffer<fb_edge> tree(rows);
    Buffer<Tally> tally(1);
    const State state = {uint32_t(rows),
                         index.originals.data(),
                         k,
                         lists,
                         cursors.data(),
                         nearest.data(),
                         components.data(),
                         parents.data(),
                         sizes.data(),
                         lightest.data(),
                         higher.data(),
                         bounds.data(),
                         unsure.data(),
                         doubtful.data(),
                         tree.data(),
                         tally.data()};
    phase("tree");
    if (costs)
        weigh_lists(costs->values.data(), lists, rows, k);
    tally.fill_bytes(0);
    doubtful.fill_bytes(0);
    step<begin>(state);
    for (;;) {
        choose_edges(state);
        const Tally now = tally.read();
        const size_t remaining = index.count - now.edges;
        poll("tree", double(now.edges) / double(index.count));
        if (remaining == 1)
            break;
        if (fb_rescan_patience(&index) * now.unsure_components >= remaining - 1) {
            rescan(search, costs, state);
            choose_edges(state);
        }
        step<join>(state);
        step<rename>(state);
    }
    tree.copy_to(edges, index.count - 1);
}

} // namespace fb
