/* Each file in loop_cases/ is a program and, by the first column, its patched form: "-" lines go,
 * and "+" lines come. Comments ask for patches of the loop or statement on their line:
 *
 *   //? KIND takes TITLE; ASSUMPTION; ...   the patch, with a part of each of its assumptions
 *   //? KIND offers TITLE                   one that is not applied
 *   //? KIND refuses +N REASON              with the line N below, and a part of the reason
 *
 * All that a file takes is applied together, and must print what the original does. */
#include "source/patch/change.h"

#include "source/facts/accesses.h"
#include "support/parsed.h"
#include "support/shell.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
    const OvSourceFacts *facts;
    GPtrArray *taken;
    GString *faults;
} Asking;

static char *side_of(const char *text, char left_out)
{
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    GString *side = g_string_new(NULL);
    for (char **line = lines; line[0] && line[1]; line++) {
        if (**line != left_out) {
            g_string_append_printf(side, "%s\n", *line + (**line != '\0'));
        }
    }
    return g_string_free(side, FALSE);
}

static OvChange change_at(const OvSourceFacts *facts, const char *kind, long line)
{
    static const char *const kinds[] = {"",          "soa",     "schedule",    "simd",
                                        "reduction", "padding", "interchange", "hoist",
                                        "restrict",  "float"};
    OvChange change = {0};
    while (!g_str_equal(kinds[change.kind], kind)) {
        assert_true(++change.kind < G_N_ELEMENTS(kinds));
    }
    for (guint i = 0; i < facts->syntax->functions->len && !change.node; i++) {
        const OvSourceFunction *function = facts->syntax->functions->pdata[i];
        OV_EACH_NODE (node, function->node) {
            change.node = !change.node && ov_node_line(node) == line ? node : change.node;
        }
    }
    assert_non_null(change.node);
    change.loop = ov_loop_at(facts, change.node)->node;
    if (change.kind == OV_CHANGE_PADDING) {
        change.symbol = ov_access_at(facts, change.node->children[0])->storage;
    }
    return change;
}

static bool has_title(const OvPatch *patch, const char *title, long line)
{
    g_autofree char *placed = g_strdup_printf("%s%ld", title, line);
    return g_str_equal(patch->title, g_str_has_suffix(title, "@") ? placed : title);
}

static bool has_assumptions(const OvPatch *patch, char **parts)
{
    g_autofree char *all = g_strjoinv("\n", patch->assumptions);
    bool matches = ov_words_count(parts) == ov_words_count(patch->assumptions);
    for (; *parts; parts++) {
        matches &= strstr(all, *parts) != NULL;
    }
    return matches &&
           patch->reorders_maths == (strstr(all, "another order") || strstr(all, "last digits"));
}

static void ask(Asking *asking, const char *question, long line)
{
    g_auto(GStrv) words = g_strsplit(question, " ", 3);
    g_auto(GStrv) parts = g_strsplit(words[2], "; ", -1);
    OvChange change = change_at(asking->facts, words[0], line);
    g_auto(OvRefusal) refusal = {0};
    g_autoptr(GPtrArray) patches = ov_patches_for(asking->facts, &change, &refusal);
    if (g_str_equal(words[1], "refuses")) {
        char *reason = NULL;
        long place = line + strtol(words[2], &reason, 10);
        if (patches->len == 0 && refusal.line == place &&
            strstr(refusal.reason, g_strchug(reason))) {
            return;
        }
    }
    long title_line = change.kind == OV_CHANGE_REDUCTION ? line : ov_node_line(change.loop);
    for (guint i = 0; i < patches->len; i++) {
        if (has_title(patches->pdata[i], parts[0], title_line) &&
            has_assumptions(patches->pdata[i], parts + 1)) {
            if (g_str_equal(words[1], "takes")) {
                g_ptr_array_add(asking->taken, g_ptr_array_steal_index(patches, i));
            }
            return;
        }
    }
    g_string_append_printf(asking->faults, "line %ld: %s\n", line, question);
    for (guint i = 0; i < patches->len; i++) {
        const OvPatch *patch = patches->pdata[i];
        g_autofree char *all = g_strjoinv("; ", patch->assumptions);
        g_string_append_printf(asking->faults, "    got %s; %s\n", patch->title, all);
    }
    if (refusal.reason) {
        g_string_append_printf(asking->faults, "    got %+ld %s\n", refusal.line - line,
                               refusal.reason);
    }
}

