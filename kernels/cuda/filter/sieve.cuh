/* What both filter kernels do with a finished tile of dot products.
 *
 * A warp holds 16 rows x 128 columns in the tensor cores' layout: dots[4 g + 2 r + c] belongs to
 * row lane / 4 + 8 r and column 8 g + 2 (lane % 4) + c. Testing costs two instructions a pair and
 * direction, with no branch. The rare 2 x 2 groups that hold a hit wait in a queue, and 32 at a
 * time are sorted out and appended to the rows' lists, so that the atomics' latency is shared. */
#pragma once

#include "cuda/filter/block_work.cuh"

#include <type_traits>

namespace fb
{

constexpr int SIEVE_WARPS = BLOCK_ROWS / 16;
constexpr int GROUPS = TILE / 8;
constexpr int DOTS = 4 * GROUPS;

/* Features move in chunks of up to four steps. */
constexpr uint32_t CHUNK_STEPS = 4;
constexpr uint32_t STEP_UNITS = 2 * TILE;
constexpr uint32_t STEP_BYTES = STEP_UNITS * sizeof(uint4);

/* With hits in more lanes of a warp, to score the whole tile is cheaper than to measure them. */
constexpr int CROWDED_LANES = 10;

struct HitQueue {
    float4 dots[64];
    uint2 places[64]; /* the group's first row and column */
};

template <Kind KIND, Pass PASS>
class Sieve
{
    static constexpr bool HAS_GROUPS = KIND == Kind::GROUPS || KIND == Kind::BOTH;
    static constexpr bool HAS_COSTS = KIND == Kind::COSTS || KIND == Kind::BOTH;
    static constexpr bool MIRRORS = PASS == Pass::SYMMETRIC || PASS == Pass::FOLDED;

  public:
    __device__ Sieve(const FilterJob &job, uint32_t block, HitQueue *queues)
        : job_(job), queue_(queues[threadIdx.x / 32]),
          row_(block * BLOCK_ROWS + threadIdx.x / 32 * 16 + threadIdx.x % 32 / 4)
    {
#pragma unroll
        for (int r = 0; r < 2; r++) {
            terms_[r] = job.row_terms[row_ + 8 * r];
            room_[r] = terms_[r].limit - terms_[r].half_norm;
            least_[r][0] = least_[r][1] = least_[r][2] = least_[r][3] = INFINITY;
        }
    }

    /* `columns` are the tile's terms, in shared memory. */
    __device__ __forceinline__ void take(const float (&dots)[DOTS], const ColumnTerm *columns,
                                         uint32_t tile)
    {
        if (PASS == Pass::FOLDED && !may_have_hits(dots, columns[0].half_norm))
            return;
        uint32_t hits = 0;
#pragma unroll
        for (int g = 0; g < GROUPS; g++) {
            const float4 pair = reinterpret_cast<const float4 *>(columns)[4 * g + threadIdx.x % 4];
            const ColumnTerm column[2] = {{pair.x, pair.y}, {pair.z, pair.w}};
            float2 costs = make_float2(pair.y, pair.w);
            if constexpr (KIND == Kind::BOTH)
                costs = __ldg(reinterpret_cast<const float2 *>(job_.cost_scores) +
                              tile * (TILE / 2) + 4 * g + threadIdx.x % 4);
            bool hit = false;
#pragma unroll
            for (int i = 0; i < 4; i++) {
                if constexpr (PASS == Pass::SEED)
                    remember(i / 2, g % 4, column[i % 2], i % 2 ? costs.y : costs.x,
                             dots[4 * g + i]);
                else
                    hit |= passes(i / 2, column[i % 2], i % 2 ? costs.y : costs.x, dots[4 * g + i]);
            }
            if (hit)
                hits |= 1u << g;
        }
        if (PASS == Pass::FOLDED && __popc(__ballot_sync(ALL_LANES, hits != 0)) > CROWDED_LANES) {
            if (threadIdx.x % 32 == 0)
                mark_crowded(row_, tile);
        } else if constexpr (PASS != Pass::SEED)
            enqueue(dots, hits, tile);
    }

