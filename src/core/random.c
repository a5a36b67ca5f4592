#include "core/random.h"

#include <string.h>

uint64_t fb_seed_for(uint64_t seed, uint64_t stream)
{
    fb_random random = {fb_mix(seed) ^ stream};
    return fb_random_next(&random);
}

uint64_t fb_random_below(fb_random *random, uint64_t bound)
{
    const uint64_t biased = (0 - bound) % bound;
    for (;;) {
        const uint64_t draw = fb_random_next(random);
        if (draw >= biased)
            return draw % bound;
    }
}

double fb_random_uniform(fb_random *random)
{
    return (double)(fb_random_next(random) >> 11) * 0x1p-53;
}

/* ln x for a normal, positive x, from IEEE operations alone: x = m 2^e with m in [0.71, 1.42),
 * and ln m = 2 atanh t for t = (m - 1) / (m + 1). As |t| < 0.172, ten terms leave 1e-17. */
static double logarithm(double x)
{
    uint64_t bits;
    memcpy(&bits, &x, sizeof bits);
    int exponent = (int)(bits >> 52) - 1023;
    bits = (bits & 0xfffffffffffffU) | 0x3ff0000000000000U;
    double mantissa;
    memcpy(&mantissa, &bits, sizeof mantissa);
    if (mantissa > 1.4142135623730951) {
        mantissa *= 0.5;
        exponent++;
    }
    static const double inverse_odd[] = {1.0 / 19, 1.0 / 17, 1.0 / 15, 1.0 / 13, 1.0 / 11,
                                         1.0 / 9,  1.0 / 7,  1.0 / 5,  1.0 / 3,  1.0};
    const double t = (mantissa - 1) / (mantissa + 1);
    double series = 0;
    for (size_t i = 0; i < sizeof inverse_odd / sizeof *inverse_odd; i++)
        series = series * (t * t) + inverse_odd[i];
    return exponent * 0.6931471805599453 + 2 * t * series;
}

double fb_random_normal(fb_random *random)
{
    for (;;) {
        const double u = 2 * fb_random_uniform(random) - 1;
        const double v = 2 * fb_random_uniform(random) - 1;
        const double s = u * u + v * v;
        if (s > 0 && s < 1) /* IEEE 754 rounds a square root correctly */
            return u * __builtin_sqrt(-2 * logarithm(s) / s);
    }
}

void fb_random_shuffle(fb_random *random, uint32_t *items, size_t count)
{
    for (size_t i = count; i > 1; i--) {
        const size_t j = fb_random_below(random, i);
        const uint32_t item = items[i - 1];
        items[i - 1] = items[j];
        items[j] = item;
    }
}
