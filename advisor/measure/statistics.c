#include "measure/statistics.h"

#include <stdlib.h>

static const double TAIL_PROBABILITY = 0.025;

/* What is assumed of the noise until runs have shown it, and for how many runs that counts. */
static const double USUAL_NOISE = 0.05;
static const double USUAL_NOISE_WEIGHT = 3;
static const double LEAST_NOISE = 0.01;

/* For normal noise, the median distance between two runs is this many standard deviations. */
static const double MEDIAN_STEP = 0.954;

static int ascending(const void *left, const void *right)
{
    double a = *(const double *)left;
    double b = *(const double *)right;
    return (a > b) - (a < b);
}

double ov_median(const double *values, size_t count)
{
    if (count == 0) {
        return NAN;
    }
    g_autofree double *sorted = g_memdup2(values, count * sizeof *values);
    qsort(sorted, count, sizeof *sorted, ascending);
    return (sorted[(count - 1) / 2] + sorted[count / 2]) / 2;
}

/* The means of all pairs, each value with itself too, in order. */
static GArray *walsh_averages(const double *values, size_t count)
{
    GArray *averages = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < count; i++) {
        for (size_t k = i; k < count; k++) {
            double average = (values[i] + values[k]) / 2;
            g_array_append_val(averages, average);
        }
    }
    g_array_sort(averages, ascending);
    return averages;
}

/* Hodges and Lehmann's estimate, which needs five values to shrug off one outlier. */
double ov_typical_gain(const double *gains, size_t count)
{
    if (count < 5) {
        return ov_median(gains, count);
    }
    g_autoptr(GArray) averages = walsh_averages(gains, count);
    return ov_median((double *)averages->data, averages->len);
}

/* `chance` is the distribution of a rank statistic, whose least value is within the tail. */
static size_t ranks_outside(const double *chance, double tail_probability)
{
    size_t outside = 0;
    double tail = chance[0];
    while ((tail += chance[outside + 1]) <= tail_probability) {
        outside++;
    }
    return outside;
}

/* How many Walsh averages lie outside the interval at each end, from the exact distribution of
 * Wilcoxon's signed-rank sum. */
static size_t averages_outside(size_t count, double tail_probability)
{
    size_t largest_sum = count * (count + 1) / 2;
    g_autofree double *chance = g_new0(double, largest_sum + 1);
    chance[0] = 1;
    for (size_t rank = 1; rank <= count; rank++) {
        for (size_t sum = largest_sum + 1; sum-- > 0;) {
            chance[sum] = (chance[sum] + (sum >= rank ? chance[sum - rank] : 0)) / 2;
        }
    }
    return ranks_outside(chance, tail_probability);
}

/* The same for the ratios between two samples, from that of Mann and Whitney's count. */
static size_t ratios_outside(size_t count, size_t other_count)
{
    size_t largest = count * other_count;
    g_autofree double *chance = g_new0(double, largest + 1);
    chance[0] = 1;
    /* The coefficients of a Gaussian binomial, one factor at a time. */
    for (size_t factor = 1; factor <= count; factor++) {
        size_t power = other_count + factor;
        for (size_t sum = largest + 1; sum-- > 0;) {
            chance[sum] -= sum >= power ? chance[sum - power] : 0;
            chance[sum] *= (double)factor / (double)power;
        }
        for (size_t sum = factor; sum <= largest; sum++) {
            chance[sum] += chance[sum - factor];
        }
    }
    return ranks_outside(chance, TAIL_PROBABILITY);
}

/* `logarithms` is in order. */
static OvSpeedup *speedup_among(const GArray *logarithms, size_t outside)
{
    const double *values = (double *)logarithms->data;
    OvSpeedup *speedup = ov_speedup_new();
    speedup->median = exp(ov_median(values, logarithms->len));
    speedup->low = exp(values[outside]);
    speedup->high = exp(values[logarithms->len - 1 - outside]);
    return speedup;
}

size_t ov_least_rounds(size_t comparisons)
{
    return (size_t)ceil(log2((double)comparisons / TAIL_PROBABILITY));
}

OvSpeedup *ov_speedup_estimate(const double *gains, size_t count, size_t comparisons)
{
    if (count < ov_least_rounds(comparisons)) {
        return NULL;
    }
    /* Ranks, not a t-test: one descheduled run must not move the answer. */
    g_autoptr(GArray) averages =
        walsh_averages(gains, count);
    return speedup_among(averages, averages_outside(count, TAIL_PROBABILITY / (double)comparisons));
}

size_t ov_least_unpaired_runs(size_t count)
{
    size_t other_count = 0;
    for (double orders = 1; orders * TAIL_PROBABILITY < 1;) {
        other_count++;
        orders = orders * (double)(count + other_count) / (double)other_count;
    }
    return other_count;
}

bool ov_unpaired_survives_outlier(size_t reference_count, size_t own_count)
{
    return own_count >= ov_least_unpaired_runs(reference_count) &&
           ratios_outside(reference_count, own_count) >= reference_count;
}

OvSpeedup *ov_speedup_unpaired(const double *reference_s, size_t reference_count,
                               const double *own_s, size_t own_count)
{
    if (reference_count == 0 || own_count < ov_least_unpaired_runs(reference_count)) {
        return NULL;
    }
    g_autoptr(GArray) gains = g_array_new(FALSE, FALSE, sizeof(double));
    for (size_t i = 0; i < reference_count * own_count; i++) {
        double gain = log(reference_s[i / own_count] / own_s[i % own_count]);
        g_array_append_val(gains, gain);
    }
    g_array_sort(gains, ascending);
    return speedup_among(gains, ratios_outside(reference_count, own_count));
}

double ov_noise_estimate(const double *log_steps, size_t count)
{
    g_autofree double *sizes = g_new(double, count + 1);
    for (size_t i = 0; i < count; i++) {
        sizes[i] = fabs(log_steps[i]);
    }
    double seen = count > 0 ? ov_median(sizes, count) / MEDIAN_STEP : 0;
    double variance = (USUAL_NOISE_WEIGHT * USUAL_NOISE * USUAL_NOISE + count * seen * seen) /
                      (USUAL_NOISE_WEIGHT + count);
    return fmax(LEAST_NOISE, sqrt(variance));
}

OvSpeedup *ov_speedup_or_median(const double *gains, size_t count, size_t comparisons)
{
    OvSpeedup *speedup = ov_speedup_estimate(gains, count, comparisons);
    speedup = speedup ? speedup : ov_speedup_new();
    speedup->median = exp(ov_typical_gain(gains, count));
    return speedup;
}
