#include "measure/amdahl.h"

static const double KNEE_SHARE = 0.9;

static void find_knee(OvScaling *scaling)
{
    double best = 0;
    for (guint i = 0; i < scaling->points->len; i++) {
        best = fmax(best, ((OvScalingPoint *)scaling->points->pdata[i])->speedup);
    }
    for (guint i = scaling->points->len; i-- > 0;) {
        const OvScalingPoint *point = scaling->points->pdata[i];
        scaling->knee_threads =
            point->speedup >= KNEE_SHARE * best ? point->threads : scaling->knee_threads;
    }
}

/* time = serial + parallel / threads, by least squares on the relative miss, so that the short
 * times of large teams count as much as the long ones. */
static void fit(OvScaling *scaling, OvScalingPoint *const *points, guint count)
{
    double ss = 0, sp = 0, pp = 0, s = 0, p = 0;
    for (guint i = 0; i < count; i++) {
        double serial_term = points[i]->speedup;
        double parallel_term = points[i]->speedup / (double)points[i]->threads;
        ss += serial_term * serial_term;
        sp += serial_term * parallel_term;
        pp += parallel_term * parallel_term;
        s += serial_term;
        p += parallel_term;
    }
    double serial = (s * pp - p * sp) / (ss * pp - sp * sp);
    double parallel = (p * ss - s * sp) / (ss * pp - sp * sp);
    if (serial < 0) { /* faster than linear, as when the data comes to fit in the caches */
        serial = 0;
        parallel = p / pp;
    } else if (parallel < 0) { /* more threads are slower */
        parallel = 0;
        serial = s / ss;
    }
    scaling->serial_fraction = serial / (serial + parallel);
    for (guint i = 0; count > 2 && i < count; i++) {
        double miss = points[i]->speedup * (serial + parallel / (double)points[i]->threads) - 1;
        scaling->fit_error = fmax(scaling->fit_error, fabs(miss));
    }
    for (guint i = 0; i + 1 < count; i++) {
        if (points[i]->speedup > points[count - 1]->speedup) {
            return; /* the law never falls, so it would promise a recovery */
        }
    }
    scaling->extrapolated_threads = 2 * points[count - 1]->threads;
    scaling->extrapolated_speedup = 1 / (serial + parallel / (double)scaling->extrapolated_threads);
}

void ov_scaling_analyse(OvScaling *scaling, long usable_threads)
{
    OvScalingPoint *const *points = (OvScalingPoint *const *)scaling->points->pdata;
    guint fitted = 0;
    for (guint i = 0; i < scaling->points->len; i++) {
        points[i]->efficiency =
            points[i]->speedup * (double)points[0]->threads / (double)points[i]->threads;
        fitted += points[i]->threads <= usable_threads;
    }
    if (scaling->points->len >= 2) {
        find_knee(scaling);
    }
    if (fitted >= 2) {
        fit(scaling, points, fitted);
    }
}
