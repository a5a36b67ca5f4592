/* The paths of graph/minimax.h, in linear work.
 *
 * Boruvka's algorithm runs over the tree's own edges, with all sources as one component that
 * chooses no edge. A row's cost is the heaviest edge that any component around it chose. The edges
 * that were chosen make one tree for each source, and an Euler tour of each tells which end of an
 * edge is nearer to the source: the tour goes down an edge before it comes back up. */
#include "cuda/graph/graph.cuh"

namespace fb
{
namespace
{

/* An edge between two components. */
struct Link {
    uint32_t edge, ends[2];
};

/* All but `edges` and `chosen` are by component, which is named by a row, or `rows` for the
 * sources. */
struct Contraction {
    uint32_t rows;
    const fb_edge *edges;
    uint8_t *chosen;
    Key *lightest; /* distance and lower row */
    uint32_t *higher, *parents;
    float *weights; /* of the last edge that it chose, which is its heaviest */

    __device__ Key key(Link link) const
    {
        return make_key(edges[link.edge].distance, edges[link.edge].low);
    }

    __device__ bool chose(uint32_t component, Link link) const
    {
        return component != rows && lightest[component] == key(link) &&
               higher[component] == edges[link.edge].high;
    }
};

/* One round. Returns the links that are left, in `next`. */
size_t contract(Contraction c, const Link *links, size_t count, Link *next)
{
    Buffer<uint32_t> counter(1);
    counter.fill_bytes(0);
    uint32_t *left = counter.data();
    for_each(count, [=] __device__(size_t i) {
        for (const uint32_t end : links[i].ends) {
            if (end != c.rows && c.key(links[i]) < c.lightest[end])
                atomicMin(&c.lightest[end], c.key(links[i]));
        }
    });
    for_each(count, [=] __device__(size_t i) {
        for (const uint32_t end : links[i].ends) {
            if (end != c.rows && c.key(links[i]) == c.lightest[end])
                atomicMin(&c.higher[end], c.edges[links[i].edge].high);
        }
    });
    for_each(count, [=] __device__(size_t i) {
        const Link link = links[i];
        const bool chose[] = {c.chose(link.ends[0], link), c.chose(link.ends[1], link)};
        if (!chose[0] && !chose[1])
            return;
        /* If both chose it, the second stays a root, and has a heavier edge yet to choose. */
        const uint32_t joining = chose[0] ? link.ends[0] : link.ends[1];
        c.parents[joining] = chose[0] ? link.ends[1] : link.ends[0];
        c.weights[joining] = c.edges[link.edge].distance;
        c.chosen[link.edge] = 1;
    });
    for_each(count, [=] __device__(size_t i) {
        Link link = links[i];
        if (c.chosen[link.edge])
            return;
        for (uint32_t &end : link.ends) {
            end = find_root(c.parents, end);
            c.lightest[end] = NO_KEY;
            c.higher[end] = FB_NO_ROW;
        }
        if (link.ends[0] != link.ends[1])
            next[atomicAdd(left, 1)] = link;
    });
    return counter.read();
}

/* Returns, by edge, whether it is on a path. */
Buffer<uint8_t> find_costs(const fb_edge *edges, uint32_t rows, const uint8_t *sources,
                           float *costs)
{
    Buffer<uint8_t> chosen(rows);
    const Buffer<Key> lightest(rows + 1);
    const Buffer<uint32_t> higher(rows + 1), parents(rows + 1);
    const Buffer<float> weights(rows + 1);
    const Contraction c = {rows,          edges,          chosen.data(), lightest.data(),
                           higher.data(), parents.data(), weights.data()};
    Buffer<Link> links(rows), next(rows);
    Link *first = links.data();
    chosen.fill_bytes(0);
    for_each(rows + 1, [=] __device__(size_t i) {
        c.lightest[i] = NO_KEY;
        c.higher[i] = FB_NO_ROW;
        c.parents[i] = uint32_t(i);
        if (i + 1 < rows) {
            const uint32_t low = edges[i].low, high = edges[i].high;
            first[i] = {uint32_t(i), {sources[low] ? rows : low, sources[high] ? rows : high}};
        }
    });
    for (size_t count = rows - 1; count > 0; std::swap(links, next))
        count = contract(c, links.data(), count, next.data());
    for_each(rows, [=] __device__(size_t row) {
        float cost = 0;
        for (uint32_t at = uint32_t(row); c.parents[at] != at; at = c.parents[at])
            cost = fmaxf(cost, c.weights[at]);
        costs[row] = cost;
    });
    return chosen;
}

/* Arc 2 e leaves the lower row of edge e, and arc 2 e + 1 the higher. Some arcs start a stretch of
 * the tour, which one thread walks; the stretches are then ranked by pointer jumping. */
struct Tour {
    struct Place {
        uint32_t stretch, offset;
    };
    struct Stretch {
        uint32_t next, to_end;
    };
    static constexpr uint32_t END = UINT32_MAX, MEAN_STRETCH = 16;

    const fb_edge *edges;
    const uint8_t *sources, *chosen;
    uint32_t *first_arcs, *next_arcs; /* of each row's list */
    Place *places;

