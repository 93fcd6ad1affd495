/* The comparison of results. The first byte holds settings. The rest is the output of two runs of
 * the baseline and one of a variant, written as one: they differ where it says {1st|2nd|3rd}. */
#include "fuzz/harness.h"
#include "measure/results/summary.h"

#include <math.h>

enum {
    FIRST_RUN,
    SECOND_RUN,
    VARIANT
};
enum {
    THREADED = 1,
    RANKED = 2,
    OTHER_THREADS = 4,
    DECIMAL_COMMA = 8,
    EXACT = 16,
    IGNORING = 32
};

typedef struct {
    OvReader reader;
    guint settings;
    const char *outputs;
} Case;

/* Compiling its patterns takes longer than a case, but it must not fill up with labels. */
static OvVocabulary *shared_vocabulary(void)
{
    static OvVocabulary *vocabulary;
    static guint uses;
    if (uses++ % 200 == 0) {
        g_clear_pointer(&vocabulary, ov_vocabulary_free);
        vocabulary = ov_vocabulary_new();
    }
    return vocabulary;
}

/* Each output ends with a result that nothing before it may hide. */
static GString *output_of(const char *outputs, int run, int checksum)
{
    GString *output = g_string_new(NULL);
    int choice = -1;
    for (const char *at = outputs; *at; at++) {
        if (*at == '{' || *at == '}' || (*at == '|' && choice >= 0)) {
            choice = *at == '{' ? 0 : *at == '}' ? -1 : choice + 1;
        } else if (choice < 0 || choice == run) {
            g_string_append_c(output, *at);
        }
    }
    g_string_append_printf(output, "\nchecksum = %d\n", checksum);
    return output;
}

static OvText *read_output(const Case *test, int run, GString *output)
{
    g_autoptr(GBytes) content = g_string_free_to_bytes(output);
    long threads = test->settings & THREADED ? 2 : 1;
    threads += run == VARIANT && (test->settings & OTHER_THREADS);
    return ov_text_read(&test->reader, content, threads, test->settings & RANKED ? 2 : 0, 1);
}

static OvMatch judge(const Case *test, const OvReference *reference, int run, GString *output)
{
    g_autoptr(OvText) text = read_output(test, run, output);
    if (!text) {
        return OV_MATCH_DIFFERENT;
    }
    OvJudgement judgement = {OV_MATCH_IDENTICAL, 0, NULL};
    ov_reference_judge(reference, text, &judgement);
    g_autofree char *detail = judgement.detail;
    g_assert_true((judgement.match == OV_MATCH_IDENTICAL) == (detail == NULL));
    g_assert_true(!detail || (g_utf8_validate(detail, -1, NULL) && !strpbrk(detail, "\r\n\033")));
    g_assert_false(isinf(judgement.largest_difference) || judgement.largest_difference < 0);
    g_assert_true(judgement.match == OV_MATCH_DIFFERENT || !isnan(judgement.largest_difference));
    return judgement.match;
}

static void check_verdicts(const Case *test, const OvReference *reference)
{
    GString *itself = output_of(test->outputs, FIRST_RUN, 12345);
    g_assert_cmpint(judge(test, reference, FIRST_RUN, itself), ==, OV_MATCH_IDENTICAL);

    OvMatch match = judge(test, reference, VARIANT, output_of(test->outputs, VARIANT, 12345));
    g_autofree char *with_returns = with_crlf(test->outputs);
    GString *from_windows = output_of(with_returns, VARIANT, 12345);
    g_assert_cmpint(judge(test, reference, VARIANT, from_windows), ==, match);

    if (!reference->variation && match != OV_MATCH_DIFFERENT) {
        GString *wrong = output_of(test->outputs, VARIANT, 12346);
        g_assert_cmpint(judge(test, reference, VARIANT, wrong), ==, OV_MATCH_DIFFERENT);
    }
}

bool fuzz_one(const char *bytes, size_t size G_GNUC_UNUSED)
{
    g_autoptr(GPtrArray) ignore = g_ptr_array_new_with_free_func((GDestroyNotify)g_regex_unref);
    if (*bytes & IGNORING) {
        g_ptr_array_add(ignore, g_regex_new("^#|ms$", 0, 0, NULL));
    }
    Case test = {{shared_vocabulary(), ignore, *bytes & DECIMAL_COMMA}, (guchar)*bytes, bytes + 1};
    OvText *first = read_output(&test, FIRST_RUN, output_of(test.outputs, FIRST_RUN, 12345));
    if (!first) {
        return false;
    }
    OvReference *reference = ov_reference_new(first, "stdout", test.settings & EXACT ? 0 : NAN);
    g_autoptr(
        OvText) second = read_output(&test, SECOND_RUN, output_of(test.outputs, SECOND_RUN, 12345));
    if (second) {
        ov_reference_learn(reference, second, test.reader.vocabulary);
    }
    OvSummary summary = ov_summary_of(reference, NULL, false, test.reader.vocabulary);
    g_assert_cmpint(summary.compared_numbers, <=, first->tokens->len);
    g_autoptr(OvResultCheck) check = ov_result_check_new();
    ov_summary_list_set_aside(reference, check->set_aside);
    check_verdicts(&test, reference);
    ov_reference_free(reference);
    return true;
}
