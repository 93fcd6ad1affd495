#include "cases.h"

#include "toolchain/target.h"

#include <unistd.h>

#define TUNED OV_WORDS("-O3", "-march=x86-64-v3")

enum {
    GCC,
    CLANG,
};

static void assert_reason_below(const Case *judged, const char *mark, guint question, long lines)
{
    const OvSourceLoop *loop = marked_loop(judged, mark);
    const OvLoopVerdict *verdict = loop->verdicts->pdata[question];
    assert_int_equal(verdict->reason_line, loop->line + lines);
}

static void expect_on_any_target(const Case *judged, guint question)
{
    assert_false(
        expect(judged, "@scale", question, OV_CODE_VECTOR, OV_BLOCKER_NONE)->checks_overlap);
    assert_true(
        expect(judged, "@overlap", question, OV_CODE_VECTOR, OV_BLOCKER_NONE)->checks_overlap);
    expect(judged, "@sum", question, OV_CODE_SCALAR, OV_BLOCKER_REDUCTION);
    expect(judged, "@errno", question, OV_CODE_SCALAR, OV_BLOCKER_ERRNO);
    assert_reason_below(judged, "@errno", question, 1);
    assert_contains(expect(judged, "@call", question, OV_CODE_SCALAR, OV_BLOCKER_CALL)->reason,
                    "opaque");
    expect(judged, "@exit", question, OV_CODE_SCALAR, OV_BLOCKER_TRIP_COUNT);
    expect(judged, "@bits", question, OV_CODE_VECTOR, OV_BLOCKER_NONE);
    expect(judged, "@copy", question, OV_CODE_VECTOR, OV_BLOCKER_NONE);
    assert_contains(expect(judged, "@memset", question, OV_CODE_GONE, OV_BLOCKER_NONE)->reason,
                    "memset");
    expect(judged, "@packed", question, OV_CODE_SCALAR, OV_BLOCKER_TRIP_COUNT);
    expect(judged, "@outer", question, OV_CODE_SCALAR, OV_BLOCKER_OUTER_LOOP);
    expect(judged, "@inner", question, OV_CODE_VECTOR, OV_BLOCKER_NONE);
    expect(judged, "@around-unrolled", question, OV_CODE_VECTOR, OV_BLOCKER_NONE);
    expect(judged, "@unrolled", question, OV_CODE_GONE, OV_BLOCKER_NONE);
    expect(judged, "@atomic", question, OV_CODE_SCALAR, OV_BLOCKER_DEPENDENCE);
    expect(judged, "@collapsing", question, OV_CODE_SCALAR, OV_BLOCKER_OUTER_LOOP);
    assert_contains(
        expect(judged, "@collapsed", question, OV_CODE_SCALAR, OV_BLOCKER_ACCESS)->reason,
        "collapse");
    expect(judged, "@unused", question, OV_CODE_GONE, OV_BLOCKER_NONE);
}

static const OvLoopVerdict *verdict_of(const Case *judged, const char *mark, guint question)
{
    return marked_loop(judged, mark)->verdicts->pdata[question];
}

