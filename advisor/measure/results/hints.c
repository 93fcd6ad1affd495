#include "measure/results/hints.h"

#include <math.h>

enum {
    TIMING_WORDS = OV_SAYS_SPEED | OV_SAYS_THROUGHPUT | OV_SAYS_CLOCK | OV_SAYS_TIME,
    RESULT_WORDS = OV_SAYS_RESULT | OV_SAYS_RESIDUAL,
    PADDING_ZEROS = 2,
    PADDING_ZEROS_OF_MEAN = 3, /* the mean of ten or a hundred coarse times ends in two zeros */
};

/* For a number whose own label, unit or column speaks of time. */
static OvHint named_timing_hint(const OvLine *line, const OvToken *token, const OvContext *context)
{
    guint32 words = context->label | context->heading;
    bool has_unit = context->unit & OV_SAYS_TIME_UNIT;
    if ((context->unit | context->heading) & OV_SAYS_SPEED) {
        return OV_HINT_SPEED;
    }
    /* "Time to compute the sum: 0.3 s" is a timing; "sum over time: 0.3" need not be. */
    if (((words & RESULT_WORDS) && !(has_unit && (words & TIMING_WORDS))) ||
        ((token->says & OV_SAYS_SIMULATED) && !(token->says & OV_SAYS_CLOCK))) {
        return OV_HINT_TIMING_IF_VARIES;
    }
    if (token->says & (OV_SAYS_SPEED | OV_SAYS_THROUGHPUT)) {
        return token->says & OV_SAYS_SPEED ? OV_HINT_SPEED : OV_HINT_THROUGHPUT;
    }
    if (token->says & OV_SAYS_CLOCK) {
        return OV_HINT_CLOCK;
    }
    if (has_unit || (token->says & OV_SAYS_SHORT_TIME) || (line->section_says & OV_SAYS_CLOCK)) {
        return OV_HINT_TIME;
    }
    if ((line->says & OV_SAYS_SIMULATED) && !context->in_table) {
        return OV_HINT_TIMING_IF_VARIES;
    }
    return (line->says | line->section_says) & OV_SAYS_STEP ? OV_HINT_STEP_TIME : OV_HINT_TIME;
}

static OvHint timing_hint(const OvLine *line, const OvToken *token, const OvContext *context)
{
    if ((token->says & TIMING_WORDS) || (context->unit & OV_SAYS_TIME_UNIT)) {
        return named_timing_hint(line, token, context);
    }
    bool under_timers = line->section_says & OV_SAYS_CLOCK;
    if (token->says & RESULT_WORDS) {
        return under_timers && !context->in_table ? OV_HINT_TIMING_IF_VARIES : OV_HINT_NONE;
    }
    bool is_count = token->kind == OV_TOKEN_INTEGER && !context->is_percent;
    if (context->inherited != OV_HINT_NONE) {
        return is_count ? OV_HINT_TIMING_IF_VARIES : context->inherited;
    }
    if (line->section_says & OV_SAYS_TIMING_SECTION) {
        return is_count ? OV_HINT_TIMING_IF_VARIES : OV_HINT_AMONG_TIMINGS;
    }
    return token->says & OV_SAYS_RATE ? OV_HINT_TIMING_IF_VARIES : OV_HINT_NONE;
}

OvHint ov_hint_choose(const OvText *text, const OvLine *line, const OvToken *token,
                      const OvContext *context)
{
    if (token->kind == OV_TOKEN_INTEGER && !(context->unit & OV_SAYS_TIME_UNIT)) {
        if (token->value >= 0 && token->value <= (double)text->threads &&
            ((context->label | context->heading) & OV_SAYS_THREAD_ID) &&
            !(token->says & OV_SAYS_PER_THREAD)) {
            return OV_HINT_THREAD_ID;
        }
        /* "sum (threads=2)" counts threads; "OpenMP sum: 2" is a sum. */
        bool is_result = (context->label & RESULT_WORDS) &&
                         !((context->last_word | context->unit) & OV_SAYS_THREADS);
        if (ov_text_counts_workers(text, token->value) && !is_result &&
            ((token->says & OV_SAYS_THREADS) || line->names_thread)) {
            return OV_HINT_THREADS;
        }
    }
    OvHint timing = timing_hint(line, token, context);
    if (timing != OV_HINT_NONE || (token->says & OV_SAYS_RESULT)) {
        return timing;
    }
    /* Without a launcher, "per process" is the program's own subject. */
    bool has_rank_share = text->ranks > 0 && !(token->says & OV_SAYS_MEMORY);
    if (token->says & OV_SAYS_PER_RANK ? has_rank_share : token->says & OV_SAYS_PER_THREAD) {
        return OV_HINT_THREAD_SHARE;
    }
    if (token->says & OV_SAYS_MEMORY) {
        bool has_unit = (token->says | context->next_word) & OV_SAYS_MEMORY_UNIT;
        return has_unit ? OV_HINT_MEMORY : OV_HINT_MEMORY_IF_VARIES;
    }
    return token->says & OV_SAYS_PROCESS ? OV_HINT_PROCESS_IF_VARIES : OV_HINT_NONE;
}

bool ov_hint_outlasts_run(const OvText *text, const OvToken *token, const OvContext *context)
{
    /* Generous: CPU time adds up over threads, and coarse timers round up. */
    double longest_s =
        (text->wall_s * (double)(MAX(text->threads, 1) * MAX(text->ranks, 1)) * 1.5) + 0.02;
    if (context->unit & OV_SAYS_SECONDS) {
        return token->value > longest_s + (token->kind == OV_TOKEN_INTEGER ? 1 : 0);
    }
    bool is_other_unit = context->is_percent || (context->unit & OV_SAYS_TIME_UNIT) ||
                         (token->says & (OV_SAYS_SHORT_TIME | OV_SAYS_RATE));
    bool fits_as_ms = token->value >= 300 * text->wall_s && token->value <= 1000 * longest_s;
    return token->kind == OV_TOKEN_REAL && token->value > longest_s && !is_other_unit &&
           !fits_as_ms;
}

/* The power of ten of a time's unit in seconds. */
static int unit_place(const OvToken *token)
{
    if (token->says & (OV_SAYS_NANOSECONDS | OV_SAYS_MICROSECONDS)) {
        return token->says & OV_SAYS_NANOSECONDS ? -9 : -6;
    }
    return token->says & OV_SAYS_SHORT_TIME ? -3 : 0;
}

guint ov_hint_telling_zeros(const OvToken *token)
{
    if (token->zeros == 0 || !ov_hint_is_timing(token->hint)) {
        return 0;
    }
    /* A quotient has no tick, and no clock can time a few nanoseconds. */
    if (token->hint == OV_HINT_THROUGHPUT ||
        fabs(token->value) * pow(10, unit_place(token)) < 1e-8) {
        return token->zeros;
    }
    /* Clocks tick in ms or more, in us or in ns. The coarsest that fits pads the rest. */
    int last_other_place = token->last_place + token->zeros + unit_place(token);
    for (int tick = -3; tick >= -9; tick -= 3) {
        if (last_other_place >= tick) {
            return tick == -3 ? 0 : MIN(token->zeros, last_other_place - tick);
        }
    }
    return token->zeros;
}

bool ov_hint_is_padded(const OvToken *token)
{
    bool is_mean_time = token->hint != OV_HINT_THROUGHPUT && (token->says & OV_SAYS_AVERAGE);
    return ov_hint_telling_zeros(token) >= (is_mean_time ? PADDING_ZEROS_OF_MEAN : PADDING_ZEROS);
}
