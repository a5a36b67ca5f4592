/* Cuts a pass of the filter into thread blocks and launches. */
#include "cuda/filter/filter.cuh"

#include <algorithm>

namespace fb
{

FilterJob plan_pass(Pass pass, size_t rows, size_t columns, size_t steps, size_t least_segments)
{
    const size_t tiles = divide_up(columns, TILE), blocks = divide_up(rows, BLOCK_ROWS);
    const size_t waves = pass == Pass::SEED ? 4 : pass == Pass::COLLECT ? 8 : 24;
    const size_t processors = size_t(device().multiprocessors);
    const size_t busy = std::min(divide_up(waves * processors, blocks), processors);
    size_t segment_tiles =
        std::max(divide_up(tiles, busy), size_t(blocks * tiles > 8 * processors ? 4 : 1));
    segment_tiles = std::max(std::min(segment_tiles, tiles / least_segments), size_t(1));
    segment_tiles = std::max(segment_tiles, divide_up(tiles, 65535));

    FilterJob job = {};
    job.pass = pass;
    job.row_count = uint32_t(rows);
    job.column_count = uint32_t(columns);
    job.steps = uint32_t(steps);
    job.segment_tiles = uint32_t(segment_tiles);
    job.segments = uint32_t(divide_up(tiles, segment_tiles));
    job.share = {0, 1};
    return job;
}

void run_pass(Kernel kernel, FilterJob job)
{
    /* A step of one pair on the tensor cores takes about as long as four plain operations. */
    const size_t blocks = divide_up(job.row_count, BLOCK_ROWS);
    const size_t most = launch_limit(blocks, size_t(BLOCK_ROWS) * job.column_count * job.steps * 4);
    const size_t band = std::min<size_t>({blocks, most, BLOCKS_IN_BAND});
    const size_t bands = std::min<size_t>(divide_up(most, band), 65535);
    for (size_t first = 0; first < blocks; first += bands * band) {
        job.first_block = uint32_t(first);
        const dim3 grid(band, job.segments, std::min(bands, divide_up(blocks - first, band)));
        (kernel == Kernel::WGMMA ? filter_wgmma : filter_mma)(job, grid);
    }
}

} // namespace fb