static void judges_each_kind_of_loop(void **state)
{
    g_autoptr(OvCompiler) gcc = open_family(*state, "gcc", OV_LANGUAGE_C);
    g_autoptr(OvCompiler) clang = open_family(*state, "clang", OV_LANGUAGE_C);
    copy_program("loop_kinds.c", "kinds.c");
    g_auto(Case) judged = case_new();
    case_add(&judged, "kinds.c", NULL);
    OvVectorQuestion questions[] = {{gcc, TUNED, OV_WORDS("-ffast-math"), "haswell"},
                                    {clang, TUNED, OV_WORDS("-ffast-math"), "haswell"}};
    case_judge(&judged, *state, questions, 2);
    assert_int_equal(judged.warnings->len, 0);
    for (guint i = GCC; i <= CLANG; i++) {
        expect_on_any_target(&judged, i);
        expect(&judged, "@dependence", i, OV_CODE_SCALAR, OV_BLOCKER_DEPENDENCE);
        assert_reason_below(&judged, "@sum", i, 1);
        assert_reason_below(&judged, "@exit", i, 1);
        const OvLoopVerdict *scale = verdict_of(&judged, "@scale", i);
        assert_string_equal(scale->instruction_set, "AVX");
        assert_int_equal(scale->width_bits, 256);
        assert_int_equal(scale->relaxed_code, OV_CODE_UNKNOWN);
        assert_int_equal(verdict_of(&judged, "@sum", i)->relaxed_code, OV_CODE_VECTOR);
        assert_int_equal(verdict_of(&judged, "@errno", i)->relaxed_code, OV_CODE_VECTOR);
        assert_int_equal(verdict_of(&judged, "@call", i)->relaxed_code, OV_CODE_SCALAR);
        assert_contains(verdict_of(&judged, "@packed", i)->reason, "within one iteration");

        expect(&judged, "@dot", i, OV_CODE_SCALAR, OV_BLOCKER_REDUCTION);
        expect(&judged, "@inlined", i, OV_CODE_VECTOR, OV_BLOCKER_NONE);
        expect(&judged, "@caller", i, OV_CODE_SCALAR, OV_BLOCKER_OUTER_LOOP);
        assert_string_equal(verdict_of(&judged, "@forks", i)->reason, "it holds another loop");

        /* Haswell stores one vector a cycle, and an addition takes three, however it is unrolled.
         */
        assert_between(scale->model_cycles, 0.24, 0.6);
        assert_between(verdict_of(&judged, "@sum", i)->model_cycles, 2.95, 3.2);
        assert_true(isnan(verdict_of(&judged, "@call", i)->model_cycles));
        assert_true(isnan(verdict_of(&judged, "@outer", i)->model_cycles));
    }
    assert_contains(expect(&judged, "@terms", GCC, OV_CODE_VECTOR, OV_BLOCKER_REDUCTION)->reason,
                    "in order");
    assert_contains(expect(&judged, "@terms", CLANG, OV_CODE_SCALAR, OV_BLOCKER_REDUCTION)->remark,
                    "reorder");
    assert_null(marked_loop(&judged, "@scale")->reason);
    assert_string_equal(marked_loop(&judged, "@errno")->reason, "sqrt may have to set errno");
    assert_true(
        g_str_has_prefix(marked_loop(&judged, "@terms")->reason, ov_compiler_driver(clang)));
}

static void names_the_instruction_set(void **state)
{
    g_autoptr(OvCompiler) gcc = open_family(*state, "gcc", OV_LANGUAGE_C);
    copy_program("loop_kinds.c", "kinds.c");
    g_auto(Case) judged = case_new();
    case_add(&judged, "kinds.c", NULL);
    OvVectorQuestion questions[] = {
        {gcc, OV_WORDS("-O3", "-march=x86-64")},
        {gcc, OV_WORDS("-O3", "-march=x86-64-v4", "-mprefer-vector-width=512")},
        {gcc, OV_WORDS("-O1")},
    };
    case_judge(&judged, *state, questions, 3);
    assert_string_equal(verdict_of(&judged, "@scale", 0)->instruction_set, "SSE");
    assert_int_equal(verdict_of(&judged, "@scale", 0)->width_bits, 128);
    expect(&judged, "@sum", 0, OV_CODE_SCALAR, OV_BLOCKER_REDUCTION);
    assert_string_equal(verdict_of(&judged, "@scale", 1)->instruction_set, "AVX-512");
    assert_int_equal(verdict_of(&judged, "@scale", 1)->width_bits, 512);
    assert_contains(expect(&judged, "@scale", 2, OV_CODE_SCALAR, OV_BLOCKER_NONE)->reason,
                    "did not try");
}

static void judges_for_arm(void **state)
{
    Fixture *fixture = *state;
    copy_program("loop_kinds.c", "kinds.c");
    g_auto(Case) judged = case_new();
    case_add(&judged, "kinds.c", NULL);
    g_autoptr(GError) error = NULL;
    g_autoptr(OvTarget) target = ov_target_find(fixture->host, "grace", OV_LANGUAGE_C,
                                     OV_WORDS("gcc", "clang"), judged.warnings, &error);
    assert_no_error(error);
    assert_int_equal(target->compilers->len, 2);
    OvVectorQuestion questions[2];
    for (guint i = 0; i < 2; i++) {
        OvTargetCompiler *cross = target->compilers->pdata[i];
        ov_words_add(&cross->flags, "-O3");
        questions[i] = (OvVectorQuestion){cross->compiler, cross->flags, NULL, "neoverse-v2"};
    }
    case_judge(&judged, fixture, questions, 2);
    for (guint i = 0; i < 2; i++) {
        expect_on_any_target(&judged, i);
        const OvLoopVerdict *scale = verdict_of(&judged, "@scale", i);
        bool is_neon = g_str_equal(scale->instruction_set, "NEON");
        assert_true(is_neon || g_str_equal(scale->instruction_set, "SVE"));
        assert_int_equal(scale->width_bits, is_neon ? 128 : OV_UNKNOWN);
        assert_between(scale->model_cycles, 0.2, 1);
        /* An update in place, whose passes are independent. */
        assert_between(verdict_of(&judged, "@inner", i)->model_cycles, 0.1, 0.35);
        assert_between(verdict_of(&judged, "@sum", i)->model_cycles, 1.9, 2.2);
    }
}

