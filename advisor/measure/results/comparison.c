#include "measure/results/comparison.h"

#include <math.h>
#include <string.h>

static bool same_bytes(const OvComparison *comparison, guint32 expected, guint32 expected_end,
                       guint32 got, guint32 got_end)
{
    return expected_end - expected == got_end - got &&
           memcmp(comparison->reference->text->bytes + expected, comparison->run->bytes + got,
                  got_end - got) == 0;
}

/* Whether both are the number of threads, both that of ranks, or both that of all threads. */
static bool counts_the_same(const OvComparison *comparison, double expected, double got)
{
    const OvText *a = comparison->reference->text;
    const OvText *b = comparison->run;
    const long pairs[][2] = {{a->threads, b->threads},
                             {a->ranks, b->ranks},
                             {a->ranks * a->threads, b->ranks * b->threads}};
    bool same = false;
    for (size_t i = 0; i < (a->ranks > 0 ? G_N_ELEMENTS(pairs) : 1); i++) {
        same |= expected == (double)pairs[i][0] && got == (double)pairs[i][1];
    }
    return same;
}

/* A field that is set aside may change, but not into just anything. */
static bool may_replace(const OvComparison *comparison, const OvToken *expected, const OvToken *got)
{
    if (got->kind == OV_TOKEN_NOT_FINITE && expected->kind != OV_TOKEN_NOT_FINITE) {
        /* A rate over a time too short for the clock, or too wide for its Fortran format. */
        return isinf(got->value) &&
               (expected->hint == OV_HINT_SPEED || expected->hint == OV_HINT_THROUGHPUT);
    }
    if (expected->hint == OV_HINT_THREADS) {
        return counts_the_same(comparison, expected->value, got->value);
    }
    return expected->aside == OV_ASIDE_VARIES || expected->kind == got->kind ||
           (ov_token_is_number(expected) && ov_token_is_number(got));
}

static OvCloseness compare_tokens(const OvComparison *comparison, const OvSpot *spot,
                                  const OvSurroundings *line)
{
    const OvToken *expected = spot->expected;
    const OvToken *got = spot->got;
    if (same_bytes(comparison, expected->start, ov_token_end(expected), got->start,
                   ov_token_end(got))) {
        return OV_NUMBERS_EQUAL;
    }
    bool is_same_share = expected->aside == OV_ASIDE_THREAD_SHARE &&
                         (comparison->run->threads == comparison->reference->text->threads ||
                          (expected->says & OV_SAYS_PER_RANK)) &&
                         comparison->run->ranks == comparison->reference->text->ranks;
    if (expected->aside != OV_ASIDE_NO && !is_same_share) {
        return may_replace(comparison, expected, got) ? OV_NUMBERS_EQUAL : OV_NUMBERS_DIFFER;
    }
    if (expected->hint == OV_HINT_UNIT && got->hint == OV_HINT_UNIT) {
        const OvToken *number = expected;
        while (number->hint == OV_HINT_UNIT) {
            number--;
        }
        bool is_aside = number->aside != OV_ASIDE_NO || number->varied != OV_ASIDE_NO;
        return is_aside ? OV_NUMBERS_EQUAL : OV_NUMBERS_DIFFER;
    }
    if (!ov_token_is_number(expected) || !ov_token_is_number(got) ||
        (expected->kind == OV_TOKEN_INTEGER && got->kind == OV_TOKEN_INTEGER)) {
        bool is_signed_zero = expected->kind == OV_TOKEN_INTEGER && got->kind == OV_TOKEN_INTEGER &&
                              expected->value == 0 && got->value == 0;
        return is_signed_zero ? OV_NUMBERS_EQUAL : OV_NUMBERS_DIFFER;
    }
    if (expected->kind == OV_TOKEN_NOT_FINITE || got->kind == OV_TOKEN_NOT_FINITE) {
        return isnan(expected->value) && isnan(got->value) ? OV_NUMBERS_EQUAL : OV_NUMBERS_DIFFER;
    }
    OvSurroundings around = ov_surroundings_of_token(line, comparison->reference->text, expected);
    return ov_reals_compare(expected, got, comparison->reference->tolerance, &around);
}

