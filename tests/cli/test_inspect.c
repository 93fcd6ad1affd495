/* Static advice through the real command, under real compilers. */
/* CI: both, so that the binary that users get is run too. */
#include "support/cli.h"

#include <string.h>

#define INSPECT(fixture, ...)                                                                      \
    ovadvise(fixture, "inspect", "--compiler", "gcc", "--format", "json", __VA_ARGS__)

static const char KERNELS[] = "#include <math.h>\n"
                              "typedef struct { double x, v, rest[14]; } Cell; /* wide */\n"
                              "void move(Cell *cells, long n) {\n"
                              "#pragma omp parallel for schedule(static)\n"
                              "    for (long i = 0; i < n; i++)\n"
                              "        cells[i].x += cells[i].v;\n"
                              "}\n"
                              "void roots(double *restrict a, long n) {\n"
                              "    for (long i = 0; i < n; i++)\n"
                              "        a[i] = sqrt(a[i]);\n"
                              "}\n"
                              "void twice(double *restrict a, long n) {\n"
                              "    for (long i = 0; i < n; i++)\n"
                              "        a[i] *= 2;\n"
                              "}\n";

static json_t *loop_on(json_t *root, long line)
{
    size_t index = 0;
    json_t *loop = NULL;
    json_array_foreach(at(root, "source_loops"), index, loop)
    {
        if (number_at(loop, "line") == (double)line) {
            return loop;
        }
    }
    return NULL;
}

static void advice_is_predicted_and_nothing_runs(void **state)
{
    g_autofree char *text =
        g_strconcat(KERNELS, "#include <stdio.h>\nint main(void) { fopen(MARK, \"w\"); }\n", NULL);
    g_autofree char *mark = g_strdup_printf("-DMARK=\"%s/ran\"", ((Fixture *)*state)->directory);
    write_file("k.c", text);
    g_auto(Result) result = INSPECT(*state, mark, "k.c");
    assert_int_equal(result.code, 0);
    assert_false(g_file_test("ran", G_FILE_TEST_EXISTS));
    assert_string_equal(text_at(result.json, "mode"), "static");
    assert_string_equal(text_at(result.json, "recommendation.verdict"), "predicted");
    assert_true(json_is_null(at(result.json, "recommendation.speedup")));
    assert_true(json_is_null(at(result.json, "baseline")));
    assert_true(json_is_true(at(loop_on(result.json, 13), "vectorized.gcc")));
    assert_true(json_is_null(at(loop_on(result.json, 13), "coverage")));

    g_auto(Result) again = ovadvise(*state, "report", "--format", "json");
    assert_string_equal(again.out, result.out);
}

static void a_file_without_main_gets_diagnostics_from_the_main_command(void **state)
{
    write_file("src/k.c", KERNELS);
    g_auto(Result) result = ovadvise(*state, "--compiler", "gcc", "src/k.c");
    assert_int_equal(result.code, 0);
    assert_contains(result.out, "it has no main");
    assert_true(
        g_regex_match_simple("^src/k.c:5: warning: .*16 of 128 bytes.*\\[aos-to-soa, predicted\\]$",
                             result.out, G_REGEX_MULTILINE, 0));
    assert_true(g_regex_match_simple("^src/k.c:9: warning: .*\\[math-errno, predicted\\]$",
                                     result.out, G_REGEX_MULTILINE, 0));
    assert_contains(result.out, "-fno-math-errno -fopenmp -c src/k.c");
}

static void a_program_that_crashes_still_gets_them(void **state)
{
    g_autofree char *text = g_strconcat(KERNELS,
                                        "int main(int n, char **v) { for (int k = 0; k < 99; k++) "
                                        "roots((double *)v, n); return 3; }\n",
                                        NULL);
    write_file("k.c", text);
    g_auto(Result) result = ovadvise(*state, BRIEFLY, "k.c");
    assert_int_equal(result.code, 1);
    assert_string_equal(text_at(result.json, "mode"), "static");
    assert_string_equal(text_at(result.json, "baseline.status"), "crashed");
    assert_string_equal(text_at(item_with(result.json, "findings", "rule", "math-errno"), "status"),
                        "predicted");
    assert_contains(result.err, "k.c");
}

static char *findings_of(Fixture *fixture, const char *text)
{
    write_file("k.c", text);
    g_auto(Result) result = INSPECT(fixture, "k.c");
    GString *list = g_string_new(NULL);
    size_t index = 0;
    json_t *item = NULL;
    json_array_foreach(at(result.json, "findings"), index, item)
    {
        g_string_append_printf(list, "%s %s %s\n", text_at(item, "rule"), text_at(item, "evidence"),
                               text_at(item, "message"));
    }
    json_array_foreach(at(result.json, "source_loops"), index, item)
    {
        g_string_append_printf(list, "%s %s\n", json_string_value(at(item, "directive")),
                               text_at(item, "verdicts.0.code"));
    }
    return g_string_free(list, FALSE);
}

static void a_file_as_people_save_it_gives_the_same_findings(void **state)
{
    g_autoptr(GString) text = g_string_new(KERNELS);
    g_autofree char *clean = findings_of(*state, text->str);
    assert_contains(clean, "parallel for");
    g_string_replace(text, "parallel for", "parallel \\\n    for", 0);
    g_string_replace(text, "wide", "tr\xe8s large", 0);
    g_string_replace(text, "    ", "\t", 0);
    g_string_replace(text, "\n", "\r\n", 0);
    g_string_prepend(text, "\xef\xbb\xbf");
    g_autofree char *saved = findings_of(*state, text->str);
    assert_string_equal(saved, clean);
}

