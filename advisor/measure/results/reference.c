#include "measure/results/reference.h"

#include "measure/results/aside.h"
#include "measure/results/comparison.h"
#include "measure/results/order.h"
#include "measure/results/threads.h"

#include <math.h>

/* A single-precision reduction moves this far with the order in which its threads finish. */
static const double LARGEST_WOBBLE = 1e-5;

enum {
    TELLING_RUNS = 5, /* by then, whatever repeating can prove is proved */
};

typedef struct {
    OvReference *reference;
    const OvVocabulary *vocabulary;
    const OvComparison *comparison;
} Lesson;

static void find_one_thread_shapes(OvReference *reference)
{
    const OvText *text = reference->text;
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; text->threads > 1 && i < text->lines->len; i++) {
        const OvLine *line = ov_text_line(text, i);
        gpointer shape = GUINT_TO_POINTER(line->shape);
        if (!line->names_thread) {
            continue;
        }
        if (!g_hash_table_add(seen, shape)) {
            g_hash_table_remove(reference->one_thread, shape);
        } else if ((line->says & (OV_SAYS_RESULT | OV_SAYS_VERDICT)) ||
                   ov_line_thread(text, line) == 0) {
            g_hash_table_add(reference->one_thread, shape);
        }
    }
}

static void decide(OvReference *reference)
{
    ov_aside_decide(reference->text, reference->runs);
    reference->largest_result = ov_largest_result(reference->text);
}

OvReference *ov_reference_new(OvText *text, const char *place, double tolerance)
{
    OvReference *reference = g_new0(OvReference, 1);
    reference->text = text;
    reference->place = g_utf8_make_valid(place, -1);
    reference->allows_wobble = isnan(tolerance);
    reference->tolerance = isnan(tolerance) ? OV_DEFAULT_TOLERANCE : tolerance;
    reference->runs = 1;
    reference->steady_lines = G_MAXUINT;
    reference->moving = g_hash_table_new(NULL, NULL);
    reference->one_thread = g_hash_table_new(NULL, NULL);
    reference->thread_fields = g_hash_table_new_full(g_int64_hash, g_int64_equal, g_free, NULL);
    find_one_thread_shapes(reference);
    decide(reference);
    return reference;
}

void ov_reference_free(OvReference *reference)
{
    if (!reference) {
        return;
    }
    ov_text_free(reference->text);
    g_free(reference->place);
    g_hash_table_unref(reference->moving);
    g_hash_table_unref(reference->one_thread);
    g_hash_table_unref(reference->thread_fields);
    g_free(reference->variation);
    g_free(reference);
}

bool ov_reference_is_per_thread(const OvReference *reference, const OvLine *line)
{
    return line->names_thread &&
           !g_hash_table_contains(reference->one_thread, GUINT_TO_POINTER(line->shape));
}

static OvComparison compare_in_order(const OvReference *reference, const OvText *run, OvOrder order)
{
    OvComparison comparison = {.reference = reference, .run = run};
    g_autoptr(GPtrArray) expected = ov_order_shared_lines(reference, reference->text, order);
    g_autoptr(GPtrArray) got = ov_order_shared_lines(reference, run, order);
    ov_compare_lines(&comparison, expected, got, reference->steady_lines);
    return comparison;
}

static bool is_threaded(const OvReference *reference, const OvText *run)
{
    return MAX(reference->text->threads, run->threads) > 1 ||
           MAX(reference->text->ranks, run->ranks) > 1;
}

static void note_variation(OvReference *reference, const OvText *run, const OvSpot *spot)
{
    if (reference->variation) {
        return;
    }
    const OvLine *expected = spot->expected_line;
    g_autofree char *one =
        expected ? ov_line_quote(reference->text, expected, spot->expected) : NULL;
    g_autofree char *other = spot->got_line ? ov_line_quote(run, spot->got_line, spot->got) : NULL;
    reference->variation = one && other
                               ? g_strdup_printf("%s line %u was \"%s\", then \"%s\"",
                                                 reference->place, expected->number, one, other)
                               : g_strdup_printf("%s has \"%s\" in some runs only",
                                                 reference->place, one ? one : other);
}