static void follows_cxx_into_headers_and_instances(void **state)
{
    write_file("my project/include/sums.h", "template <class T> T total(const T *a, int n) {\n"
                                            "  T s = 0;\n"
                                            "  for (int i = 0; i < n; i++) // @template\n"
                                            "    s += a[i];\n"
                                            "  return s;\n"
                                            "}\n"
                                            "static inline void shift(float *a, int k, int n) {\n"
                                            "  for (int i = 8; i < n; i++) // @inlined\n"
                                            "    a[i] = a[i - k] * 2;\n"
                                            "}\n");
    write_file(
        "my project/main.cpp",
        "\xef\xbb\xbf#include \"sums.h\"\r\n#include <cmath>\r\n#include <vector>\r\n"
        "int whole(int *a, int n) { return total(a, n); } // caf\xe9\r\n"
        "double real(double *a, int n) { return total(a, n); }\r\n"
        "void twice(float *a, float *b, int n) {\r\n shift(a, 1, n);\r\n shift(b, 8, n);\r\n}\r\n"
        "void each(std::vector<float> &v, std::vector<double> &w) {\r\n"
        "  for (float &x : v) // @range\r\n    x *= 3;\r\n"
        "  auto bump = [&](int k) {\r\n"
        "    for (auto p = v.begin(); p != v.end(); ++p) // @lambda\r\n      *p += k;\r\n"
        "  };\r\n  bump(3);\r\n"
        "#pragma omp parallel for schedule(dynamic, 64)\r\n"
        "  for (size_t i = 0; i < w.size(); i++) // @region\r\n"
        "    w[i] = std::sqrt(w[i]);\r\n}\r\n");
    write_file("my project/build/.keep", "");
    assert_int_equal(symlink("my project", "link"), 0);
    assert_int_equal(chdir("my project/build"), 0);
    g_autoptr(OvCompiler) gcc = open_family(*state, "gcc", OV_LANGUAGE_CXX);
    g_autoptr(OvCompiler) clang = open_family(*state, "clang", OV_LANGUAGE_CXX);
    g_auto(Case) judged = case_new();
    case_add(&judged, "../../link/main.cpp",
             OV_WORDS("-I../include", "-flto", "-MD", "-MF", "main.d", "-save-temps", "-Wall",
                      "-Werror", "-g0", "-ffile-prefix-map=/=/elsewhere/"));
    case_add(&judged, "../include/sums.h", NULL);
    case_judge(&judged, *state, (OvVectorQuestion[]){{gcc, TUNED}, {clang, TUNED}}, 2);
    for (guint i = GCC; i <= CLANG; i++) {
        expect(&judged, "@range", i, OV_CODE_VECTOR, OV_BLOCKER_NONE);
        expect(&judged, "@lambda", i, OV_CODE_VECTOR, OV_BLOCKER_NONE);
        expect(&judged, "@region", i, OV_CODE_SCALAR, OV_BLOCKER_ERRNO);
        assert_reason_below(&judged, "@region", i, 1);
        assert_contains(
            expect(&judged, "@template", i, OV_CODE_VECTOR, OV_BLOCKER_REDUCTION)->reason,
            "some of its");
        expect(&judged, "@inlined", i, OV_CODE_VECTOR, OV_BLOCKER_DEPENDENCE);
    }
    g_autofree char *files = run_tool(*state, OV_WORDS("sh", "-c", "find .. -type f | wc -l"));
    assert_string_equal(files, "3\n");
}