    __device__ __forceinline__ void finish()
    {
        if constexpr (PASS == Pass::SEED) {
#pragma unroll
            for (int r = 0; r < 2; r++) {
                const float own = HAS_COSTS ? 0 : terms_[r].half_norm;
                const size_t at = size_t(row_ + 8 * r) * job_.segments + blockIdx.y;
                reinterpret_cast<float4 *>(job_.minima)[4 * at + threadIdx.x % 4] = make_float4(
                    least_[r][0] + own, least_[r][1] + own, least_[r][2] + own, least_[r][3] + own);
            }
        } else {
            drain(queued_);
        }
    }

  private:
    static __device__ bool barred(RowTerm row, ColumnTerm column)
    {
        return HAS_GROUPS && __float_as_uint(column.extra) == row.barred;
    }

    static __device__ float score(RowTerm row, ColumnTerm column, float cost, float dot)
    {
        const float plain = PASS == Pass::FOLDED ? -dot : column.half_norm - dot + row.half_norm;
        return HAS_COSTS ? fmaxf(plain, cost) : plain;
    }

    /* Half an instruction a pair. As unsigned words, minus the scores order as the scores do, but
     * for negative scores, which come first and are hits anyway. */
    __device__ __forceinline__ bool may_have_hits(const float (&dots)[DOTS], float tile_limit) const
    {
        uint32_t least[] = {UINT32_MAX, UINT32_MAX, UINT32_MAX, UINT32_MAX};
#pragma unroll
        for (int i = 0; i < DOTS; i += 2)
            least[i / 2 % 4] = __vimin3_u32(least[i / 2 % 4], __float_as_uint(dots[i]),
                                            __float_as_uint(dots[i + 1]));
        const float limit = fmaxf(fmaxf(terms_[0].limit, terms_[1].limit), tile_limit);
        return __any_sync(ALL_LANES, min(__vimin3_u32(least[0], least[1], least[2]), least[3]) <=
                                         __float_as_uint(-limit));
    }

    __device__ void mark_crowded(uint32_t row, uint32_t tile) const
    {
        atomicOr(&job_.crowded[size_t(row / BLOCK_ROWS) * job_.words + tile / 32], 1u << tile % 32);
    }

    /* Where it can, this leaves the row's own half norm to be added once, at the end. */
    __device__ __forceinline__ void remember(int r, int group, ColumnTerm column, float cost,
                                             float dot)
    {
        const float value =
            HAS_COSTS ? score(terms_[r], column, cost, dot) : column.half_norm - dot;
        if (!barred(terms_[r], column))
            least_[r][group] = fminf(least_[r][group], value);
    }

    __device__ __forceinline__ bool passes(int r, ColumnTerm column, float cost, float dot) const
    {
        if (PASS == Pass::FOLDED)
            return (-dot <= terms_[r].limit) | (-dot <= column.extra);
        const bool near = column.half_norm - dot <= room_[r];
        if (PASS == Pass::SYMMETRIC)
            return near | (terms_[r].half_norm - dot <= column.extra);
        return near & (!HAS_COSTS || cost <= terms_[r].limit) & !barred(terms_[r], column);
    }

    /* A search over constant indices, since a computed one would move `dots` out of registers. */
    template <int FIRST, int COUNT>
    static __device__ __forceinline__ void copy_group(const float (&dots)[DOTS], int g, float4 *to)
    {
        if constexpr (COUNT == 1)
            asm volatile("st.shared.v4.f32 [%0], {%1, %2, %3, %4};" ::"r"(
                             uint32_t(__cvta_generic_to_shared(to))),
                         "f"(dots[4 * FIRST]), "f"(dots[4 * FIRST + 1]), "f"(dots[4 * FIRST + 2]),
                         "f"(dots[4 * FIRST + 3])
                         : "memory");
        else if (g < FIRST + COUNT / 2)
            copy_group<FIRST, COUNT / 2>(dots, g, to);
        else
            copy_group<FIRST + COUNT / 2, COUNT / 2>(dots, g, to);
    }

