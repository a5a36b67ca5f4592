/* The half-precision copy of the rows, and the test of whether it is good enough to search. */
#include "cuda/rsfk/stages.cuh"

#include <algorithm>
#include <cmath>

namespace fb::rsfk
{
namespace
{

constexpr size_t CENTRE_SAMPLE = 1024;

/* The largest base value is scaled to below 2^12, which leaves queries 16 times the room. */
constexpr int LARGEST_EXPONENT = 12;
constexpr float LARGEST_HALF = 65504;

constexpr unsigned PROBES = 32;
constexpr unsigned TOLERATED_PROBES = 2;

/* A probe is blurred if rounding moves it by more than this share of the way to its neighbour. */
constexpr float BLUR = 1.0f / 16;

__device__ void lower_to(unsigned *least_bits, float value)
{
    if (__float_as_uint(value) < __ldcg(least_bits))
        atomicMin(least_bits, __float_as_uint(value));
}

/* One warp per feature. */
__global__ void find_centre(FloatRows rows, size_t count, size_t sample, float *centre)
{
    const size_t f = warp_id();
    if (f >= rows.features)
        return;
    float mean = 0;
    for (size_t i = lane_id(); i < sample; i += LANES)
        mean += rows.row(i * count / sample)[f] / float(sample);
    mean = warp_sum(mean);
    if (lane_id() == 0)
        centre[f] = mean;
}

__global__ void find_spread(FloatRows rows, size_t count, const float *centre, float *spread)
{
    if (warp_id() >= count)
        return;
    const float *row = rows.row(warp_id());
    float largest = 0;
#pragma unroll 4
    for (size_t f = lane_id(); f < rows.features; f += LANES)
        largest = fmaxf(largest, fabsf(row[f] - centre[f]));
    for (unsigned step = LANES / 2; step > 0; step /= 2)
        largest = fmaxf(largest, __shfl_xor_sync(ALL_LANES, largest, step));
    if (lane_id() == 0)
        raise_to(spread, largest);
}

__global__ void round_rows(FloatRows rows, size_t count, const float *centre, float scale,
                           __half *halves, float *norms, unsigned *overflowed)
{
    const size_t number = warp_id(), stride = round_up(rows.features, HalfRows::STEP_FEATURES);
    if (number >= count)
        return;
    const float *row = rows.row(number);
    float norm = 0;
#pragma unroll 4
    for (size_t f = lane_id(); f < stride; f += LANES) {
        const float value = f < rows.features ? (__ldg(row + f) - __ldg(centre + f)) * scale : 0;
        if (!(fabsf(value) <= LARGEST_HALF))
            *overflowed = 1;
        const __half rounded = __float2half_rn(value);
        halves[number * stride + f] = rounded;
        norm = fmaf(__half2float(rounded), __half2float(rounded), norm);
    }
    norm = warp_sum(norm);
    if (lane_id() == 0)
        norms[number] = norm;
}

__device__ uint32_t probe_row(unsigned probe, size_t count)
{
    return (2 * probe + 1) * count / (2 * PROBES);
}

/* Each probe's distance to the nearest row that differs from it. A warp takes 32 rows. */
__global__ void find_nearest_to_probes(FloatRows rows, size_t count, unsigned *nearest_bits)
{
    __shared__ TileRow tiles[BLOCK_WARPS][PROBES];
    if (warp_id() * LANES >= count)
        return;
    TileRow *tile = tiles[warp_in_block()];
    const uint32_t row = min(warp_id() * LANES + lane_id(), count - 1);
    for (unsigned first = 0; first < PROBES; first += TILE_OWNERS)
        tile_distances(rows, probe_row(first + lane_id() % TILE_OWNERS, count), rows, row,
                       tile + first);
    float nearest = INFINITY;
    for (unsigned i = 0; i < LANES; i++) {
        if (tile[lane_id()][i] > 0)
            nearest = fminf(nearest, tile[lane_id()][i]);
    }
    lower_to(&nearest_bits[lane_id()], nearest);
}

__global__ void count_blurred_probes(FloatRows rows, size_t count, const float *centre, float scale,
                                     const unsigned *nearest_bits, unsigned *blurred)
{
    const float *row = rows.row(probe_row(warp_id(), count));
    float moved = 0;
    for (size_t f = lane_id(); f < rows.features; f += LANES) {
        /* In double, so that what the centring itself rounds away is counted too. */
        const double wanted = (double(row[f]) - centre[f]) * scale;
        const float error = wanted - __half2float(__float2half_rn((row[f] - centre[f]) * scale));
        moved += error * error;
    }
    moved = sqrtf(warp_sum(moved));
    if (lane_id() == 0 && moved > BLUR * scale * sqrtf(__uint_as_float(nearest_bits[warp_id()])))
        atomicAdd(blurred, 1);
}

} // namespace

Rows::Rows(fb_matrix matrix)
    : count(matrix.rows), features(matrix.features), values(matrix.values, count * features)
{
}

FloatRows Rows::exact() const
{
    return {values.data(), features};
}

HalfRows Rows::rounded() const
{
    return {reinterpret_cast<const uint4 *>(halves.data()), norms.data(),
            divide_up(features, HalfRows::STEP_FEATURES) * HalfRows::STEP_WORDS};
}

bool Rows::has_halves() const
{
    return halves.data() != nullptr;
}

void Rows::drop_halves()
{
    halves = {};
    norms = {};
}

Frame choose_frame(const Rows &rows)
{
    Frame frame{Buffer<float>(rows.features)};
    Buffer<float> spread(1);
    spread.fill_bytes(0);
    launch_warps(find_centre, rows.features, rows.exact(), rows.count,
                 std::min(rows.count, CENTRE_SAMPLE), frame.centre.data());
    launch_warps(find_spread, rows.count, rows.exact(), rows.count, frame.centre.data(),
                 spread.data());
    int exponent;
    std::frexp(spread.read(), &exponent);
    frame.scale = std::ldexp(1.0f, std::clamp(LARGEST_EXPONENT - exponent, -120, 120));
    return frame;
}

void add_halves(Rows &rows, const Frame &frame)
{
    rows.halves = Buffer<__half>(rows.count * round_up(rows.features, HalfRows::STEP_FEATURES));
    rows.norms = Buffer<float>(rows.count);
    Buffer<unsigned> overflowed(1);
    overflowed.fill_bytes(0);
    launch_warps(round_rows, rows.count, rows.exact(), rows.count, frame.centre.data(), frame.scale,
                 rows.halves.data(), rows.norms.data(), overflowed.data());
    if (overflowed.read())
        rows.drop_halves();
}

bool halves_resolve_neighbors(const Rows &rows, const Frame &frame)
{
    Buffer<unsigned> nearest_bits(PROBES), blurred(1);
    nearest_bits.fill_bytes(0xff);
    blurred.fill_bytes(0);
    launch_warps(find_nearest_to_probes, divide_up(rows.count, LANES), rows.exact(), rows.count,
                 nearest_bits.data());
    launch_warps(count_blurred_probes, PROBES, rows.exact(), rows.count, frame.centre.data(),
                 frame.scale, nearest_bits.data(), blurred.data());
    return blurred.read() <= TOLERATED_PROBES;
}

} // namespace fb::rsfk
