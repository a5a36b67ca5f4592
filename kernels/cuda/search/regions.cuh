/* Boxes that let route 3 skip tiles. A search builds them if it needs them. */
#pragma once

#include "cuda/index/question.cuh"

namespace fb
{

/* The kept rows again, sorted by their nearest pivot, with the corners of each tile. */
struct Regions {
    Buffer<uint32_t> places;       /* by row, for the pivots: near ones have near places */
    Buffer<uint32_t> rows, pivots; /* by column: its row, and its pivot's place */
    Buffer<float> low, high;
};

/* As kernels read Regions. With no corners, every tile is within reach. */
struct Boxes {
    const float *low, *high; /* [feature][tile] */
    uint32_t tiles;

    /* The distance's own sum, over gaps that are no larger than its differences. Rounding keeps
     * that order, so no column of the tile is nearer than this, and no slack is needed. Adds the
     * features from `first` to `end`. */
    template <int COUNT>
    __device__ void add_floors(const float *const (&points)[COUNT], size_t first, size_t end,
                               uint32_t tile, float (&floors)[COUNT]) const
    {
        for (size_t f = first; f < end; f++) {
            const float least = low[f * tiles + tile], most = high[f * tiles + tile];
#pragma unroll
            for (int i = 0; i < COUNT; i++) {
                const float gap = fmaxf(fmaxf(least - points[i][f], points[i][f] - most), 0);
                floors[i] = __fadd_rn(floors[i], __fmul_rn(gap, gap));
            }
        }
    }
};

Regions build_regions(const Index &index);
Boxes region_boxes(const Regions &regions);

/* Queries in the order of their pivots, and for each the first tile of that pivot. */
struct Homed {
    Buffer<uint32_t> rows, homes;
};
Homed find_homes(const Index &index, const Regions &regions, RowSet queries);

/* By tile, the component that all its columns share, or FB_NO_ROW. */
Buffer<uint32_t> tile_components(const Index &index, const Regions &regions,
                                 const uint32_t *components);

/* The mean number of columns that the boxes cannot exclude, for queries that have their answers. */
double columns_in_reach(const Index &index, const Question &question, RowSet queries);

/* For each query in turn, the nearest of `columns`. */
Buffer<uint32_t> nearest_columns(RowSet queries, RowSet columns, size_t features);

} // namespace fb
