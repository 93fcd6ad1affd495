/* Written files, --ignore, later baseline runs and the description of a check. */
#include "measure/checker.h"
#include "measure/results/text.h"
#include "support/support.h"

#include <math.h>
#include <string.h>

/* `content` is stdout, then names and contents of files in turn. `@` stands for a NUL. */
static OvJudgement take(OvChecker *checker, char *const *content, bool is_baseline)
{
    OvWrittenFile written[3] = {{.path = "file0"}, {.path = "file1"}, {.path = "file2"}};
    g_autoptr(GPtrArray) files = g_ptr_array_new();
    assert_true(g_file_set_contents("stdout", content[0], -1, NULL));
    for (size_t i = 0; content[(2 * i) + 1]; i++) {
        g_autofree char *bytes = g_strdup(content[(2 * i) + 2]);
        gssize size = (gssize)strlen(bytes);
        written[i].name = content[(2 * i) + 1];
        assert_true(
            g_file_set_contents(written[i].path, g_strdelimit(bytes, "@", '\0'), size, NULL));
        g_ptr_array_add(files, &written[i]);
    }
    OvOutput output = {"stdout", files, NULL, 2, 1};
    OvJudgement judgement = {0};
    assert_true(is_baseline ? ov_checker_learn(checker, &output, NULL)
                            : ov_checker_judge(checker, &output, &judgement, NULL));
    return judgement;
}

static void learn(OvChecker *checker, char *const *content)
{
    take(checker, content, true);
}

static void assert_match(OvChecker *checker, char *const *content, OvMatch match,
                         const char *detail)
{
    OvJudgement judgement = take(checker, content, false);
    assert_string_equal(ov_match_names[judgement.match], ov_match_names[match]);
    if (detail) {
        assert_contains(judgement.detail, detail);
    }
    g_free(judgement.detail);
}

static void compares_written_files(void **state)
{
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
    learn(checker, OV_WORDS("", "a.bin", "1.0000000@", "step_9.txt", "1.0000000"));
    assert_match(checker, OV_WORDS("", "a.bin", "1.0000000@", "step_9.txt", "1.0000001"),
                 OV_MATCH_WITHIN_TOLERANCE, "step_9.txt line 1");
    assert_match(checker, OV_WORDS("", "a.bin", "1.0000001@", "step_9.txt", "1.0000000"),
                 OV_MATCH_DIFFERENT, "a.bin differs");
    assert_match(checker, OV_WORDS("", "a.bin", "1.0000000@", "step_8.txt", "1.0000000"),
                 OV_MATCH_DIFFERENT, "step_9.txt was not written");
    assert_match(checker,
                 OV_WORDS("", "a.bin", "1.0000000@", "core", "", "step_9.txt", "1.0000000"),
                 OV_MATCH_DIFFERENT, "core was written");
}

static void matches_names_that_change_between_runs(void **state)
{
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
    learn(checker, OV_WORDS("", "run.998.log", "sum 42"));
    learn(checker, OV_WORDS("", "run.999.log", "sum 42"));
    assert_match(checker, OV_WORDS("", "run.1000.log", "sum 42"), OV_MATCH_IDENTICAL, NULL);
    assert_match(checker, OV_WORDS("", "run.1001.log", "sum 43"), OV_MATCH_DIFFERENT, "sum 43");
}

#define EIGHT_TIMES(text) text text text text text text text text

static void takes_no_log_for_a_result(void **state)
{
    static const struct {
        char *text;
        OvMatch match;
    } FILES[] = {
        {"started\nfinished\n", OV_MATCH_UNCHECKED},
        {"started\nN = 1000\nstep 1\nstep 2\nfinished\n", OV_MATCH_UNCHECKED},
        {EIGHT_TIMES("working\nworking\n"), OV_MATCH_UNCHECKED},
        {EIGHT_TIMES("halo sent\nhalo received\n"), OV_MATCH_UNCHECKED},
        {EIGHT_TIMES(".##.\n#..#\n"), OV_MATCH_IDENTICAL},
        {"started\nPASSED\n", OV_MATCH_IDENTICAL},
        {"x,y\n0.5,1.5\n1.0,2.5\n", OV_MATCH_IDENTICAL},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(FILES); i++) {
        g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
        learn(checker, OV_WORDS("Elapsed 0.3 s", "log", FILES[i].text));
        assert_match(checker, OV_WORDS("Elapsed 0.1 s", "log", FILES[i].text), FILES[i].match,
                     NULL);
        assert_match(checker, OV_WORDS("Elapsed 0.1 s", "log", "started\n"), OV_MATCH_DIFFERENT,
                     NULL);
    }
}