static void note_difference(OvComparison *comparison, const OvSpot *spot)
{
    if (comparison->differences++ == 0) {
        comparison->first_difference = *spot;
    }
    comparison->sure_differences += !spot->expected || spot->expected->hint == OV_HINT_NONE;
}

static void note_change(OvComparison *comparison, const OvSpot *spot, OvCloseness closeness,
                        const OvSurroundings *line)
{
    if (closeness == OV_NUMBERS_DIFFER) {
        note_difference(comparison, spot);
    } else {
        double difference = ov_relative_difference(spot->expected->value, spot->got->value);
        if (closeness == OV_NUMBERS_ROUND_OFF) {
            /* Noise is measured against the results it is the noise of. */
            double gap = fabs(spot->expected->value - spot->got->value);
            double scale = line->largest_in_text > 0 ? line->largest_in_text : 1;
            difference = fmin(difference, gap / scale);
        }
        if (!comparison->inexact || difference > comparison->largest_difference) {
            comparison->largest_difference = difference;
            comparison->largest = *spot;
        }
        comparison->inexact = true;
    }
    if (comparison->on_change) {
        comparison->on_change(spot, closeness, comparison->data);
    }
}

void ov_compare_field(OvComparison *comparison, const OvSpot *spot, const OvSurroundings *line)
{
    OvCloseness closeness = compare_tokens(comparison, spot, line);
    if (closeness != OV_NUMBERS_EQUAL) {
        note_change(comparison, spot, closeness, line);
    }
}

/* In a picture drawn with characters, spaces are content. */
static bool is_picture(const OvText *text, const OvLine *line)
{
    const OvToken *tokens = ov_line_tokens(text, line);
    for (guint i = 0; i < line->count; i++) {
        if (tokens[i].kind > OV_TOKEN_WORD || tokens[i].aside != OV_ASIDE_NO) {
            return false;
        }
    }
    return true;
}

/* Returns false if the lines cannot be compared field by field. */
static bool compare_line(OvComparison *comparison, OvSpot spot)
{
    const OvText *text = comparison->reference->text;
    const OvLine *expected = spot.expected_line;
    const OvLine *got = spot.got_line;
    if (!expected || !got || expected->count != got->count) {
        return false;
    }
    if (same_bytes(comparison, expected->start, expected->end, got->start, got->end)) {
        return true;
    }
    OvSurroundings around = {.largest_in_text = comparison->reference->largest_result};
    ov_surroundings_of_line(&around, text, expected);
    guint before = comparison->differences;
    for (guint i = 0; i < expected->count; i++) {
        spot.expected = ov_line_tokens(text, expected) + i;
        spot.got = ov_line_tokens(comparison->run, got) + i;
        ov_compare_field(comparison, &spot, &around);
    }
    return comparison->differences > before || !is_picture(text, expected);
}

void ov_compare_lines(OvComparison *comparison, const GPtrArray *expected, const GPtrArray *got,
                      guint most)
{
    for (guint i = 0; i < MIN(most, MAX(expected->len, got->len)); i++) {
        OvSpot spot = {.expected_line = i < expected->len ? expected->pdata[i] : NULL,
                       .got_line = i < got->len ? got->pdata[i] : NULL};
        if (!compare_line(comparison, spot)) {
            note_difference(comparison, &spot);
            comparison->misaligned = true;
            comparison->aligned_lines = i;
            comparison->misalignment = spot;
            return;
        }
    }
}

char *ov_spot_describe(const OvComparison *comparison, const OvSpot *spot)
{
    const char *place = comparison->reference->place;
    g_autofree char *expected =
        spot->expected_line
            ? ov_line_quote(comparison->reference->text, spot->expected_line, spot->expected)
            : NULL;
    if (!spot->got_line) {
        return g_strdup_printf("%s lacks the baseline's line \"%s\"", place, expected);
    }
    g_autofree char *got = ov_line_quote(comparison->run, spot->got_line, spot->got);
    if (!expected) {
        return g_strdup_printf("%s line %u: \"%s\" is not in the baseline", place,
                               spot->got_line->number, got);
    }
    return g_strdup_printf("%s line %u: \"%s\" where the baseline has \"%s\"", place,
                           spot->got_line->number, got, expected);
}