/* Writes the original under `name`, and its patched form with "patched_" in front. */
static void check_text(Fixture *fixture, const char *name, const char *text)
{
    g_autofree char *original = side_of(text, '+');
    g_autofree char *expected = side_of(text, '-');
    g_autoptr(OvSyntax) syntax = parse_text(fixture, name, original);
    g_autoptr(OvSourceFacts) facts = ov_source_facts_new(syntax);
    g_autoptr(GPtrArray) taken = g_ptr_array_new_with_free_func((GDestroyNotify)ov_patch_free);
    g_autoptr(GString) faults = g_string_new(NULL);
    g_auto(GStrv) lines = g_strsplit(original, "\n", -1);
    for (long i = 0; lines[i]; i++) {
        g_auto(GStrv) questions = g_strsplit(lines[i], "//?", -1);
        for (guint k = 1; k < g_strv_length(questions); k++) {
            ask(&(Asking){facts, taken, faults}, g_strstrip(questions[k]), i + 1);
        }
    }
    for (guint i = 0; i < taken->len; i++) {
        for (guint k = 0; k < i; k++) {
            if (!ov_patches_agree(taken->pdata[i], taken->pdata[k])) {
                g_string_append_printf(faults, "%s disagrees with %s\n",
                                       ((OvPatch *)taken->pdata[i])->title,
                                       ((OvPatch *)taken->pdata[k])->title);
            }
        }
    }
    if (faults->len > 0) {
        fprintf(stderr, "%s", faults->str);
        fail();
    }
    assert_true(taken->len > 0);
    g_autoptr(GString) patched = ov_patched_text(syntax->files->pdata[0], taken);
    g_autofree char *patched_name = g_strconcat("patched_", name, NULL);
    write_file(patched_name, patched->str);
    write_file("expected", expected);
    g_free(run_line(fixture, "diff -u expected %s >&2", patched_name));
}

static void check_results(Fixture *fixture, const char *name)
{
    bool is_c = g_str_has_suffix(name, ".c");
    /* Whether a forced loop is then vectorized is not the patch's to promise. */
    const char *compilers[] = {is_c ? "gcc" : "g++",
                               is_c ? "clang-19 -Wno-pass-failed" : "clang++-19 -Wno-pass-failed"};
    g_autofree char *wanted =
        run_line(fixture, "%s -fopenmp %s -o original -lm && OMP_NUM_THREADS=1 ./original",
                 compilers[0], name);
    assert_true(strlen(wanted) > 0);
    for (size_t i = 0; i < G_N_ELEMENTS(compilers); i++) {
        g_free(run_line(fixture, "%s -O2 -fopenmp -Wall -Wextra -Werror patched_%s -o patched -lm",
                        compilers[i], name));
        for (int threads = 1; threads <= 3; threads += 2) {
            g_autofree char *printed =
                run_line(fixture, "OMP_WAIT_POLICY=passive OMP_NUM_THREADS=%d ./patched", threads);
            assert_string_equal(printed, wanted);
        }
    }
}

static void check_cases(Fixture *fixture, const char *name)
{
    g_autofree char *path = g_strdup_printf(OV_SOURCE_DIR "/tests/source/loop_cases/%s.txt", name);
    g_autofree char *text = read_file(path);
    check_text(fixture, name, text);
    check_results(fixture, name);

    /* The same with tabs and CRLF. The first column is no part of the indentation. */
    g_autoptr(GRegex)
        indentation = g_regex_new("(?:^.|\\G(?!^))\\K    ", G_REGEX_MULTILINE, 0, NULL);
    g_autofree char *tabbed = g_regex_replace_literal(indentation, text, -1, 0, "\t", 0, NULL);
    g_autoptr(GString) foreign = g_string_new(tabbed);
    g_string_replace(foreign, "\n\n", "\n \n", 0);
    g_string_replace(foreign, "\n", "\r\n", 0);
    assert_contains(foreign->str, "\t\t");
    check_text(fixture, name, foreign->str);
}

