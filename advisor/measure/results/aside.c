#include "measure/results/aside.h"

#include "measure/results/hints.h"

#include <math.h>
#include <string.h>

/* A clock does not repeat this many digits, not counting the first of each value. */
enum {
    DIGITS_AMONG_TIMINGS = 3,
    DIGITS_BEYOND_TIME = 5,
    DIGITS_BEYOND_CLOCK = 6,
    DIGITS_OF_STEP_TIME = 3,
};

const char *ov_aside_name(OvAside aside)
{
    static const char *const NAMES[] = {
        [OV_ASIDE_TIMING] = "timing",
        [OV_ASIDE_DATE] = "date",
        [OV_ASIDE_BANNER] = "build banner",
        [OV_ASIDE_THREADS] = "thread count",
        [OV_ASIDE_THREAD_SHARE] = "share per thread, at other thread counts",
        [OV_ASIDE_PROCESS] = "process id or address",
        [OV_ASIDE_MEMORY] = "memory use",
        [OV_ASIDE_VARIES] = "varies between runs",
    };
    return NAMES[aside];
}

/* Most of each run's wall time, in s, ms, us or ns. */
static bool tracks_wall(double first, double first_wall_s, double second, double second_wall_s)
{
    for (int power = 0; power <= 9; power += 3) {
        double one = first / pow(10, power) / first_wall_s;
        double other = second / pow(10, power) / second_wall_s;
        if (fmin(one, other) >= 0.3 && fmax(one, other) <= 1.02 && fabs(one - other) <= 0.3) {
            return true;
        }
    }
    return false;
}

/* Where Linux puts heaps, stacks and libraries on x86-64 and aarch64: 48-bit numbers. */
static bool is_address(const OvText *text, const OvToken *token)
{
    const char *word = text->bytes + token->start;
    return token->kind == OV_TOKEN_WORD && token->length == 14 && g_str_has_prefix(word, "0x") &&
           word[2] >= '5';
}

OvAside ov_aside_explain_change(const OvText *reference, const OvToken *token, const OvText *other,
                                const OvToken *got, const OvVocabulary *vocabulary)
{
    if (ov_hint_is_timing(token->hint)) {
        return OV_ASIDE_TIMING;
    }
    if (token->hint == OV_HINT_MEMORY_IF_VARIES) {
        return OV_ASIDE_MEMORY;
    }
    if (token->hint == OV_HINT_THREAD_SHARE) {
        return OV_ASIDE_THREADS;
    }
    if (token->hint == OV_HINT_DATE_IF_VARIES) {
        return OV_ASIDE_DATE;
    }
    if (token->hint == OV_HINT_PROCESS_IF_VARIES ||
        (is_address(reference, token) && is_address(other, got))) {
        return OV_ASIDE_PROCESS;
    }
    if (!ov_token_is_number(token) || !ov_token_is_number(got) ||
        (token->says & (OV_SAYS_RESULT | OV_SAYS_RESIDUAL))) {
        return OV_ASIDE_VARIES;
    }
    if (token->value > 1e9 && got->value >= token->value &&
        ov_vocabulary_is_recent(vocabulary, reference->bytes + token->start, token->length)) {
        return OV_ASIDE_DATE;
    }
    return tracks_wall(token->value, reference->wall_s, got->value, other->wall_s)
               ? OV_ASIDE_TIMING
               : OV_ASIDE_VARIES;
}

/* For a column that has been the same in every run: could a clock have done that by chance? */
static bool may_be_timing(const OvToken *token, const OvColumn *column, guint runs,
                          bool has_coarse_clock)
{
    OvHint hint = token->hint;
    /* Work divided by a round time is round. */
    bool may_be_round =
        hint == OV_HINT_SPEED || (has_coarse_clock && (token->says & OV_SAYS_PER_SECOND));
    if (column->padded > 0 && column->padded == column->changes && !may_be_round) {
        return false;
    }
    /* After one run nothing has repeated yet. */
    guint32 repeated = runs > 1 ? column->digits - column->changes : 0;
    /* Three digits can repeat for as long as the machine is quiet; more count with every run. */
    repeated += repeated >= DIGITS_AMONG_TIMINGS && runs > 2 ? runs - 2 : 0;
    switch (hint) {
    case OV_HINT_STEP_TIME:
        return column->digits < DIGITS_OF_STEP_TIME && !column->outlasts_run;
    case OV_HINT_AMONG_TIMINGS:
        return repeated <= DIGITS_AMONG_TIMINGS && !column->outlasts_run;
    case OV_HINT_TIME:
        return repeated < DIGITS_BEYOND_TIME && !column->outlasts_run;
    case OV_HINT_CLOCK:
        return repeated < DIGITS_BEYOND_CLOCK;
    case OV_HINT_THROUGHPUT:
        /* Dividing by a time that repeated gives many digits that repeat. */
        return repeated < DIGITS_BEYOND_CLOCK || has_coarse_clock;
    default:
        return hint == OV_HINT_SPEED;
    }
}