static void compares_huge_text_by_digest(void **state)
{
    g_autofree char *huge = g_strnfill(OV_TEXT_MAX_BYTES + 1, ' ');
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
    learn(checker, OV_WORDS(huge));
    assert_match(checker, OV_WORDS(huge), OV_MATCH_IDENTICAL, NULL);
    huge[OV_TEXT_MAX_BYTES] = '1';
    assert_match(checker, OV_WORDS(huge), OV_MATCH_DIFFERENT, "byte for byte");
}

static void compares_too_many_fields_by_digest(void **state)
{
    g_autofree char *many = g_strnfill(OV_TEXT_MAX_FIELDS + 1, '(');
    for (size_t i = 1; i < OV_TEXT_MAX_FIELDS; i += 2) {
        many[i] = ')';
    }
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
    learn(checker, OV_WORDS(many));
    many[0] = '[';
    assert_match(checker, OV_WORDS(many), OV_MATCH_DIFFERENT, "byte for byte");
}

static void leaves_room_for_the_text_of_a_later_run(void **state)
{
    g_autofree char *fields = g_strnfill(1900000, ',');
    for (size_t i = 0; fields[i]; i += 2) {
        fields[i] = ';'; /* a repeated symbol would be one field */
    }
    g_autofree char *large = g_strconcat(fields, "\n1.0000000", NULL);
    g_autofree char *close = g_strconcat(fields, "\n1.0000001", NULL);
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
    learn(checker, OV_WORDS("", "a", large, "b", large, "c", "1.0000000"));
    assert_match(checker, OV_WORDS("", "a", close, "b", large, "c", "1.0000001"),
                 OV_MATCH_WITHIN_TOLERANCE, NULL);
    assert_match(checker, OV_WORDS("", "a", large, "b", close, "c", "1.0000000"),
                 OV_MATCH_DIFFERENT, "b differs; it is binary or large");
}

static void says_which_binary_file_varies(void **state)
{
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
    learn(checker, OV_WORDS("sum 42", "dump", "@1"));
    learn(checker, OV_WORDS("sum 42", "dump", "@2"));
    assert_match(checker, OV_WORDS("sum 42", "dump", "@3"), OV_MATCH_UNCHECKED, NULL);
    g_autoptr(OvResultCheck) check = ov_checker_describe(checker);
    assert_contains(check->unchecked_reason, "dump has other bytes");
}

static void ignores_lines_and_files(void **state)
{
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, OV_WORDS("^try", ".*\\.dump"), NULL);
    learn(checker, OV_WORDS("try 1\r\nsum 42\n", "a.dump", "@1"));
    learn(checker, OV_WORDS("try 5\ntry \xe9\nsum 42\n", "a.dump", "@2"));
    assert_match(checker, OV_WORDS("sum 42\n"), OV_MATCH_IDENTICAL, NULL);
    assert_match(checker, OV_WORDS("try\nsum 41\n"), OV_MATCH_DIFFERENT, "stdout line 2");

    g_autoptr(GError) error = NULL;
    assert_null(ov_checker_new(NAN, OV_WORDS("time (s"), &error));
    assert_true(g_error_matches(error, OV_ERROR, OV_ERROR_USAGE));
    assert_contains(error->message, "time (s");
}

