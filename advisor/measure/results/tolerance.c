#include "measure/results/tolerance.h"

#include <math.h>

enum {
    SHORTEST_SERIES = 8,
    WOBBLE_MARGIN = 10,
    RESIDUAL_GROWTH = 10,
};

/* What sums of doubles lose, as a share of their terms: no less than the one, no more than the
 * other. A value below the first was never added to its neighbours, and is a result of its own. */
static const double LEAST_ROUND_OFF = 1e-18;
static const double MOST_ROUND_OFF = 1e-12;
static const double NEGLIGIBLE_RESIDUAL = 1e-9;
static const double SMALL_RESIDUAL = 1e-6; /* the round-off of single precision */

double ov_relative_difference(double expected, double got)
{
    double size = fmax(fabs(expected), fabs(got));
    double gap = fabs(expected - got); /* may overflow */
    return expected == got ? 0 : isinf(gap) ? fabs(expected / size - got / size) : gap / size;
}

static bool is_residual_noise(double expected, double got, double largest_result)
{
    double scale = largest_result > 0 && largest_result < SMALL_RESIDUAL ? largest_result : 1;
    double negligible =
        fmax(NEGLIGIBLE_RESIDUAL * scale, fmin(MOST_ROUND_OFF * largest_result, SMALL_RESIDUAL));
    return fabs(expected - got) <= negligible ||
           (fmax(fabs(expected), fabs(got)) <= SMALL_RESIDUAL * scale &&
            fabs(got) <= RESIDUAL_GROWTH * fabs(expected));
}

OvCloseness ov_reals_compare(const OvToken *expected, const OvToken *got, double tolerance,
                             const OvSurroundings *around)
{
    if (expected->value == got->value) {
        return OV_NUMBERS_EQUAL;
    }
    if (tolerance == 0) {
        return OV_NUMBERS_DIFFER;
    }
    double gap = fabs(expected->value - got->value);
    double size = fmax(fabs(expected->value), fabs(got->value));
    if (gap <= fmax(tolerance * size, WOBBLE_MARGIN * (double)expected->wobble)) {
        return OV_NUMBERS_CLOSE;
    }
    /* The finer of the two, since %g drops trailing zeros. With fewer than three digits, a step
     * in the last one is far more likely a change than a rounding. */
    double step = pow(10, MIN(expected->last_place, got->last_place));
    bool is_one_step = gap <= step * 1.001;
    if (is_one_step && size >= step * 99.9) {
        return OV_NUMBERS_CLOSE;
    }
    double beside = fmax(around->largest_in_line, around->largest_in_column);
    bool in_series = around->typical_in_series > 0;
    bool is_noise =
        gap <= tolerance * around->typical_in_series ||
        (is_one_step && around->typical_in_series >= step * 99.9) ||
        (gap <= MOST_ROUND_OFF * beside && (in_series || size >= LEAST_ROUND_OFF * beside)) ||
        ((expected->says & OV_SAYS_RESIDUAL) &&
         is_residual_noise(expected->value, got->value, around->largest_in_text));
    return is_noise ? OV_NUMBERS_ROUND_OFF : OV_NUMBERS_DIFFER;
}

static bool is_real_result(const OvToken *token)
{
    return token->kind == OV_TOKEN_REAL && token->aside == OV_ASIDE_NO && token->value != 0;
}

void ov_surroundings_of_line(OvSurroundings *around, const OvText *text, const OvLine *line)
{
    const OvToken *tokens = ov_line_tokens(text, line);
    guint unlabelled = 0;
    double log_sum = 0;
    around->largest_in_line = 0;
    for (guint i = 0; i < line->count; i++) {
        if (!is_real_result(&tokens[i])) {
            continue;
        }
        around->largest_in_line = fmax(around->largest_in_line, fabs(tokens[i].value));
        if (!tokens[i].labelled && line->numbers >= SHORTEST_SERIES) {
            unlabelled++;
            log_sum += log10(fabs(tokens[i].value));
        }
    }
    around->typical_in_series = unlabelled >= SHORTEST_SERIES ? pow(10, log_sum / unlabelled) : 0;
}

OvSurroundings ov_surroundings_of_token(const OvSurroundings *line, const OvText *text,
                                        const OvToken *token)
{
    const OvColumn *column = ov_token_column(text, token);
    OvSurroundings around = *line;
    around.largest_in_column = column->reals > 0 ? pow(10, column->largest) : 0;
    if (column->reals >= SHORTEST_SERIES) {
        around.typical_in_series = pow(10, (double)column->log_sum / column->reals);
    }
    return around;
}

double ov_largest_result(const OvText *text)
{
    double largest = 0;
    for (guint i = 0; i < text->tokens->len; i++) {
        const OvToken *token = &g_array_index(text->tokens, OvToken, i);
        if (is_real_result(token) && !(token->says & (OV_SAYS_RESIDUAL | OV_SAYS_SETTING))) {
            largest = fmax(largest, fabs(token->value));
        }
    }
    return largest;
}
