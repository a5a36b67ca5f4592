/* Viola-Jones in OpenCL C 1.2. src/haar/window.h is the reference, and src/haar/opencl*.c the host,
 * which defines the constants in capitals.
 *
 * A frame's levels lie side by side in one integral image with one pitch, so a corner has one
 * offset at every scale. The frames of a batch follow each other. A "spot" is a window of a frame:
 * frame * window_count + window. Each chain has a state for every spot. */
#pragma OPENCL FP_CONTRACT OFF
#if !LOOKUP
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#endif

typedef struct {
    int4 places[3], weights[3], masses[3];
    uint corners;
    float threshold;
    int2 padding;
} haar_weak;

typedef struct {
    uint first_weak, weaks;
    int high, low;
} haar_stage;

typedef struct {
    uint first_stage, stages;
} haar_chain;

typedef struct {
    uint origin, width, height, first_tap;
} haar_level;

enum { ALIVE, REJECTED, REJECTED_AT_ONCE };

/* ---- Integral images ---- */

/* One item shrinks a column of a level (dimension 1) of a frame (2), and adds it up downward. */
kernel void add_down(global const uchar *restrict pixels, uint width, uint height,
                     global const haar_level *restrict levels, global const ushort4 *restrict taps,
                     uint pitch, uint frame_words, global uint *restrict sums,
                     global uint *restrict squares)
{
    const haar_level level = levels[get_global_id(1)];
    const uint x = get_global_id(0);
    if (x > level.width)
        return;
    pixels += get_global_id(2) * width * height;
    taps += level.first_tap;
    const uint4 column = x > 0 ? convert_uint4(taps[x - 1]) : (uint4)0;
    size_t at = get_global_id(2) * frame_words + level.origin + x;
    uint sum = 0, square = 0;
    sums[at] = 0;
    if (!LOOKUP)
        squares[at] = 0;
#pragma unroll 4
    for (uint y = 0; y < level.height; y++) {
        const uint4 row = convert_uint4(taps[level.width + y]);
        global const uchar *near = pixels + row.x * width, *far = pixels + row.y * width;
        const uint left = near[column.x] * row.z + far[column.x] * row.w;
        const uint right = near[column.y] * row.z + far[column.y] * row.w;
        const uint pixel = (left * column.z + right * column.w + (1 << 15)) >> 16;
        at += pitch;
        sums[at] = sum += pixel;
        if (!LOOKUP)
            squares[at] = square += pixel * pixel;
    }
}

/* One group adds up a row (dimension 1) of a frame (2) from the left; each item takes a run of
 * whole uint4. `rows` holds each row's origin and length, in uint4. */
kernel void add_across(global const uint2 *restrict rows, uint frame_words, global uint4 *image)
{
    local uint totals[ROW_GROUP];
    const uint2 row = rows[get_global_id(1)];
    const uint item = get_local_id(0), group = get_local_size(0), run = (row.y + group - 1) / group;
    const uint first = min(item * run, row.y), end = min(first + run, row.y);
    image += get_global_id(2) * (frame_words / 4) + row.x;
    uint4 total = 0;
    for (uint i = first; i < end; i++)
        total += image[i];
    totals[item] = total.x + total.y + total.z + total.w;
    barrier(CLK_LOCAL_MEM_FENCE);
    uint before = 0;
    for (uint i = 0; i < item; i++)
        before += totals[i];
    for (uint i = first; i < end; i++) {
        uint4 words = image[i];
        words.x += before;
        words.y += words.x;
        words.z += words.y;
        before = words.w += words.z;
        image[i] = words;
    }
}

/* ---- One window ---- */

#if TABLES_IN_IMAGE
#define TABLES read_only image2d_t tables
constant sampler_t nearest = CLK_NORMALIZED_COORDS_FALSE | CLK_ADDRESS_NONE | CLK_FILTER_NEAREST;
#define ENTRY(i) read_imagei(tables, nearest, (int2)((i) % TABLE_PITCH, (i) / TABLE_PITCH)).x
#else
#define TABLES global const int *restrict tables
#define ENTRY(i) tables[i]
#endif

/* The first arguments of each kernel from here on. `windows` holds each one's origin and column. */
#define SCENE                                                                                      \
    uint spots, uint window_count, uint frame_words, uint early_exit,                              \
        global const uint2 *restrict windows, global const uint *restrict sums,                    \
        global float *restrict norms, global const haar_chain *restrict chains,                    \
        global const haar_stage *restrict stages, global const haar_weak *restrict weaks, TABLES,  \
        global uchar *restrict states

#define ORIGIN(spot)                                                                               \
    ((size_t)((spot) / window_count) * frame_words + windows[(spot) % window_count].x)
#define NORM(spot) (LOOKUP ? 1.0f : norms[spot])