static void trusts_a_value_more_with_every_repeat(void **state)
{
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
    for (int run = 1; run <= 5; run++) {
        learn(checker, OV_WORDS("sum 42\nthroughput 0.8234"));
        assert_match(checker, OV_WORDS("sum 42\nthroughput 0.9"),
                     run < 5 ? OV_MATCH_IDENTICAL : OV_MATCH_DIFFERENT, NULL);
    }
    learn(checker, OV_WORDS("sum 42\nthroughput 0.8235"));
    assert_match(checker, OV_WORDS("sum 42\nthroughput 0.9"), OV_MATCH_IDENTICAL, NULL);
}

static void reports_the_largest_difference(void **state)
{
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
    learn(checker, OV_WORDS("a 1.00000000\nb 2.00000000\nerror 1e-15\n"));
    OvJudgement judgement =
        take(checker, OV_WORDS("a 1.00000010\nb 2.00000100\nerror 3e-15\n"), false);
    assert_between(judgement.largest_difference, 4.99e-7, 5.01e-7);
    assert_contains(judgement.detail, "line 2");
    g_free(judgement.detail);
}

static void describes_what_is_set_aside(void **state)
{
    g_autoptr(OvChecker) checker = ov_checker_new(NAN, OV_WORDS("debug"), NULL);
    learn(checker,
          OV_WORDS("debug\nsum 42 took 0.1 s\nsum 43 took 0.2 s\n", "out", "gcc 12.2 \xe9"));
    g_autoptr(OvResultCheck) check = ov_checker_describe(checker);
    g_autoptr(GString) list = g_string_new(NULL);
    for (guint i = 0; i < check->set_aside->len; i++) {
        const OvSetAside *entry = check->set_aside->pdata[i];
        g_string_append_printf(list, "%s:%ld %ld %s: %s\n", entry->place, entry->line, entry->lines,
                               entry->reason, entry->text);
    }
    assert_string_equal(list->str, "stdout:2 2 timing: sum 42 took 0.1 s\nstdout:1 1 --ignore: "
                                   "debug\nout:1 1 build banner: gcc 12.2 \uFFFD\n");
    assert_int_equal(check->compared_numbers, 2);
    assert_int_equal(ov_words_count(check->compared_places), 2);
    assert_null(check->unchecked_reason);
}

/* Jumbles of everything the reader knows: none may crash it, or pass with another checksum. */
static void survives_random_text(void **state)
{
    static const char *const PIECES[] = {
        " ",      "  ",    "\n",       "\n\n",    "\r",      "\t",   ",",       ":",
        "=",      "(",     ")",        "/",       "-",       ".",    "***",     "#",
        "|",      "%",     "0",        "2",       "1,234",   "0.25", "1e",      "1.0-100",
        "nan",    "time",  "s",        "thread",  "threads", "gcc",  "version", "row",
        "Timers", "error", "10:00:00", "a12.txt", "\xe9",    "0x",   "per"};
    g_autoptr(GRand) random = g_rand_new_with_seed(3);
    for (int round = 0; round < 150; round++) {
        g_autoptr(OvChecker) checker = ov_checker_new(NAN, NULL, NULL);
        g_autoptr(GString) text = g_string_new(NULL);
        for (int run = 0; run < 3; run++) {
            g_string_assign(text, "checksum 7431\n");
            for (int i = 0; i < 80; i++) {
                g_string_append(text, PIECES[g_rand_int_range(random, 0, G_N_ELEMENTS(PIECES))]);
            }
            learn(checker, OV_WORDS(text->str));
        }
        text->str[strlen("checksum ")] = '8';
        assert_match(checker, OV_WORDS(text->str), OV_MATCH_DIFFERENT, "checksum 8431");
        ov_result_check_free(ov_checker_describe(checker));
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(compares_written_files),
        fixture_test(matches_names_that_change_between_runs),
        fixture_test(takes_no_log_for_a_result),
        fixture_test(compares_huge_text_by_digest),
        fixture_test(compares_too_many_fields_by_digest),
        fixture_test(leaves_room_for_the_text_of_a_later_run),
        fixture_test(says_which_binary_file_varies),
        fixture_test(ignores_lines_and_files),
        fixture_test(trusts_a_value_more_with_every_repeat),
        fixture_test(reports_the_largest_difference),
        fixture_test(describes_what_is_set_aside),
        fixture_test(survives_random_text),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
