/* The filter for any card from Turing on: dots = X Y^T in half precision, 256 x 128 per thread
 * block, in 58 KB of shared memory.
 *
 * Each warp multiplies its own 16 rows, read straight into registers, by 128 columns that all
 * warps share through two buffers: the next chunk is fetched while this one is multiplied. */
#include "cuda/filter/sieve.cuh"

namespace fb
{
namespace
{

constexpr int MMA_THREADS = 32 * SIEVE_WARPS;
constexpr uint32_t CHUNK_UNITS = CHUNK_STEPS * STEP_UNITS;

struct Shared {
    HitQueue queues[SIEVE_WARPS];
    uint4 columns[2][CHUNK_UNITS];
    alignas(16) ColumnTerm terms[2][TILE];
};
static_assert(sizeof(Shared) <= 64 * 1024, "Turing's limit");

#if __CUDA_ARCH__ >= 750

/* dots[0..3] += 16 x 8 rows times 8 x 8 columns. */
__device__ __forceinline__ void multiply_8(float *dots, uint32_t upper, uint32_t lower,
                                           uint32_t columns)
{
    asm("mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32 {%0, %1, %2, %3}, {%4, %5}, {%6},"
        " {%0, %1, %2, %3};"
        : "+f"(dots[0]), "+f"(dots[1]), "+f"(dots[2]), "+f"(dots[3])
        : "r"(upper), "r"(lower), "r"(columns));
}

/* One step of 16 features. `rows` are the warp's units, `columns` the tile's. */
__device__ __forceinline__ void multiply_step(float (&dots)[DOTS], const uint32_t (&rows)[4],
                                              const uint4 *columns)
{
#pragma unroll
    for (int unit = 0; unit < 2; unit++) {
#pragma unroll
        for (int g = 0; g < GROUPS; g += 4) {
            const uint4 *line = columns + unit * TILE + 8 * g + threadIdx.x % 32;
            uint32_t matrices[4];
            asm volatile("ldmatrix.sync.aligned.m8n8.x4.shared.b16 {%0, %1, %2, %3}, [%4];"
                         : "=r"(matrices[0]), "=r"(matrices[1]), "=r"(matrices[2]),
                           "=r"(matrices[3])
                         : "r"(uint32_t(__cvta_generic_to_shared(line)))
                         : "memory");
#pragma unroll
            for (int i = 0; i < 4; i++)
                multiply_8(&dots[4 * (g + i)], rows[2 * unit], rows[2 * unit + 1], matrices[i]);
        }
    }
}

__device__ __forceinline__ void load_rows(uint32_t (&rows)[4], const uint4 *units)
{
#pragma unroll
    for (int i = 0; i < 4; i++)
        rows[i] = __ldg(reinterpret_cast<const uint32_t *>(units + i / 2 * TILE + i % 2 * 8) +
                        threadIdx.x % 32);
}

/* One thread's part of a chunk, on its way to shared memory. */
struct Fetched {
    uint4 units[CHUNK_UNITS / MMA_THREADS];
    ColumnTerm term;

    __device__ __forceinline__ void load(const FilterJob &job, uint32_t tile, uint32_t step)
    {
        const uint4 *from = job.columns + (size_t(tile) * job.steps + step) * STEP_UNITS;
#pragma unroll
        for (uint32_t i = 0; i < CHUNK_UNITS / MMA_THREADS; i++) {
            if (i * MMA_THREADS + threadIdx.x < (job.steps - step) * STEP_UNITS)
                units[i] = from[i * MMA_THREADS + threadIdx.x];
        }
        term = job.column_terms[size_t(tile) * TILE + threadIdx.x % TILE];
    }

    __device__ __forceinline__ void store(Shared &shared, int buffer) const
    {
#pragma unroll
        for (uint32_t i = 0; i < CHUNK_UNITS / MMA_THREADS; i++)
            shared.columns[buffer][i * MMA_THREADS + threadIdx.x] = units[i];
        if (threadIdx.x < TILE)
            shared.terms[buffer][threadIdx.x] = term;
    }
};

#endif

template <Kind KIND, Pass PASS>
__global__ void __launch_bounds__(MMA_THREADS, 1)
    filter_mma_256x128([[maybe_unused]] const FilterJob job)
{
#if __CUDA_ARCH__ >= 750
    extern __shared__ Shared mma_memory[];
    Shared &shared = mma_memory[0];
    BlockWork work(job);
    if (work.first_tile == NO_TILE)
        return;
    const uint32_t first_row = work.block * BLOCK_ROWS + threadIdx.x / 32 * 16;
    const uint4 *own =
        job.rows + size_t(first_row / TILE) * job.steps * STEP_UNITS + first_row % TILE;
    Sieve<KIND, PASS> sieve(job, work.block, shared.queues);
    Fetched next = {};
    next.load(job, work.first_tile, 0);
    uint32_t rows[4];
    load_rows(rows, own);
    int buffer = 0;
    for (uint32_t tile = work.first_tile, later; tile != NO_TILE; tile = later) {
        later = work.next(job);
        float dots[DOTS] = {};
        for (uint32_t first = 0; first < job.steps; first += CHUNK_STEPS) {
            buffer ^= 1;
            next.store(shared, buffer);
            __syncthreads();
            const uint32_t end = min(first + CHUNK_STEPS, job.steps);
            if (end < job.steps)
                next.load(job, tile, end);
            else if (later != NO_TILE)
                next.load(job, later, 0);
            for (uint32_t step = first; step < end; step++) {
                const uint32_t current[4] = {rows[0], rows[1], rows[2], rows[3]};
                load_rows(rows, own + (step + 1 < job.steps ? step + 1 : 0) * STEP_UNITS);
                multiply_step(dots, current, &shared.columns[buffer][(step - first) * STEP_UNITS]);
            }
        }
        sieve.take(dots, shared.terms[buffer], tile);
    }
    sieve.finish();
#endif
}

} // namespace

void filter_mma(const FilterJob &job, dim3 grid)
{
    with_constants(job, [&](auto kind, auto pass) {
        launch(filter_mma_256x128<kind(), pass()>, grid, MMA_THREADS, sizeof(Shared), job);
    });
}

} // namespace fb