/* Macros, since OpenCL C 1.2 has no pointer to both global and local memory. */
#define CORNERS(sums, places)                                                                      \
    ((uint4)((sums)[(places).x], (sums)[(places).y], (sums)[(places).z], (sums)[(places).w]))
#define ANSWER(weaks, number, sums, norm)                                                          \
    answer((weaks) + (number), tables, (number), (norm), CORNERS(sums, (weaks)[number].places[0]), \
           CORNERS(sums, (weaks)[number].places[1]),                                               \
           (weaks)[number].corners > 8 ? CORNERS(sums, (weaks)[number].places[2]) : (uint4)0)

uint weigh(uint4 corners, int4 weights)
{
    corners *= as_uint4(weights);
    return corners.x + corners.y + corners.z + corners.w;
}

/* A weak classifier's (high, low), from its corners. Most have 6 or 8. */
int2 answer(global const haar_weak *restrict weak, TABLES, uint number, float norm, uint4 first,
            uint4 second, uint4 third)
{
    uint feature = weigh(first, weak->weights[0]) + weigh(second, weak->weights[1]);
    uint total = LOOKUP ? weigh(first, weak->masses[0]) + weigh(second, weak->masses[1]) : 0;
    if (weak->corners > 8) {
        feature += weigh(third, weak->weights[2]);
        total += LOOKUP ? weigh(third, weak->masses[2]) : 0;
    }
    if (LOOKUP) {
        const uint bin = total ? feature * (BINS - 1) / total : (BINS - 1) / 2;
        return (int2)(ENTRY(number * BINS + bin), 0);
    }
    const int2 gain = (int2)(ENTRY(2 * number), ENTRY(2 * number + 1));
    return (float)as_int(feature) * norm < weak->threshold ? gain : (int2)0;
}

bool passes(haar_stage stage, int2 answers)
{
    return stage.high + answers.x + ((stage.low + answers.y) >> LOW_BITS) >= 0;
}

uchar state_after(uchar state, uint stage, bool passed)
{
    return state != ALIVE || passed ? state : stage == 0 ? REJECTED_AT_ONCE : REJECTED;
}

/* ---- One item for each spot ---- */

kernel void find_norms(SCENE, global const uint *restrict squares, int4 inner, uint area)
{
#if !LOOKUP
    const uint spot = get_global_id(0);
    if (spot >= spots)
        return;
    const size_t origin = ORIGIN(spot);
    const int4 signs = (int4)(1, -1, -1, 1);
    const double sum = weigh(CORNERS(sums + origin, inner), signs);
    const double square = weigh(CORNERS(squares + origin, inner), signs);
    const float norm = (float)(1 / sqrt(area * square - sum * sum));
    norms[spot] = (double)area * norm < 0.1 ? norm : 0;
#endif
}

/* The paper's first scheme: weak classifier `number` of a stage. */
kernel void run_weak(SCENE, global int2 *restrict partial, uint chain, uint stage_number,
                     uint number)
{
    const uint spot = get_global_id(0);
    if (spot >= spots)
        return;
    const haar_stage stage = stages[chains[chain].first_stage + stage_number];
    const float norm = NORM(spot);
    states += (size_t)chain * spots + spot;
    if (stage_number == 0 && number == 0)
        *states = norm > 0 ? ALIVE : REJECTED;
    if (early_exit && *states != ALIVE)
        return;
    sums += ORIGIN(spot);
    int2 answers = ANSWER(weaks, stage.first_weak + number, sums, norm);
    if (number > 0)
        answers += partial[spot];
    partial[spot] = answers;
    if (number + 1 == stage.weaks)
        *states = state_after(*states, stage_number, passes(stage, answers));
}

/* The other three: some stages of the chains from `first_chain` on (dimension 1). */
kernel void run_stages(SCENE, uint first_chain, uint first, uint end)
{
    const uint spot = get_global_id(0), number = first_chain + get_global_id(1);
    if (spot >= spots)
        return;
    const haar_chain chain = chains[number];
    const float norm = NORM(spot);
    states += (size_t)number * spots + spot;
    uchar state = first > 0 ? *states : norm > 0 ? ALIVE : REJECTED;
    if (early_exit && first > 0 && state != ALIVE)
        return;
    sums += ORIGIN(spot);
    /* Stored, the tally keeps the compiler from skipping the stages of a rejected window. */
    uint tally = 0;
    for (uint i = first; i < min(end, chain.stages) && (state == ALIVE || !early_exit); i++) {
        const haar_stage stage = stages[chain.first_stage + i];
        int2 answers = 0;
        for (uint weak = stage.first_weak; weak < stage.first_weak + stage.weaks; weak++)
            answers += ANSWER(weaks, weak, sums, norm);
        const bool passed = passes(stage, answers);
        state = state_after(state, i, passed);
        tally += passed;
    }
    *states = state == REJECTED ? REJECTED + 4 * tally : state;
}