static void judges_fortran_with_modules(void **state)
{
    write_file("kinds.f90", "module kinds\n  integer, parameter :: wp = 8\nend module\n");
    write_file("kinds.mod", "stale");
    write_file("step.f90", "subroutine step(a, b, n, s)\n  use kinds\n"
                           "  real(wp) :: a(n, n), b(n + 1, n + 1), s, t\n"
                           "  !$omp parallel do private(t)\n"
                           "  do k = 1, n ! @rows\n"
                           "    !$omp simd private(t)\n"
                           "    do j = 1, n ! @cells\n"
                           "      t = 0\n"
                           "      do jv = j, j + 1 ! @corners\n"
                           "        t = t + 0.25 * b(jv, k)**2 + b(jv, k + 1)**2\n"
                           "      end do\n"
                           "      a(j, k) = t / a(j, k)\n"
                           "    end do\n  end do\n"
                           "  do j = 1, n ! @sum\n    s = s + a(j, 1)\n  end do\n"
                           "end subroutine\n");
    g_autoptr(OvCompiler) gfortran = open_family(*state, "gcc", OV_LANGUAGE_FORTRAN);
    g_auto(Case) judged = case_new();
    case_add(&judged, "kinds.f90", OV_WORDS("-J", "."));
    case_add(&judged, "step.f90", OV_WORDS("-I."));
    case_judge(&judged, *state, &(OvVectorQuestion){gfortran, TUNED, OV_WORDS("-ffast-math")}, 1);
    assert_int_equal(judged.warnings->len, 0);
    expect(&judged, "@rows", 0, OV_CODE_SCALAR, OV_BLOCKER_OUTER_LOOP);
    expect(&judged, "@cells", 0, OV_CODE_VECTOR, OV_BLOCKER_NONE);
    expect(&judged, "@corners", 0, OV_CODE_GONE, OV_BLOCKER_NONE);
    assert_int_equal(expect(&judged, "@sum", 0, OV_CODE_SCALAR, OV_BLOCKER_REDUCTION)->relaxed_code,
                     OV_CODE_VECTOR);
    g_autofree char *stale = read_file("kinds.mod");
    assert_string_equal(stale, "stale");
}

static void goes_by_instructions_without_remarks(void **state)
{
    Fixture *fixture = *state;
    write_script("mute",
                 "#!/bin/sh\n"
                 "case \"$*\" in --version) echo 'Mute 1.0'; exit ;; *-record*) exit 1 ;; esac\n"
                 "exec gcc \"$@\"\n");
    g_autoptr(OvCompiler) mute = ov_compiler_open(fixture->host, "./mute", OV_LANGUAGE_C, NULL);
    copy_program("loop_kinds.c", "kinds.c");
    g_auto(Case) judged = case_new();
    case_add(&judged, "kinds.c", NULL);
    case_judge(&judged, fixture, &(OvVectorQuestion){mute, TUNED, NULL, "haswell"}, 1);
    assert_true(isnan(expect(&judged, "@scale", 0, OV_CODE_VECTOR, OV_BLOCKER_NONE)->model_cycles));
    expect(&judged, "@bits", 0, OV_CODE_VECTOR, OV_BLOCKER_NONE);
    expect(&judged, "@sum", 0, OV_CODE_SCALAR, OV_BLOCKER_NONE);
    assert_null(expect(&judged, "@errno", 0, OV_CODE_SCALAR, OV_BLOCKER_NONE)->reason);
}

static void takes_loops_from_macros_and_a_subset(void **state)
{
    write_file("macro.c", "#define EACH(i, n) for (int i = 0; i < n; i++)\n"
                          "void f(float *a, int n) {\n"
                          "  EACH(i, n) /* @macro */\n"
                          "    a[i] *= 3;\n"
                          "  for (int i = 1; i < n; i++)\n"
                          "    a[i] *= a[i - 1];\n"
                          "}\n");
    write_script("counting", "#!/bin/sh\necho \"$*\" >> \"$0.log\"\nexec gcc \"$@\"\n");
    Fixture *fixture = *state;
    g_autofree char *driver = g_canonicalize_filename("counting", NULL);
    g_autoptr(OvCompiler) gcc = ov_compiler_open(fixture->host, driver, OV_LANGUAGE_C, NULL);
    g_auto(Case) judged = case_new();
    case_add(&judged, "macro.c", NULL);
    OvSourceLoop *loop = judged.loops->pdata[0];
    loop->line = 3;
    loop->end_line = 4;
    case_judge(&judged, fixture, &(OvVectorQuestion){gcc, TUNED, OV_WORDS("-ffast-math")}, 1);
    expect(&judged, "@macro", 0, OV_CODE_VECTOR, OV_BLOCKER_NONE);
    g_autofree char *log = read_file("counting.log");
    assert_lacks(log, "-ffast-math"); /* the scalar loop was not asked about */
}

