#include "source/patch/layout/pack.h"
#include "support/layouts.h"

/* The address of an element escapes, so the whole-program rewrite is refused. */
#define PROGRAM(nest)                                                                              \
    "#include <stdio.h>\n"                                                                         \
    "typedef float real;\n"                                                                        \
    "typedef struct { real x, y; double sum; } P;\n"                                               \
    "static P all[9];\n"                                                                           \
    "static void fill(P *p, int i) { p[0].x = i; p->y = i * i; }\n"                                \
    "static void pairs(P *a, int n)\n"                                                             \
    "{\n" nest "}\n"                                                                               \
    "int main(void)\n"                                                                             \
    "{\n"                                                                                          \
    "    for (int i = 0; i < 9; i++) fill(&all[i], i);\n"                                          \
    "    pairs(all, 9);\n"                                                                         \
    "    pairs(all, -1);\n"                                                                        \
    "    printf(\"%g %g\\n\", all[3].sum, all[8].y);\n"                                            \
    "}\n"

#define TRIANGLE                                                                                   \
    "    /* All pairs. */\n"                                                                       \
    "#pragma omp parallel for\n"                                                                   \
    "    for (int i = 0; i < n; i++) {\n"                                                          \
    "        for (int j = i + 1; j < n; j++) { /* hot */\n"                                        \
    "            const P *q = &a[j];\n"                                                            \
    "            a[i].sum += (q->x - a[i].x) * q->y;\n"                                            \
    "        }\n"                                                                                  \
    "    } /* done */\n"

static void the_fields_are_copied_before_the_directive(void **state)
{
    g_autofree char *text = checked_layout(*state, "main.c", PROGRAM(TRIANGLE), "pack(P)@10");
    assert_contains(text, "#include <stdio.h>\n#include <stdlib.h>\n");
    assert_contains(text, "    real *packed_y = malloc(");
    assert_contains(text,
                    "        packed_y[element] = a[element].y;\n    }\n    /* All pairs. */\n");
    assert_contains(text,
                    "/* hot */\n            a[i].sum += (packed_x[j] - a[i].x) * packed_y[j];");
    assert_contains(text, "    } /* done */\n    free(packed_x);\n    free(packed_y);\n}");
}

static void cxx_gets_vectors(void **state)
{
    g_autofree char *text = checked_layout(*state, "main.cpp", PROGRAM(TRIANGLE), "pack(P)@10");
    assert_contains(text, "    std::vector<real> packed_x(packed_length);\n");
    assert_lacks(text, "free(");
}

static void the_copy_goes_as_far_out_as_the_fields_stay_unchanged(void **state)
{
    g_autofree char *text =
        checked_layout(*state, "main.c",
                       PROGRAM("    for (int step = 0; step < 2; step++) {\n"
                               "        for (int round = 0; round < 2; round++) {\n"
                               "            for (int i = 0; i < n; i++) {\n"
                               "                for (int j = 0; j < n; j++) /* hot */\n"
                               "                    a[i].sum += a[j].x + a[j].y;\n"
                               "                a[i].y += 1;\n"
                               "            }\n"
                               "        }\n"
                               "        a[0].x += 1;\n"
                               "    }\n"),
                       "pack(P)@9");
    assert_contains(text, "packed_x[j] + a[j].y");
}

static void accessor_macros_are_repeated_in_the_copy(void **state)
{
    g_autofree char *text = checked_layout(
        *state, "main.c",
        PROGRAM("#ifdef OTHER\n#define AT(i, field) other.field[i]\n"
                "#else\n#define AT(i, field) (a)[i].field\n#endif\n"
                "#define LESS(i) a[i].y - 1\n#define Y a[j].y\n"
                "    int j = 0;\n"
                "    for (int i = 0; i < n; i++) {\n"
                "        for (j = 0; j < n; j++) /* hot */\n"
                "            AT(i, sum) += AT(j, x) * Y + LESS(j) * 3 + AT(j, x * 2) + a[j].x;\n"
                "    }\n"),
        "pack(P)@16");
    assert_contains(text, "        packed_x[j] = AT(j, x);\n        packed_y[j] = Y;\n");
    assert_contains(text,
                    "+= packed_x[j] * packed_y[j] + LESS(j) * 3 + AT(j, x * 2) + packed_x[j];");
}

static void a_plain_read_beside_an_accessor_is_copied_by_its_own_words(void **state)
{
    g_autofree char *text =
        checked_layout(*state, "main.cpp",
                       PROGRAM("#define X(i) all[i].x\n#define ITEM(i) all[i]\n"
                               "    a[0].y = 2;\n"
                               "    for (int i = 0; i < n; i++) {\n"
                               "        for (int j = 0; j < n; j++) /* hot */\n"
                               "            a[i].sum += X(j) + all[j].y + X(j) + ITEM(j).x;\n"
                               "    }\n"),
                       "pack(P)@11");
    assert_contains(text, "        packed_x[j] = X(j);\n        packed_y[j] = all[j].y;\n");
    assert_contains(text, "+= packed_x[j] + packed_y[j] + packed_x[j] + ITEM(j).x;");
}