/* Among timings, which rank was the fastest or slowest: "MinRank: 1", or "1: 0.2962". It can be
 * the same in all of the baseline's runs, and still be another in the next build's. */
static bool names_timed_rank(const OvText *text, const OvToken *token)
{
    const OvToken *first = (const OvToken *)text->tokens->data;
    const OvToken *end = first + text->tokens->len;
    if (token->hint != OV_HINT_TIMING_IF_VARIES || token->kind != OV_TOKEN_INTEGER ||
        token->value < 0 || token->value >= (double)text->ranks || token - first < 2 ||
        (token->says & (OV_SAYS_RESULT | OV_SAYS_RESIDUAL))) {
        return false;
    }
    const OvToken *label = token - 1 - ov_token_is_one_of(text, token - 1, ":=");
    const size_t length = strlen("rank");
    return (label->length >= length &&
            g_ascii_strncasecmp(text->bytes + ov_token_end(label) - length, "rank", length) == 0) ||
           (end - token > 2 && ov_token_is_one_of(text, token + 1, ":") &&
            token[2].kind == OV_TOKEN_REAL && ov_hint_is_timing(token[2].hint));
}

static OvAside decide(const OvText *text, const OvToken *token, guint runs, bool has_coarse_clock)
{
    switch (token->hint) {
    case OV_HINT_THREADS:
    case OV_HINT_THREAD_ID:
        return OV_ASIDE_THREADS;
    case OV_HINT_THREAD_SHARE:
        return ov_token_column(text, token)->varied > 0 ? OV_ASIDE_THREADS : OV_ASIDE_THREAD_SHARE;
    case OV_HINT_MEMORY_IF_VARIES:
        return ov_token_column(text, token)->varied > 0 ? OV_ASIDE_MEMORY : OV_ASIDE_NO;
    case OV_HINT_DATE:
        return OV_ASIDE_DATE;
    case OV_HINT_BANNER:
        return OV_ASIDE_BANNER;
    case OV_HINT_MEMORY:
        return OV_ASIDE_MEMORY;
    default:
        break;
    }
    if (names_timed_rank(text, token)) {
        return OV_ASIDE_TIMING;
    }
    if (token->varied != OV_ASIDE_NO || !ov_token_is_number(token)) {
        return token->varied;
    }
    const OvColumn *column = ov_token_column(text, token);
    if (ov_hint_is_timing(token->hint) &&
        (column->varied > 0 || may_be_timing(token, column, runs, has_coarse_clock))) {
        return OV_ASIDE_TIMING;
    }
    /* In a column of random numbers, some repeat by chance. */
    return column->random >= 2 ? OV_ASIDE_VARIES : OV_ASIDE_NO;
}

void ov_aside_decide(OvText *reference, guint runs)
{
    OvToken *tokens = (OvToken *)reference->tokens->data;
    bool has_coarse_clock = false;
    for (guint i = 0; i < reference->tokens->len; i++) {
        has_coarse_clock |= (tokens[i].hint == OV_HINT_TIME || tokens[i].hint == OV_HINT_CLOCK) &&
                            tokens[i].varied == OV_ASIDE_NO &&
                            decide(reference, &tokens[i], runs, false) == OV_ASIDE_TIMING;
    }
    for (guint i = 0; i < reference->tokens->len; i++) {
        tokens[i].aside = decide(reference, &tokens[i], runs, has_coarse_clock);
    }
}