/* OpenCV skips the window after one that stage 0 rejects, so it skips just those that follow an odd
 * run of them in their row. */
bool is_alive(global const uchar *restrict state, uint column, bool skips)
{
    bool alive = *state == ALIVE;
    if (alive && skips) {
        for (uint back = 1; back <= column && *(state - back) == REJECTED_AT_ONCE; back++)
            alive = !alive;
    }
    return alive;
}

/* Each chain's accepted spots, and their number. */
#define RESULTS uint skips, global uint *restrict accepted, global uint *restrict counts

/* Lists the living spots of a chain (dimension 1). */
kernel void collect(SCENE, RESULTS)
{
    const size_t spot = get_global_id(0), chain = get_global_id(1);
    if (spot < spots &&
        is_alive(states + chain * spots + spot, windows[(uint)spot % window_count].y, skips))
        accepted[chain * spots + atomic_inc(counts + chain)] = spot;
}

/* ---- Survivors only ---- */

typedef struct {
    uint first_window, level_columns;
    uint columns, rows, step;
} haar_tile;

/* After stage 0, one group takes a tile of windows (dimension 1) of a frame and chain (2) through
 * the other stages. It keeps the tile's integral image in local memory, where scattered reads are
 * cheap, and compacts its survivors after each stage. As they grow few, several items share out
 * the weak classifiers of each. A window that is too large for local memory is read in place. */
kernel void run_tiles(SCENE, RESULTS, global const haar_tile *restrict tiles,
                      global const haar_weak *restrict tile_weaks, uint pitch, uint chain_count,
                      uint window_width, uint window_height, uint tile_pitch, local uint *image)
{
    local ushort survivors[TILE_SIDE * TILE_SIDE]; /* row * TILE_SIDE + column */
    local int2 shares[TILE_GROUP];
    local uint kept;
    const haar_tile tile = tiles[get_global_id(1)];
    const uint item = get_local_id(0), group = get_local_size(0); /* a power of two */
    const uint own = get_global_id(2) % chain_count;
    const uint first_spot = get_global_id(2) / chain_count * window_count + tile.first_window;
    const haar_chain chain = chains[own];
    sums += ORIGIN(first_spot);
#define SPOT(place) (first_spot + (place) / TILE_SIDE * tile.level_columns + (place) % TILE_SIDE)

    if (item == 0)
        kept = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint place = item; place < tile.rows * TILE_SIDE; place += group) {
        if (place % TILE_SIDE < tile.columns &&
            is_alive(states + (size_t)own * spots + SPOT(place),
                     windows[tile.first_window].y + place % TILE_SIDE, skips))
            survivors[atomic_inc(&kept)] = place;
    }
#if TILE_IN_LOCAL
    const uint width = (tile.columns - 1) * tile.step + window_width + 1;
    const uint height = (tile.rows - 1) * tile.step + window_height + 1;
    const uint across = min(group, (uint)TILE_SIDE);
    for (uint y = item / TILE_SIDE; y < height; y += group / across) {
        for (uint x = item % TILE_SIDE; x < width; x += across)
            image[y * tile_pitch + x] = sums[y * pitch + x];
    }
#define WINDOW(place) (image + ((place) / TILE_SIDE * tile_pitch + (place) % TILE_SIDE) * tile.step)
#else
#define WINDOW(place) (sums + ((place) / TILE_SIDE * pitch + (place) % TILE_SIDE) * tile.step)
#endif
    barrier(CLK_LOCAL_MEM_FENCE);

    /* Each turn takes up to a group of survivors. Those that pass go behind the ones being read. */
    uint number = 1, count = kept, done = 0;
    while (number < chain.stages && count > 0) {
        const haar_stage stage = stages[chain.first_stage + number];
        const uint taken = min(count - done, group);
        const uint sharers = min(group / taken, min(stage.weaks, (uint)MOST_SHARERS));
        const uint place = survivors[done + item % taken];
        int2 answers = 0;
        if (item < taken * sharers) {
            const float norm = NORM(SPOT(place));
            for (uint i = item / taken; i < stage.weaks; i += sharers)
                answers += ANSWER(tile_weaks, stage.first_weak + i, WINDOW(place), norm);
        }
        shares[item] = answers;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item == 0 && done == 0)
            kept = 0;
        barrier(CLK_LOCAL_MEM_FENCE);
        if (item < taken) {
            for (uint i = 1; i < sharers; i++)
                answers += shares[i * taken + item];
            if (passes(stage, answers))
                survivors[atomic_inc(&kept)] = place;
        }
        barrier(CLK_LOCAL_MEM_FENCE);
        done += taken;
        if (done == count) {
            number++;
            count = kept;
            done = 0;
        }
    }
    for (uint i = item; i < count; i += group)
        accepted[(size_t)own * spots + atomic_inc(counts + own)] = SPOT(survivors[i]);
}
