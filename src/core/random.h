/* Seeded random numbers that are the same on every machine: SplitMix64 (Steele, Lea and Flood,
 * 2014), with no call into libm. Splits and generated data depend on every detail here, so a
 * change is a change of the results' format version. */
#ifndef FB_CORE_RANDOM_H
#define FB_CORE_RANDOM_H

#include <stddef.h>
#include <stdint.h>

/* Marks a function that GPU code calls too. */
#ifdef __CUDACC__
#define FB_ANYWHERE __host__ __device__
#else
#define FB_ANYWHERE
#endif

#define FB_GOLDEN_GAMMA 0x9e3779b97f4a7c15U

typedef struct {
    uint64_t state;
} fb_random;

/* SplitMix64's output function: a bijection that spreads every bit. */
static inline FB_ANYWHERE uint64_t fb_mix(uint64_t z)
{
    z = (z ^ (z >> 30)) * 0xbf58476d1ce4e5b9U;
    z = (z ^ (z >> 27)) * 0x94d049bb133111ebU;
    return z ^ (z >> 31);
}

static inline uint64_t fb_random_next(fb_random *random)
{
    random->state += FB_GOLDEN_GAMMA;
    return fb_mix(random->state);
}

/* The seed of an independent stream, such as one per round or per row. */
uint64_t fb_seed_for(uint64_t seed, uint64_t stream);

/* Uniform in [0, bound), without bias. The bound must be positive. */
uint64_t fb_random_below(fb_random *random, uint64_t bound);

/* Uniform in [0, 1), from the top 53 bits. */
double fb_random_uniform(fb_random *random);

/* Standard normal, by Marsaglia's polar method. */
double fb_random_normal(fb_random *random);

/* Fisher-Yates, from the last item down. */
void fb_random_shuffle(fb_random *random, uint32_t *items, size_t count);

#endif