#define CASES(test, file)                                                                          \
    static void test(void **state)                                                                 \
    {                                                                                              \
        check_cases(*state, file);                                                                 \
    }

CASES(schedules, "schedule.c")
CASES(simd, "simd.c")
CASES(reductions, "reduction.c")
CASES(padding, "padding.c")
CASES(interchange, "interchange.c")
CASES(hoisting, "hoist.c")
CASES(restricted_parameters, "restrict.c")
CASES(floats, "float.c")
CASES(run_time_sizes_and_older_styles, "ordinary.c")
CASES(vectors_and_ranges, "vectors.cpp")
CASES(classes_and_templates, "classes.cpp")
CASES(changes_that_the_loop_does_not_show, "indirect.cpp")

static GPtrArray *patches_at(const OvSourceFacts *facts, const char *kind, long line,
                             OvRefusal *refusal)
{
    OvChange change = change_at(facts, kind, line);
    return ov_patches_for(facts, &change, refusal);
}

static bool agree(const OvSourceFacts *facts, const char *kind, long line, const char *other,
                  long other_line)
{
    g_autoptr(GPtrArray) first = patches_at(facts, kind, line, NULL);
    g_autoptr(GPtrArray) second = patches_at(facts, other, other_line, NULL);
    assert_true(first->len > 0 && second->len > 0);
    return ov_patches_agree(first->pdata[0], second->pdata[second->len - 1]);
}

static void patches_that_are_unsafe_together_disagree(void **state)
{
    g_autoptr(OvSyntax) syntax = parse_text(*state, "a.c",
                                 "double a[9][9], b[9];\n"
                                 "void f(void) {\n"
                                 "  for (int j = 0; j < 9; j++)\n"
                                 "    for (int i = 0; i < 9; i++)\n"
                                 "      a[i][j] += 1;\n"
                                 "  for (int t = 0; t < 9; t++) {\n"
                                 "    #pragma omp parallel for\n"
                                 "    for (int i = 0; i < 9; i++) {\n"
                                 "      #pragma omp atomic\n"
                                 "      b[i / 2] += 1;\n"
                                 "    }\n"
                                 "    for (int i = 0; i < 9; i++)\n"
                                 "      a[t][i] = b[i];\n"
                                 "  }\n"
                                 "}\n");
    g_autoptr(OvSourceFacts) facts = ov_source_facts_new(syntax);
    assert_false(agree(facts, "simd", 4, "interchange", 4));
    assert_false(agree(facts, "simd", 3, "simd", 4));
    assert_false(agree(facts, "schedule", 8, "schedule", 8));
    assert_false(agree(facts, "hoist", 6, "reduction", 10));
    assert_false(agree(facts, "hoist", 6, "simd", 12));
    assert_true(agree(facts, "hoist", 6, "schedule", 8));
    assert_true(agree(facts, "reduction", 10, "schedule", 8));
}

static void nothing_is_patched_after_a_parse_problem(void **state)
{
    write_file("a.c", "void f(double *a) {\n  for (int i = 0; i < 9; i++)\n    a[i] = 0;\n}\n");
    write_file("b.c", "#include \"missing.h\"\n");
    g_autoptr(OvSyntax) syntax = parse_files(*state, OV_WORDS("a.c", "b.c"), NULL);
    g_autoptr(OvSourceFacts) facts = ov_source_facts_new(syntax);
    g_auto(OvRefusal) refusal = {0};
    g_autoptr(GPtrArray) patches = patches_at(facts, "simd", 2, &refusal);
    assert_int_equal(patches->len, 0);
    assert_contains(refusal.reason, "b.c:1");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(schedules),
        fixture_test(simd),
        fixture_test(reductions),
        fixture_test(padding),
        fixture_test(interchange),
        fixture_test(hoisting),
        fixture_test(restricted_parameters),
        fixture_test(floats),
        fixture_test(run_time_sizes_and_older_styles),
        fixture_test(vectors_and_ranges),
        fixture_test(classes_and_templates),
        fixture_test(changes_that_the_loop_does_not_show),
        fixture_test(patches_that_are_unsafe_together_disagree),
        fixture_test(nothing_is_patched_after_a_parse_problem),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
