/* Viola-Jones in OpenCL C 1.2. src/haar/window.h is the reference, and src/haar/opencl.c the host,
 * which defines LOOKUP, TABLES_IN_IMAGE and the constants in capitals.
 *
 * A frame's levels lie side by side in one integral image with one pitch, so a corner has one
 * offset at every scale. The frames of a batch follow each other. A "spot" is a window of a frame:
 * frame * window_count + window. Each chain has a state for every spot, and a queue of them. */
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
    const uint item = get_local_id(0), run = (row.y + ROW_GROUP - 1) / ROW_GROUP;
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

uint4 read_corners(global const uint *restrict sums, int4 places)
{
    return (uint4)(sums[places.x], sums[places.y], sums[places.z], sums[places.w]);
}

uint weigh(uint4 corners, int4 weights)
{
    corners *= as_uint4(weights);
    return corners.x + corners.y + corners.z + corners.w;
}

/* A weak classifier's (high, low). Most have 6 or 8 corners. */
int2 answer(global const haar_weak *restrict weaks, TABLES, uint number,
            global const uint *restrict sums, float norm)
{
    global const haar_weak *weak = weaks + number;
    const int4 places = weak->places[1];
    const uint4 first = read_corners(sums, weak->places[0]);
    uint4 second = (uint4)(sums[places.x], sums[places.y], 0, 0);
    if (weak->corners > 6)
        second.zw = (uint2)(sums[places.z], sums[places.w]);
    uint feature = weigh(first, weak->weights[0]) + weigh(second, weak->weights[1]);
    uint total = LOOKUP ? weigh(first, weak->masses[0]) + weigh(second, weak->masses[1]) : 0;
    if (weak->corners > 8) {
        const uint4 third = read_corners(sums, weak->places[2]);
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

/* The stage's weak classifiers from number `first` on, `stride` apart. */
int2 add_answers(global const haar_weak *restrict weaks, TABLES, haar_stage stage, uint first,
                 uint stride, global const uint *restrict sums, float norm)
{
    int2 answers = 0;
    for (uint i = first; i < stage.weaks; i += stride)
        answers += answer(weaks, tables, stage.first_weak + i, sums, norm);
    return answers;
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
    const int4 signs = (int4)(1, -1, -1, 1);
    const double sum = weigh(read_corners(sums + ORIGIN(spot), inner), signs);
    const double square = weigh(read_corners(squares + ORIGIN(spot), inner), signs);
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
    int2 answers = answer(weaks, tables, stage.first_weak + number, sums + ORIGIN(spot), norm);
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
        const bool passed = passes(stage, add_answers(weaks, tables, stage, 0, 1, sums, norm));
        state = state_after(state, i, passed);
        tally += passed;
    }
    *states = state == REJECTED ? REJECTED + 4 * tally : state;
}

/* Queues the living spots of a chain (dimension 1), a group's together. OpenCV skips the window
 * after one that stage 0 rejects, so it skips just those that follow an odd run of them. */
kernel void collect(SCENE, uint skips, global uint *restrict queue, global uint *restrict counts)
{
    local uint found, start;
    const uint spot = get_global_id(0), chain = get_global_id(1);
    states += (size_t)chain * spots;
    if (get_local_id(0) == 0)
        found = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    bool alive = spot < spots && states[spot] == ALIVE;
    if (alive && skips) {
        const uint column = windows[spot % window_count].y;
        for (uint back = 1; back <= column && states[spot - back] == REJECTED_AT_ONCE; back++)
            alive = !alive;
    }
    const uint place = alive ? atomic_inc(&found) : 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (get_local_id(0) == 0 && found > 0)
        start = atomic_add(counts + chain, found);
    barrier(CLK_LOCAL_MEM_FENCE);
    if (alive)
        queue[(size_t)chain * spots + start + place] = spot;
}

/* ---- Survivors only ----
 * These read the queues of one round and write those of the next. `counts` has the length of every
 * chain's queue in every round, so the host need not wait to learn them. */

#define QUEUES                                                                                     \
    global const uint *restrict from, global uint *restrict to, global uint *counts, uint round

/* One stage, with an item for each survivor. */
kernel void thin(SCENE, QUEUES, uint number)
{
    const size_t chain_count = get_global_size(1), own = get_global_id(1);
    const haar_chain chain = chains[own];
    const uint count = counts[round * chain_count + own];
    for (uint i = get_global_id(0); i < count; i += get_global_size(0)) {
        const uint spot = from[own * spots + i];
        const haar_stage stage = stages[chain.first_stage + number];
        if (passes(stage, add_answers(weaks, tables, stage, 0, 1, sums + ORIGIN(spot), NORM(spot))))
            to[own * spots + atomic_inc(counts + (round + 1) * chain_count + own)] = spot;
    }
}

/* All stages from `first` on, with a group for each survivor: late stages are long, and have too
 * few windows to fill the device. */
kernel void finish(SCENE, QUEUES, uint first)
{
    local int high, low;
    const size_t chain_count = get_global_size(1), own = get_global_id(1);
    const haar_chain chain = chains[own];
    const uint count = counts[round * chain_count + own], item = get_local_id(0);
    for (uint i = get_group_id(0); i < count; i += get_num_groups(0)) {
        const uint spot = from[own * spots + i];
        bool alive = true;
        for (uint number = first; alive && number < chain.stages; number++) {
            if (item == 0)
                high = low = 0;
            barrier(CLK_LOCAL_MEM_FENCE);
            const haar_stage stage = stages[chain.first_stage + number];
            const int2 answers = add_answers(weaks, tables, stage, item, get_local_size(0),
                                             sums + ORIGIN(spot), NORM(spot));
            atomic_add(&high, answers.x);
            atomic_add(&low, answers.y);
            barrier(CLK_LOCAL_MEM_FENCE);
            alive = passes(stage, (int2)(high, low));
            barrier(CLK_LOCAL_MEM_FENCE);
        }
        if (alive && item == 0)
            to[own * spots + atomic_inc(counts + (round + 1) * chain_count + own)] = spot;
    }
}