static OvPatch *pack(Fixture *fixture, const char *text, OvRefusal *refusal, OvSyntax **syntax)
{
    *syntax = parse_text(fixture, "main.c", text);
    g_autoptr(OvSourceFacts) facts = ov_source_facts_new(*syntax);
    const OvLoopFacts *loop = facts->loops->pdata[0];
    return ov_pack_patch(loop->inner->len > 0 ? loop->inner->pdata[0] : loop,
                         (*syntax)->structs->pdata[0], refusal);
}

#define NEST(first, last)                                                                          \
    PROGRAM("    " first "\n    for (int i = 0; i < n; i++) {\n"                                   \
            "        for (int j = 0; j < n; j++) a[i].sum += a[j].x;\n"                            \
            "        " last "\n    }\n")

static void what_only_the_user_knows_is_an_assumption(void **state)
{
    g_autoptr(OvSyntax) syntax = NULL;
    g_autoptr(
        OvPatch) patch = pack(*state, NEST("extern real *out;", "out[i] = 0;"), NULL, &syntax);
    assert_string_equal(patch->assumptions[0], "a has n elements whenever line 9 is reached");
    assert_contains(patch->assumptions[1], "No other pointer that the nest at line 9 writes");
}

#define THROUGH(macros, inside, sum)                                                               \
    PROGRAM(macros "\n    n++;\n    for (int i = 0; i < n; i++) {\n" inside                        \
                   "\n        for (int j = 0; j < n; j++) a[i].sum += " sum ";\n    }\n")

static void a_macro_that_may_be_more_than_a_read_is_left_alone(void **state)
{
    static const char *const cases[] = {
        THROUGH("#define X(j) a[j].x +", "", "X(j) 1"),
        THROUGH("#define X(j) -a[j].x", "", "X(j)"),
        THROUGH("#define X(j) (int)a[j].x", "", "X(j)"),
        THROUGH("#define X(j, f) a[j].f", "", "X(j, x *) 2"),
        THROUGH("#define TIMES x *\n#define X(j) a[j].TIMES", "", "X(j) 2"),
        THROUGH("#if 1\n#define X(j) a[j].x\n#else\n#define X(j) a[j].x++\n#endif", "", "X(j)"),
        THROUGH("", "#define X(j) a[j].x", "X(j)"),
        THROUGH("#define X(j) a[j].x", "X(i) = 0;", "X(j)"),
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(OvSyntax) syntax = NULL;
        g_auto(OvRefusal) refusal = {0};
        g_autoptr(OvPatch) patch = pack(*state, cases[i], &refusal, &syntax);
        assert_null(patch);
        assert_contains(refusal.reason, "reads no field");
    }
    g_autoptr(OvSyntax) syntax = NULL;
    g_autoptr(
        OvPatch) patch = pack(*state, THROUGH("#define X(j) a[j].x", "", "X(j)"), NULL, &syntax);
    assert_string_equal(patch->assumptions[0], "a has n elements whenever line 10 is reached");
}

static void a_copy_that_could_go_stale_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {PROGRAM("    for (int j = 0; j < n; j++) a[j].sum += a[j].x;\n"), "reuses the data"},
        {NEST("", "a[i].x = 0;"), "leaves unchanged"},
        {NEST("", "a[i] = a[0];"), "leaves unchanged"},
        {NEST("P *p = all + 1;", "p->x = 0;"), "leaves unchanged"},
        {NEST("", "fill(a, i);"), "calls code that may change"},
        {NEST("real *x = &all[8].x;", "*x = i;"), "a pointer from here may write"},
        {NEST("real *x = (real *)a;", "x[i] = i;"), "a pointer from here may write"},
        {NEST("", "n--;"), "not known before the nest"},
        {NEST("", "a = all;"), "not known before the nest"},
        {NEST("", "if (i) return;"), "before and after this loop"},
        {NEST("", "\n#pragma omp barrier\n"), "`omp barrier` is in the way"},
        {NEST("\n#pragma omp parallel for default(none) shared(a, n)", ""), "is in the way"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autoptr(OvSyntax) syntax = NULL;
        g_auto(OvRefusal) refusal = {0};
        g_autoptr(OvPatch) patch = pack(*state, cases[i][0], &refusal, &syntax);
        assert_contains(refusal.reason, cases[i][1]);
        assert_null(patch);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(the_fields_are_copied_before_the_directive),
        fixture_test(cxx_gets_vectors),
        fixture_test(the_copy_goes_as_far_out_as_the_fields_stay_unchanged),
        fixture_test(accessor_macros_are_repeated_in_the_copy),
        fixture_test(a_plain_read_beside_an_accessor_is_copied_by_its_own_words),
        fixture_test(a_macro_that_may_be_more_than_a_read_is_left_alone),
        fixture_test(what_only_the_user_knows_is_an_assumption),
        fixture_test(a_copy_that_could_go_stale_is_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