static void learn_change(const OvSpot *spot, OvCloseness closeness, void *data)
{
    const Lesson *lesson = data;
    OvReference *reference = lesson->reference;
    OvToken *token = spot->expected;
    bool is_real = token->kind == OV_TOKEN_REAL && spot->got->kind == OV_TOKEN_REAL;
    double difference = is_real ? ov_relative_difference(token->value, spot->got->value) : 1;
    if (difference <= LARGEST_WOBBLE && reference->allows_wobble) {
        token->wobble = fmaxf(token->wobble, (float)fabs(token->value - spot->got->value));
        closeness = OV_NUMBERS_CLOSE;
    }
    OvAside reason = ov_aside_explain_change(reference->text, token, lesson->comparison->run,
                                             spot->got, lesson->vocabulary);
    /* Two timings can be one printed step apart, and two timestamps within any tolerance. */
    bool is_explained =
        reason == OV_ASIDE_DATE || (reason == OV_ASIDE_TIMING && difference > LARGEST_WOBBLE);
    if (closeness != OV_NUMBERS_DIFFER && !is_explained) {
        return;
    }
    token->varied = reason;
    if (ov_token_is_number(token)) {
        OvColumn *column = ov_token_column(reference->text, token);
        column->varied++;
        column->random += reason == OV_ASIDE_VARIES;
    }
    if (reason == OV_ASIDE_VARIES) {
        note_variation(reference, lesson->comparison->run, spot);
    }
}

static void note_moving_shapes(OvReference *reference, const OvText *run)
{
    g_autoptr(
        GPtrArray) expected = ov_order_shared_lines(reference, reference->text, OV_ORDER_PRINTED);
    g_autoptr(GPtrArray) got = ov_order_shared_lines(reference, run, OV_ORDER_PRINTED);
    g_autoptr(GPtrArray) one = g_ptr_array_new();
    g_autoptr(GPtrArray) other = g_ptr_array_new();
    g_ptr_array_set_size(one, 1);
    g_ptr_array_set_size(other, 1);
    for (guint i = 0; i < MIN(expected->len, got->len); i++) {
        OvComparison comparison = {.reference = reference, .run = run};
        one->pdata[0] = expected->pdata[i];
        other->pdata[0] = got->pdata[i];
        ov_compare_lines(&comparison, one, other, 1);
        if (comparison.sure_differences > 0) {
            const OvLine *line = expected->pdata[i];
            g_hash_table_add(reference->moving, GUINT_TO_POINTER(line->shape));
        }
    }
}

static OvOrder learn_order(OvReference *reference, const OvText *run)
{
    OvComparison printed = compare_in_order(reference, run, OV_ORDER_PRINTED);
    if (printed.sure_differences == 0 || !is_threaded(reference, run) ||
        reference->steady_lines != G_MAXUINT) {
        return OV_ORDER_PRINTED;
    }
    OvComparison sorted = compare_in_order(reference, run, OV_ORDER_SORTED);
    if (sorted.misaligned ||
        (!printed.misaligned && sorted.sure_differences * 2 >= printed.sure_differences)) {
        return OV_ORDER_PRINTED;
    }
    note_moving_shapes(reference, run);
    return OV_ORDER_THREADED;
}

/* If runs differ in how often a line repeats, all its repeats are in doubt. */
static guint count_steady_lines(const OvComparison *comparison, const GPtrArray *expected)
{
    const OvSpot *spot = &comparison->misalignment;
    guint count = comparison->aligned_lines;
    while (count > 0) {
        guint32 shape = ((const OvLine *)expected->pdata[count - 1])->shape;
        if (!(spot->expected_line && spot->expected_line->shape == shape) &&
            !(spot->got_line && spot->got_line->shape == shape)) {
            break;
        }
        count--;
    }
    return count;
}

bool ov_reference_learn_repeat(OvReference *reference)
{
    if (++reference->runs > TELLING_RUNS) {
        return false;
    }
    decide(reference);
    return true;
}