static void leaves_unknown_what_it_cannot_see(void **state)
{
    Fixture *fixture = *state;
    g_autoptr(OvCompiler) gcc = open_family(fixture, "gcc", OV_LANGUAGE_C);
    write_file("broken.c",
               "#include \"missing.h\"\nvoid f(void) {\n for (;;) {} /* @broken */\n}\n");
    write_file("good.c", "void g(int *a, int n) {\n while (n--) /* @good */\n a[n]++;\n}\n");
    g_auto(Case) judged = case_new();
    case_add(&judged, "broken.c", NULL);
    case_add(&judged, "good.c", NULL);
    OvVectorQuestion question = {gcc, TUNED, NULL, "no-such-cpu"};
    case_judge(&judged, fixture, &question, 1);
    assert_null(expect(&judged, "@broken", 0, OV_CODE_UNKNOWN, OV_BLOCKER_NONE)->reason);
    assert_true(isnan(expect(&judged, "@good", 0, OV_CODE_VECTOR, OV_BLOCKER_NONE)->model_cycles));
    assert_contains(((OvWarning *)judged.warnings->pdata[0])->message, "missing.h");
    assert_true(ov_warned(judged.warnings, "no_cycle_model"));

    g_auto(Case) late = case_new();
    case_add(&late, "good.c", NULL);
    assert_true(ov_judge_loops(&(OvBuilder){.host = fixture->host, .jobs = 1}, late.units,
                               &question, 1, late.loops, 0, late.warnings, NULL));
    expect(&late, "@good", 0, OV_CODE_UNKNOWN, OV_BLOCKER_NONE);
    assert_contains(((OvWarning *)late.warnings->pdata[0])->message, "time ran out");
}

static void expect_through_cache(Fixture *fixture, const OvCompiler *compiler, double timeout_s,
                                 OvLoopCode code, OvBlocker blocker)
{
    g_auto(Case) judged = case_new();
    case_add(&judged, "shift.c", NULL);
    assert_true(ov_judge_loops(&(OvBuilder){fixture->host, "cache", 1}, judged.units,
                               &(OvVectorQuestion){compiler, TUNED}, 1, judged.loops, timeout_s,
                               judged.warnings, NULL));
    expect(&judged, "@shift", 0, code, blocker);
}

/* With no time to compile, only the cache can give a verdict. */
static void reuses_a_compilation_until_a_header_changes(void **state)
{
    write_file("shift.c", "#include \"step.h\"\nvoid f(float *a, int n) {\n"
                          " for (int i = 1; i < n; i++) /* @shift */\n a[i] *= a[i - STEP];\n}\n");
    for (char **family = OV_WORDS("gcc", "clang"); *family; family++) {
        g_autoptr(OvCompiler) compiler = open_family(*state, *family, OV_LANGUAGE_C);
        write_file("step.h", "#define STEP 1\n");
        expect_through_cache(*state, compiler, 300, OV_CODE_SCALAR, OV_BLOCKER_DEPENDENCE);
        expect_through_cache(*state, compiler, 0, OV_CODE_SCALAR, OV_BLOCKER_DEPENDENCE);
        write_file("step.h", "#define STEP 0\n");
        expect_through_cache(*state, compiler, 0, OV_CODE_UNKNOWN, OV_BLOCKER_NONE);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(judges_each_kind_of_loop),
        fixture_test(names_the_instruction_set),
        fixture_test(judges_for_arm),
        fixture_test(follows_cxx_into_headers_and_instances),
        fixture_test(judges_fortran_with_modules),
        fixture_test(goes_by_instructions_without_remarks),
        fixture_test(takes_loops_from_macros_and_a_subset),
        fixture_test(reuses_a_compilation_until_a_header_changes),
        fixture_test(leaves_unknown_what_it_cannot_see),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
