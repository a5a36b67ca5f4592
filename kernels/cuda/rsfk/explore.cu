/* Exploring: each owner is offered the rows that are two links away.
 *
 * A pass reads a snapshot of 32 links per row, so warps do not see each other's progress. Links are
 * a row's neighbours, but the farthest give way to rows that list it without being listed back. A
 * link is marked new unless the last snapshot had it too, and a path of two old links has been
 * tried already (after NN-descent, by Dong, Charikar and Li). */
#include "cuda/rsfk/list.cuh"

namespace fb::rsfk
{
namespace
{

constexpr unsigned REVERSE_LINKS = FB_RSFK_REVERSE_LINKS;

/* A row that has dropped out of this cache is merely compared again. */
constexpr unsigned SEEN_BITS = 10;

/* Long lists are sampled evenly, so that their far ends are explored too. */
__device__ uint64_t linked_key(const ListWork &work, uint32_t owner)
{
    return work.list(owner)[lane_id() * (work.length / LANES)];
}

/* Rows compete for a hashed place among each other's reverse links; the nearest wins. */
__global__ void claim_reverse_links(ListWork work, unsigned long long *reverse)
{
    if (warp_id() >= work.count)
        return;
    const uint32_t owner = work.owners[warp_id()];
    const uint64_t key = linked_key(work, owner);
    if (key == NO_KEY)
        return;
    const uint64_t back = make_key(distance_bits_of(key), owner);
    const uint32_t row = row_of(key);
    if (back > work.list(row)[work.length - 1])
        atomicMin(&reverse[size_t(row) * REVERSE_LINKS + random_below(row, owner, REVERSE_LINKS)],
                  back);
}

/* Replaces the snapshot in `links`. `reverse` may be null. */
__global__ void update_links(ListWork work, const unsigned long long *reverse, uint32_t *links,
                             bool *any_new)
{
    const size_t owner = warp_id();
    if (owner >= work.count)
        return;
    const unsigned lane = lane_id(), from_end = LANES - 1 - lane;
    uint32_t link = row_of(linked_key(work, owner));
    if (reverse && from_end < REVERSE_LINKS && reverse[owner * REVERSE_LINKS + from_end] != NO_KEY)
        link = row_of(reverse[owner * REVERSE_LINKS + from_end]);
    const uint32_t before = links[owner * LANES + lane] & ~NEW_LINK;
    bool is_old = false;
    for (unsigned i = 0; i < LANES; i++)
        is_old |= from_lane(before, i) == link;
    links[owner * LANES + lane] = is_old ? link : link | NEW_LINK;
    const unsigned new_links = lanes_where(!is_old && link != NO_LINK);
    if (lane == 0)
        any_new[owner] = new_links != 0;
}

/* The rows that one warp has met, and those of them that wait to be compared, 32 at a time. */
struct Candidates {
    uint32_t seen[1 << SEEN_BITS];
    uint32_t queue[2 * LANES];

    __device__ void clear()
    {
        for (unsigned i = lane_id(); i < 1 << SEEN_BITS; i += LANES)
            seen[i] = FB_NO_ROW;
        __syncwarp();
    }
    __device__ bool meet(uint32_t row)
    {
        return atomicExch(&seen[row * 0x9e3779b1u >> (32 - SEEN_BITS)], row) != row;
    }
};

/* One warp per owner, in an order in which nearby warps read the same rows. */
template <typename List, typename Precision>
__global__ void __launch_bounds__(BLOCK_THREADS)
    follow_links(ListWork work, Precision owners, Precision base, const uint32_t *own_links,
                 const uint32_t *base_links, const uint32_t *all_marks)
{
    __shared__ Candidates all_candidates[BLOCK_WARPS];
    if (warp_id() >= work.count)
        return;
    Candidates &candidates = all_candidates[warp_in_block()];
    const unsigned lane = lane_id();
    const uint32_t owner = work.owners[warp_id()];
    const uint32_t first_hops = own_links[size_t(owner) * LANES + lane];
    const uint32_t marks = all_marks ? all_marks[size_t(owner) * LANES + lane] : ALL_LANES;
    List list;
    list.open(work.list(owner), work.length);
    candidates.clear();
    for (size_t i = lane; i < work.length; i += LANES)
        candidates.meet(row_of(work.list(owner)[i]));

    /* A query has tried every path that starts with an old link, for the graph does not change. */
    unsigned hops =
        lanes_where(marks && first_hops != NO_LINK && (work.is_graph || first_hops & NEW_LINK));
    const auto second_hops = [&](unsigned among) {
        const unsigned hop = first_lane(among) % LANES;
        const uint32_t via = from_lane(first_hops, hop);
        const bool marked = from_lane(marks, hop) >> lane & 1;
        const uint32_t link =
            among && marked ? base_links[size_t(via & ~NEW_LINK) * LANES + lane] : NO_LINK;
        return link | (via & NEW_LINK);
    };
    unsigned queued = 0;
    for (uint32_t next = second_hops(hops); hops || queued;) {
        const uint32_t link = next, row = link & ~NEW_LINK;
        hops &= hops - 1;
        next = second_hops(hops);
        const bool wanted =
            link != NO_LINK && link & NEW_LINK && !work.is_self(owner, row) && candidates.meet(row);
        const unsigned joining = lanes_where(wanted);
        if (wanted)
            candidates.queue[queued + rank_among(joining, lane)] = row;
        queued += __popc(joining);
        __syncwarp();
        if (queued >= LANES || (queued && !hops)) {
            const unsigned taken = min(queued, LANES);
            queued -= taken;
            const uint32_t candidate = candidates.queue[queued + min(lane, taken - 1)];
            __syncwarp();
            offer(list, candidate, line_distances(owners, owner, base, candidate), lane < taken);
        }
    }
    list.close(work.list(owner));
}

Links no_links(const Search &search)
{
    Links links{Buffer<uint32_t>(search.owners.count * LANES), Buffer<bool>(search.owners.count)};
    links.rows.fill_bytes(0xff);
    return links;
}

void take_snapshot(const Search &search, const Lists &lists, Links &links)
{
    const ListWork work(search, lists);
    Buffer<unsigned long long> reverse;
    if (search.is_graph()) {
        reverse = Buffer<unsigned long long>(work.count * REVERSE_LINKS);
        reverse.fill_bytes(0xff);
        launch_warps(claim_reverse_links, work.count, work, reverse.data());
    }
    launch_warps(update_links, work.count, work, reverse.data(), links.rows.data(),
                 links.any_new.data());
}

void run_passes(const Search &search, Lists &lists, Links &own_links, const Links &base_links,
                size_t passes)
{
    for (size_t pass = 0; pass < passes; pass++) {
        phase("links");
        take_snapshot(search, lists, own_links);
        phase("screen");
        const Buffer<uint32_t> marks = screen_paths(search, lists, own_links);
        phase("explore");
        with_list_types(search, lists, [&](auto list, auto owners, auto base) {
            launch_warps(follow_links<decltype(list), decltype(base)>, search.owners.count,
                         ListWork(search, lists), owners, base, own_links.rows.data(),
                         base_links.rows.data(), marks.data());
        });
    }
}

} // namespace

Links explore_graph(const Search &search, Lists &lists, size_t passes)
{
    Links links = no_links(search);
    run_passes(search, lists, links, links, passes);
    phase("links");
    take_snapshot(search, lists, links);
    return links;
}

void explore_queries(const Search &search, Lists &lists, const Links &graph_links, size_t passes)
{
    Links links = no_links(search);
    run_passes(search, lists, links, graph_links, passes);
}

} // namespace fb::rsfk