void ov_reference_learn(OvReference *reference, const OvText *run, const OvVocabulary *vocabulary)
{
    reference->runs++;
    OvOrder order = learn_order(reference, run);
    g_autoptr(GPtrArray) expected = ov_order_shared_lines(reference, reference->text, order);
    g_autoptr(GPtrArray) got = ov_order_shared_lines(reference, run, order);
    OvComparison comparison = {.reference = reference, .run = run, .on_change = learn_change};
    Lesson lesson = {reference, vocabulary, &comparison};
    comparison.data = &lesson;
    /* Timings that are set aside on their labels alone must be seen to vary, too. */
    for (guint i = 0; i < reference->text->tokens->len; i++) {
        OvToken *token = &g_array_index(reference->text->tokens, OvToken, i);
        token->aside = token->aside == OV_ASIDE_TIMING ? token->varied : token->aside;
    }
    ov_compare_lines(&comparison, expected, got, reference->steady_lines);
    if (comparison.misaligned) {
        reference->steady_lines = count_steady_lines(&comparison, expected);
        note_variation(reference, run, &comparison.misalignment);
    }
    decide(reference);
    ov_threads_learn(reference, run);
}

static bool has_not_finite(const OvText *text, const OvLine *line)
{
    const OvToken *tokens = ov_line_tokens(text, line);
    for (guint i = 0; i < line->count; i++) {
        if (tokens[i].kind == OV_TOKEN_NOT_FINITE && tokens[i].hint != OV_HINT_SPEED &&
            tokens[i].hint != OV_HINT_THROUGHPUT) {
            return true;
        }
    }
    return false;
}

/* Among the lines that are not compared: a new NaN, or a thread that has bad news. */
static const OvLine *find_alarm(const OvReference *reference, const OvText *run)
{
    g_autoptr(GHashTable) thread_shapes = g_hash_table_new(NULL, NULL);
    bool had_not_finite = false;
    for (guint i = 0; i < reference->text->lines->len; i++) {
        const OvLine *line = ov_text_line(reference->text, i);
        had_not_finite |= has_not_finite(reference->text, line);
        if (line->names_thread) {
            g_hash_table_add(thread_shapes, GUINT_TO_POINTER(line->shape));
        }
    }
    for (guint i = 0; i < run->lines->len; i++) {
        const OvLine *line = ov_text_line(run, i);
        bool is_news = line->names_thread &&
                       (line->says & (OV_SAYS_VERDICT | OV_SAYS_RESIDUAL | OV_SAYS_RESULT)) &&
                       !g_hash_table_contains(thread_shapes, GUINT_TO_POINTER(line->shape));
        if (is_news || (!had_not_finite && has_not_finite(run, line))) {
            return line;
        }
    }
    return NULL;
}

void ov_reference_judge(const OvReference *reference, const OvText *run, OvJudgement *judgement)
{
    OvComparison comparison = compare_in_order(reference, run, OV_ORDER_PRINTED);
    if (comparison.differences > 0 && is_threaded(reference, run)) {
        OvComparison threaded = compare_in_order(reference, run, OV_ORDER_THREADED);
        if (threaded.differences < comparison.differences) {
            comparison = threaded;
        }
    }
    ov_threads_compare(&comparison);
    const OvLine *alarm = comparison.differences == 0 ? find_alarm(reference, run) : NULL;
    if (alarm || comparison.differences > 0) {
        OvSpot spot = alarm ? (OvSpot){.got_line = alarm} : comparison.first_difference;
        bool has_size =
            spot.expected && ov_token_is_number(spot.expected) && ov_token_is_number(spot.got);
        judgement->match = OV_MATCH_DIFFERENT;
        judgement->largest_difference =
            has_size ? ov_relative_difference(spot.expected->value, spot.got->value) : NAN;
        g_free(judgement->detail);
        judgement->detail = ov_spot_describe(&comparison, &spot);
    } else if (comparison.inexact &&
               (judgement->match == OV_MATCH_IDENTICAL ||
                comparison.largest_difference > judgement->largest_difference)) {
        judgement->match = OV_MATCH_WITHIN_TOLERANCE;
        judgement->largest_difference = comparison.largest_difference;
        g_free(judgement->detail);
        judgement->detail = ov_spot_describe(&comparison, &comparison.largest);
    }
}
