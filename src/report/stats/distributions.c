#include "report/stats/distributions.h"

#include <math.h>
#include <stdbool.h>

/* P(|T| < sqrt(freedom) tan(angle)). For whole degrees of freedom, integrating the density by
 * parts leaves a finite series in the cosine of the angle. */
static double student_within(double angle, size_t freedom)
{
    const bool odd = freedom % 2 == 1;
    const double cosine = cos(angle);
    double term = odd ? cosine : 1, series = 0;
    for (size_t power = odd; power + 2 <= freedom; power += 2) {
        series += term;
        term *= cosine * cosine * (double)(power + 1) / (double)(power + 2);
    }
    return odd ? (angle + sin(angle) * series) / M_PI_2 : sin(angle) * series;
}

double fb_student_quantile(double tail, size_t freedom)
{
    if (freedom == 0)
        return NAN;
    double below = 0, above = M_PI_2;
    for (int step = 0; step < 56; step++) {
        const double angle = (below + above) / 2;
        if (student_within(angle, freedom) < 1 - 2 * tail)
            below = angle;
        else
            above = angle;
    }
    return sqrt((double)freedom) * tan(below);
}

double fb_student_two_tails(double t, size_t freedom)
{
    return fmax(0, 1 - student_within(atan(fabs(t) / sqrt((double)freedom)), freedom));
}

/* Each two degrees of freedom add a term of the Poisson series, which is summed in logarithms so
 * that none overflows. */
double fb_chi_squared_tail(double x, size_t freedom)
{
    if (x <= 0)
        return 1;
    const double half = x / 2;
    double tail = freedom % 2 ? erfc(sqrt(half)) : 0;
    for (size_t doubled = freedom % 2; doubled + 2 <= freedom; doubled += 2) {
        const double power = (double)doubled / 2;
        tail += exp(power * log(half) - half - lgamma(power + 1));
    }
    return fmin(tail, 1);
}

/* One of the variables is the greatest, at z, and the others lie within `range` below it. The
 * integrand is smooth and vanishes at both ends, where plain steps are accurate to rounding. */
static double range_within(double range, size_t count)
{
    enum { STEPS = 180 };
    const double step = 0.05;
    double sum = 0;
    for (int i = -STEPS; i <= STEPS; i++) {
        const double z = i * step;
        const double between = (erfc(-z * M_SQRT1_2) - erfc((range - z) * M_SQRT1_2)) / 2;
        sum += exp(-z * z / 2) * pow(between, (double)(count - 1));
    }
    return (double)count * sum * step / sqrt(2 * M_PI);
}

double fb_normal_range_quantile(double tail, size_t count)
{
    double below = 0, above = 16;
    for (int step = 0; step < 48; step++) {
        const double range = (below + above) / 2;
        if (range_within(range, count) < 1 - tail)
            below = range;
        else
            above = range;
    }
    return below;
}