    __device__ __forceinline__ void enqueue(const float (&dots)[DOTS], uint32_t hits, uint32_t tile)
    {
        const uint32_t lane = threadIdx.x % 32;
        for (uint32_t lanes; (lanes = __ballot_sync(ALL_LANES, hits != 0)) != 0;) {
            if (hits) {
                const int g = __ffs(hits) - 1;
                const uint32_t slot = queued_ + __popc(lanes & ((1u << lane) - 1));
                copy_group<0, GROUPS>(dots, g, &queue_.dots[slot]);
                queue_.places[slot] = make_uint2(row_, tile * TILE + 8 * g + 2 * (lane % 4));
                hits &= hits - 1;
            }
            queued_ += __popc(lanes);
            if (queued_ >= 32)
                drain(32);
        }
    }

    __device__ __forceinline__ void drain(uint32_t count)
    {
        __syncwarp();
        queued_ -= count;
        if (threadIdx.x % 32 < count) {
            const uint32_t slot = queued_ + threadIdx.x % 32;
            append_group(queue_.dots[slot], queue_.places[slot].x, queue_.places[slot].y);
        }
        __syncwarp();
    }

    /* Bits 0 to 3 of `wanted` are the pairs that their row wants, bits 4 to 7 those that their
     * column wants. A block's own square is scored in both orders, so there only rows collect. */
    __device__ __forceinline__ void append_group(float4 group, uint32_t row, uint32_t column) const
    {
        const bool mirrored = MIRRORS && column / BLOCK_ROWS != row / BLOCK_ROWS;
        float scores[4] = {group.x, group.y, group.z, group.w};
        uint32_t wanted = 0;
#pragma unroll
        for (int i = 0; i < 4; i++) {
            const uint32_t r = row + 8 * (i / 2), c = column + i % 2;
            const RowTerm row_term = job_.row_terms[r];
            const ColumnTerm column_term = job_.column_terms[c];
            const float mirror_limit = MIRRORS ? job_.row_terms[c].limit : 0;
            const float cost = KIND == Kind::BOTH ? job_.cost_scores[c] : column_term.extra;
            scores[i] = score(row_term, column_term, cost, scores[i]);
            const bool real =
                (r < job_.row_count) & (c < job_.column_count) & !barred(row_term, column_term);
            wanted |= uint32_t(real & (scores[i] <= row_term.limit)) << i;
            wanted |= uint32_t(real & mirrored & (scores[i] <= mirror_limit)) << (4 + i);
        }
        for (; wanted; wanted &= wanted - 1) {
            const int bit = __ffs(wanted) - 1;
            const uint32_t r = row + 4 * (bit & 2), c = column + (bit & 1);
            const float value =
                bit & 2 ? (bit & 1 ? scores[3] : scores[2]) : (bit & 1 ? scores[1] : scores[0]);
            const uint32_t owner = bit < 4 ? r : c;
            const uint32_t slot = atomicAdd(&job_.counts[owner], 1);
            if (slot < job_.capacity)
                job_.candidates[size_t(owner) * job_.stride + slot] = {bit < 4 ? c : r, value};
            else if (PASS == Pass::FOLDED)
                mark_crowded(r, c / TILE);
        }
    }

    const FilterJob &job_;
    HitQueue &queue_;
    const uint32_t row_;
    uint32_t queued_ = 0;
    RowTerm terms_[2];
    float room_[2];
    float least_[2][4];
};

/* Calls run(kind, pass) with the job's kind and pass as compile-time constants. */
template <typename Run>
void with_constants(const FilterJob &job, Run run)
{
    const std::integral_constant<Kind, Kind::PLAIN> plain;
    const auto with_kind = [&](auto pass) {
        if (job.kind == Kind::PLAIN)
            run(plain, pass);
        else if (job.kind == Kind::GROUPS)
            run(std::integral_constant<Kind, Kind::GROUPS>(), pass);
        else if (job.kind == Kind::COSTS)
            run(std::integral_constant<Kind, Kind::COSTS>(), pass);
        else
            run(std::integral_constant<Kind, Kind::BOTH>(), pass);
    };
    if (job.pass == Pass::SEED)
        with_kind(std::integral_constant<Pass, Pass::SEED>());
    else if (job.pass == Pass::COLLECT)
        with_kind(std::integral_constant<Pass, Pass::COLLECT>());
    else if (job.pass == Pass::SYMMETRIC)
        run(plain, std::integral_constant<Pass, Pass::SYMMETRIC>());
    else
        run(plain, std::integral_constant<Pass, Pass::FOLDED>());
}

} // namespace fb