    __device__ uint32_t tail(uint32_t arc) const
    {
        return arc % 2 ? edges[arc / 2].high : edges[arc / 2].low;
    }

    __device__ uint32_t after(uint32_t arc) const
    {
        const uint32_t next = next_arcs[arc ^ 1];
        if (next != END)
            return next;
        return sources[tail(arc ^ 1)] ? END : first_arcs[tail(arc ^ 1)];
    }

    static __device__ bool is_drawn(uint32_t arc)
    {
        return mix_bits(arc) % MEAN_STRETCH == 0;
    }
};

Buffer<Tour::Stretch> rank_stretches(Tour tour, RowSet starts)
{
    Buffer<Tour::Stretch> ranked(starts.count), spare(starts.count);
    Tour::Stretch *walked = ranked.data();
    for_each(starts.count, [=] __device__(size_t i) {
        tour.places[starts.rows[i]] = {uint32_t(i), 0};
    });
    for_each(starts.count, [=] __device__(size_t i) {
        uint32_t length = 1, arc = tour.after(starts.rows[i]);
        for (; arc != Tour::END && !Tour::is_drawn(arc); arc = tour.after(arc))
            tour.places[arc] = {uint32_t(i), length++};
        walked[i] = {arc == Tour::END ? arc : tour.places[arc].stretch, length};
    });
    for (int round = bits_for(starts.count); round > 0; round--) {
        const Tour::Stretch *from = ranked.data();
        Tour::Stretch *to = spare.data();
        for_each(starts.count, [=] __device__(size_t i) {
            const Tour::Stretch own = from[i];
            to[i] = own;
            if (own.next != Tour::END)
                to[i] = {from[own.next].next, own.to_end + from[own.next].to_end};
        });
        std::swap(ranked, spare);
    }
    return ranked;
}

void find_predecessors(const fb_edge *edges, size_t rows, const uint8_t *sources,
                       const uint8_t *chosen, uint32_t *predecessors)
{
    const size_t arcs = 2 * (rows - 1);
    Buffer<uint32_t> first_arcs(rows), next_arcs(arcs);
    const Buffer<Tour::Place> places(arcs);
    const Tour tour = {edges, sources, chosen, first_arcs.data(), next_arcs.data(), places.data()};
    first_arcs.fill_bytes(0xff);
    for_each(arcs, [=] __device__(size_t arc) {
        if (chosen[arc / 2])
            tour.next_arcs[arc] = atomicExch(&tour.first_arcs[tour.tail(arc)], uint32_t(arc));
    });
    const RowList starts(arcs);
    const RowList::Target start = starts.target();
    for_each(arcs, [=] __device__(size_t arc) {
        const uint32_t row = tour.tail(arc);
        if (chosen[arc / 2] &&
            (Tour::is_drawn(arc) || (sources[row] && tour.first_arcs[row] == arc)))
            start.add(uint32_t(arc));
    });
    const Buffer<Tour::Stretch> ranked = rank_stretches(tour, starts.read(nullptr));
    const Tour::Stretch *stretches = ranked.data();
    for_each(rows - 1, [=] __device__(size_t e) {
        if (!chosen[e])
            return;
        const Tour::Place a = tour.places[2 * e], b = tour.places[2 * e + 1];
        const bool downwards =
            stretches[a.stretch].to_end - a.offset > stretches[b.stretch].to_end - b.offset;
        predecessors[downwards ? edges[e].high : edges[e].low] =
            downwards ? edges[e].low : edges[e].high;
    });
}

} // namespace

bool mark_boundary(const fb_edge *edges, const int32_t *labels, Buffer<uint8_t> &marks)
{
    const size_t rows = marks.size() - 1;
    uint8_t *sources = marks.data();
    marks.fill_bytes(0);
    for_each(rows - 1, [=] __device__(size_t i) {
        if (labels[edges[i].low] != labels[edges[i].high])
            sources[edges[i].low] = sources[edges[i].high] = sources[rows] = 1;
    });
    return marks.read(rows);
}

fb_status boundary_paths(const fb_boundary_paths *paths, fb_context *context, fb_error *error)
{
    return guard(context, error, [&] {
        const size_t rows = paths->rows;
        phase("costs");
        const Buffer<fb_edge> edges(paths->edges, rows - 1);
        Buffer<uint8_t> sources(rows + 1);
        Buffer<float> costs(rows);
        Buffer<uint32_t> predecessors(rows);
        costs.fill_bytes(0);
        predecessors.fill_bytes(0xff);
        if (mark_boundary(edges.data(), Buffer<int32_t>(paths->labels, rows).data(), sources)) {
            const Buffer<uint8_t> chosen =
                find_costs(edges.data(), uint32_t(rows), sources.data(), costs.data());
            find_predecessors(edges.data(), rows, sources.data(), chosen.data(),
                              predecessors.data());
        }
        sources.copy_to(paths->sources, rows);
        costs.copy_to(paths->costs, rows);
        predecessors.copy_to(paths->predecessors, rows);
    });
}

} // namespace fb
