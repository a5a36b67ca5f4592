/* Boxes that let route 3 skip tiles. */
#pragma once

#include "cuda/index/question.cuh"
#include "cuda/tiles/pivots.cuh"

namespace fb
{

/* As kernels read Regions. With no corners, every tile is within reach. */
struct Boxes {
    const float *low, *high; /* [feature][tile] */
    const uint32_t *least_rows;
    uint32_t tiles;

    /* The distance's own sum, to the point of the box that is nearest. Rounding keeps
     * that order, so no column of the tile is nearer than this, and no slack is needed. Adds the
     * features from `first` to `end`. */
    template <fb_metric_id METRIC, int COUNT>
    __device__ void add_floors(const float *const (&points)[COUNT], size_t first, size_t end,
                               uint32_t tile, float (&floors)[COUNT]) const
    {
        for (size_t f = first; f < end; f++) {
            const float least = low[f * tiles + tile], most = high[f * tiles + tile];
#pragma unroll
            for (int i = 0; i < COUNT; i++) {
                const float own = points[i][f];
                floors[i] =
                    fb_add(METRIC, floors[i], {own, 0}, {fminf(fmaxf(own, least), most), 0});
            }
        }
    }
};

Regions build_regions(const Index &index);

/* From all kept rows, in an order that keeps near ones together. */
Regions regions_in_order(const Index &index, Buffer<uint32_t> rows);

Boxes region_boxes(const Regions &regions);

/* Queries in the order of the columns, and for each the first tile that holds its like. */
struct Homed {
    Buffer<uint32_t> rows, homes;
    Buffer<Tether> tethers; /* if the regions have gaps */
};
Homed find_homes(const Index &index, const Regions &regions, const Question &question,
                 RowSet queries);

/* By tile, the group that all its columns share, or FB_NO_ROW. */
Buffer<uint32_t> tile_groups(const Index &index, const Regions &regions, const uint32_t *groups);

/* The mean number of columns that no bound excludes, for queries that have their answers, or
 * whose groups have their bounds. */
double columns_in_reach(const Index &index, const Regions &regions, const Question &question,
                        RowSet queries);

} // namespace fb