static void a_missing_header_is_named_and_withholds_what_needs_it(void **state)
{
    g_autofree char *text = g_strconcat(
        KERNELS,
        "#include \"grid.h\"\nstruct Wide { real x, rest[15]; };\n"
        "void clear(struct Wide *w, long n) { for (long i = 0; i < n; i++) w[i].x += 1; }\n",
        NULL);
    write_file("k.c", text);
    g_auto(Result) result = INSPECT(*state, "k.c");
    assert_contains(
        text_at(item_with(result.json, "warnings", "code", "missing_header"), "message"),
        "k.c:16: 'grid.h' file not found");
    assert_null(item_with(result.json, "findings", "evidence", "Wide"));
    assert_null(loop_on(result.json, 18));
    json_t *finding = item_with(result.json, "findings", "evidence", "Cell");
    assert_non_null(finding);
    assert_true(json_is_null(at(finding, "patch")));
    assert_true(json_is_null(at(loop_on(result.json, 13), "vectorized.gcc")));
}

static void flags_come_from_compile_commands(void **state)
{
    write_file("src/k.c", "#include \"size.h\"\n#if WIDE\nvoid f(real *restrict a) { for (int i = "
                          "0; i < 999; i++) a[i]++; }\n#endif\n");
    write_file("my include/size.h", "typedef float real;\n");
    write_file(
        "build/compile_commands.json",
        "\xef\xbb\xbf[{\"directory\": \".\", \"file\": \"../src/k.c\",\r\n \"command\": "
        "\"ccache icx -qopenmp -xHost -I '../my include' -DWIDE=1 -MD -MF k.d -o k.o -c "
        "../src/k.c\"},\r\n"
        " {\"directory\": \".\", \"file\": \"made.c\", \"arguments\": [\"cc\", \"made.c\"]}]");
    for (char *const *operand = OV_WORDS("src/k.c", "build", "build/compile_commands.json", "-q");
         *operand; operand++) {
        g_auto(Result) result = INSPECT(*state, *operand);
        assert_null(item_with(result.json, "warnings", "code", "missing_header"));
        assert_true(json_is_true(at(loop_on(result.json, 3), "vectorized.gcc")));
    }
    assert_false(g_file_test("build/k.d", G_FILE_TEST_EXISTS));

    write_file("build/compile_commands.json", "[{\"file\":\n \"k.c\"");
    g_auto(Result) named = INSPECT(*state, "build");
    assert_int_equal(named.code, 1);
    assert_contains(named.err, "compile_commands.json:2:");
    g_auto(Result) found = INSPECT(*state, "src/k.c");
    assert_non_null(item_with(found.json, "warnings", "code", "compile_commands"));
}

static void a_test_for_nan_keeps_relaxed_maths_out(void **state)
{
    g_autofree char *text =
        g_strconcat(KERNELS, "int is_bad(double x) { return isnan(x); }\n", NULL);
    write_file("k.c", text);
    g_auto(Result) result = INSPECT(*state, "k.c");
    assert_non_null(item_with(result.json, "findings", "rule", "unsafe-fast-math"));
    assert_lacks(text_at(result.json, "recommendation.build_command"), "math");
}

static void fortran_gets_verdicts(void **state)
{
    write_file("k.f90", "subroutine twice(a, n)\n  real :: a(n)\n  do i = 1, n\n    a(i) = 2 * "
                        "a(i)\n  end do\nend subroutine\n");
    g_auto(Result) result = INSPECT(*state, "k.f90");
    assert_true(json_is_true(at(loop_on(result.json, 3), "vectorized.gfortran")));
    assert_true(json_is_null(at(loop_on(result.json, 3), "flops")));
}

static void another_processor_gets_its_code_and_a_model(void **state)
{
    write_file("k.c", KERNELS);
    g_auto(
        Result) result = ovadvise(*state, "inspect", "--target", "grace", "--format", "json", "k.c");
    assert_string_equal(text_at(result.json, "target"), "grace");
    assert_lacks(text_at(result.json, "recommendation.build_command"), "native");
    json_t *verdicts = at(loop_on(result.json, 13), "verdicts");
    assert_true(json_array_size(verdicts) >= 2);
    for (size_t i = 0; i < json_array_size(verdicts); i++) {
        assert_contains("NEON SVE", text_at(json_array_get(verdicts, i), "instruction_set"));
        assert_between(number_at(json_array_get(verdicts, i), "model_cycles"), 0.1, 4);
    }
    g_auto(Result) text = ovadvise(*state, "report");
    assert_contains(text.out, "They are not measured");

    g_auto(Result) unknown = ovadvise(*state, "inspect", "--target", "z80", "k.c");
    assert_int_equal(unknown.code, 2);
    assert_contains(unknown.err, "grace");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(advice_is_predicted_and_nothing_runs),
        fixture_test(a_file_without_main_gets_diagnostics_from_the_main_command),
        fixture_test(a_program_that_crashes_still_gets_them),
        fixture_test(a_file_as_people_save_it_gives_the_same_findings),
        fixture_test(a_missing_header_is_named_and_withholds_what_needs_it),
        fixture_test(flags_come_from_compile_commands),
        fixture_test(a_test_for_nan_keeps_relaxed_maths_out),
        fixture_test(fortran_gets_verdicts),
        fixture_test(another_processor_gets_its_code_and_a_model),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
