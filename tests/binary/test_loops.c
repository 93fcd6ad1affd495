#include "binary/decoder.h"
#include "binary/loops.h"
#include "support/shell.h"

#include <math.h>

typedef struct {
    OvModule *module;
    OvLoopFinder *finder;
} Library;

static void library_clear(Library *library)
{
    ov_loop_finder_free(library->finder);
    ov_module_free(library->module);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Library, library_clear)

static Library build(Fixture *fixture, const char *compiler, const char *source, int widest_bits)
{
    print_message("%s\n", compiler);
    g_free(run_line(fixture, "%s -nostdlib '%s' -o code", compiler, source));
    g_autoptr(GError) error = NULL;
    Library library = {.module = ov_module_open("code", &error)};
    assert_no_error(error);
    library.finder = ov_loop_finder_new(library.module, widest_bits, &error);
    assert_no_error(error);
    return library;
}

static const OvFunctionLoops *loops_of(const Library *library, char *const *symbols)
{
    for (; *symbols; symbols++) {
        g_autoptr(GPtrArray) named = ov_module_functions_named(library->module, *symbols);
        if (named->len > 0) {
            return ov_loop_finder_analyse(library->finder, named->pdata[0]);
        }
    }
    fail_msg("no such function");
    return NULL;
}

/* The distinct paths through the tree: "7-12 7-12/9-11". A loop inside itself counts once. */
static void assert_tree(const OvFunctionLoops *found, const char *expected)
{
    const OvLoop *loops = (const OvLoop *)found->loops->data;
    g_auto(GStrv) paths = g_new0(char *, found->loops->len + 1);
    g_auto(GStrv) distinct = g_new0(char *, 1);
    for (guint i = 0; i < found->loops->len; i++) {
        int parent = loops[i].parent;
        assert_true(parent < (int)i);
        assert_int_equal(ov_function_loops_at(found, loops[i].start), i);
        const char *outer = parent < 0 ? "" : paths[parent];
        g_autofree char *lines = g_strdup_printf("%d-%d", loops[i].source.line, loops[i].end_line);
        bool repeats = parent >= 0 && loops[i].source.line > 0 && g_str_has_suffix(outer, lines);
        paths[i] = repeats ? g_strdup(outer) : g_strconcat(outer, *outer ? "/" : "", lines, NULL);
        if (!ov_words_contain(distinct, paths[i])) {
            ov_words_add(&distinct, paths[i]);
        }
    }
    g_autofree char *tree = g_strjoinv(" ", distinct);
    assert_string_equal(tree, expected);
}

static const OvLoop *widest_loop(const OvFunctionLoops *found)
{
    const OvLoop *widest = NULL;
    for (guint i = 0; i < found->loops->len; i++) {
        const OvLoop *loop = &g_array_index(found->loops, OvLoop, i);
        if (!isnan(loop->vector_use) && (!widest || loop->vector_use >= widest->vector_use)) {
            widest = loop;
        }
    }
    assert_non_null(widest);
    return widest;
}

static void finds_loops_and_their_lines(void **state)
{
    g_autofree char *source = test_program("loop_shapes.c");
    char **compilers =
        OV_WORDS("gcc -O2", "gcc -O3 -march=x86-64-v4", "clang-19 -O3", "aarch64-linux-gnu-gcc -O3",
                 "clang-19 --target=aarch64-linux-gnu -O3 -mcpu=neoverse-v2");
    for (; *compilers; compilers++) {
        g_autofree char *compiler = g_strconcat(*compilers, " -g -fopenmp -shared -fPIC", NULL);
        g_auto(Library) library = build(*state, compiler, source, 512);
        assert_tree(loops_of(&library, OV_WORDS("nest")), "7-12 7-12/9-11");
        assert_tree(loops_of(&library, OV_WORDS("shared._omp_fn.0", "shared.omp_outlined")),
                    "18-23 18-23/19-21");
        assert_tree(loops_of(&library, OV_WORDS("unrolled_inside")), "28-33");
        assert_tree(loops_of(&library, OV_WORDS("two_entries")), "70-74");
    }
}

static void follows_jump_tables(void **state)
{
    g_autofree char *source = test_program("loop_shapes.c");
    write_file("tables.txt", "-mllvm -aarch64-min-jump-table-entries=4\n");
    char **compilers =
        OV_WORDS("gcc -O0 -shared -fPIC", "gcc -O2 -shared -fPIC", "gcc -O2 -fno-pie -no-pie",
                 "gcc -O0 -fno-pie -no-pie", "clang-19 -O0 -shared -fPIC",
                 "clang-19 -O2 -shared -fPIC", "clang-19 -O2 -fno-pie -no-pie",
                 "clang-19 --target=aarch64-linux-gnu -O2 @tables.txt -shared",
                 "clang-19 --target=aarch64-linux-gnu -O0 @tables.txt -shared",
                 "aarch64-linux-gnu-gcc -O2 --param case-values-threshold=4 -shared");
    for (; *compilers; compilers++) {
        g_autofree char *compiler =
            g_strconcat(*compilers, " -g -Wl,--unresolved-symbols=ignore-all", NULL);
        g_auto(Library) library = build(*state, compiler, source, 0);
        const OvFunctionLoops *found = loops_of(&library, OV_WORDS("interpret"));
        for (guint i = 0; i < found->loops->len; i++) {
            const OvLoop *loop = &g_array_index(found->loops, OvLoop, i);
            assert_int_equal(loop->source.line, 39);
        }
        int calls = 0;
        for (guint i = 0; i < found->instructions->len; i++) {
            OvFlow flow = g_array_index(found->instructions, OvInstruction, i).operation.flow;
            calls += flow == OV_FLOW_CALL && found->innermost[i] >= 0;
        }
        assert_int_equal(calls, 1);
    }
}

static void measures_vector_use(void **state)
{
    g_autofree char *source = test_program("loop_shapes.c");
    const struct {
        const char *compiler;
        int widest_bits;
        double ratio, use;
    } cases[] = {
        {"gcc -O2 -fno-tree-vectorize", 256, 0, 0.25},
        {"gcc -O3 -mavx2", 512, 1, 0.5},
        {"clang-19 -O3 -march=x86-64-v4 -mprefer-vector-width=512", 512, 1, 1},
        {"aarch64-linux-gnu-gcc -O3 -fno-tree-vectorize", 128, 0, 0.5},
        {"aarch64-linux-gnu-gcc -O3", 256, 1, 0.5},
        {"aarch64-linux-gnu-gcc -O3 -march=armv8.2-a+sve", 256, 1, 1},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *compiler = g_strconcat(cases[i].compiler, " -g -shared -fPIC", NULL);
        g_auto(Library) library = build(*state, compiler, source, cases[i].widest_bits);
        const OvLoop *loop = widest_loop(loops_of(&library, OV_WORDS("nest")));
        assert_between(loop->vector_ratio, cases[i].ratio, cases[i].ratio);
        assert_between(loop->vector_use, cases[i].use, cases[i].use);
    }
}

static void a_call_that_never_returns_closes_no_loop(void **state)
{
    const char *callees[][2] = {{"abort@PLT", ""}, {"die", ""}, {"puts@PLT", "0-0"}};
    for (size_t i = 0; i < G_N_ELEMENTS(callees); i++) {
        g_autofree char *text = g_strdup_printf(".type die, @function\n"
                                                "die: call exit@PLT\n"
                                                ".size die, . - die\n"
                                                ".type f, @function\n"
                                                "f: je 2f\n"
                                                "1: je 3f\n"
                                                "   call %s\n"
                                                "2: jmp 1b\n"
                                                "3: ret\n"
                                                ".size f, . - f\n",
                                                callees[i][0]);
        assert_true(g_file_set_contents("f.s", text, -1, NULL));
        g_auto(Library) library = build(*state, "gcc -shared", "f.s", 0);
        assert_tree(loops_of(&library, OV_WORDS("f")), callees[i][1]);
    }
}

static void library_code_takes_the_users_lines(void **state)
{
    write_file("a.cpp", "#include <numeric>\n"
                        "#include <vector>\n"
                        "extern \"C\" void f(std::vector<double> &v, double *out, int n) {\n"
                        "    for (double &x : v)\n"
                        "        x *= x;\n"
                        "    for (int i = 0; i < n; i++) {\n"
                        "        out[i] = std::accumulate(v.begin(), v.end(), 0.0);\n"
                        "    }\n"
                        "}\n");
    for (char **name = OV_WORDS("g++", "clang++-19 -fno-unroll-loops"); *name; name++) {
        g_autofree char *compiler = g_strconcat(*name, " -O2 -g -shared -fPIC", NULL);
        g_auto(Library) library = build(*state, compiler, "a.cpp", 0);
        const OvFunctionLoops *found = loops_of(&library, OV_WORDS("f"));
        assert_tree(found, "4-5 6-8 6-8/7-7");
        assert_true(g_str_has_suffix(g_array_index(found->loops, OvLoop, 0).source.file, "/a.cpp"));
    }
}

static void finds_fortran_loops(void **state)
{
    g_autofree char *source = test_program("known_flops.f90");
    g_auto(Library) library = build(*state, "gfortran -O3 -g -fopenmp -shared -fPIC", source, 0);
    assert_tree(loops_of(&library, OV_WORDS("__grid_MOD_smooth._omp_fn.0")), "11-15 11-15/12-14");

    /* Here no instruction of the vector loop is on the line of its `do`. */
    g_auto(Library) arm =
        build(*state, "aarch64-linux-gnu-gfortran -O3 -g -fopenmp -shared -fPIC", source, 0);
    assert_tree(loops_of(&arm, OV_WORDS("__grid_MOD_smooth._omp_fn.0")), "11-15 11-15/12-14");
}

static void does_without_the_source_or_debug_information(void **state)
{
    g_autofree char *source = test_program("loop_shapes.c");
    g_free(run_line(*state, "cp '%s' gone.c", source));
    g_auto(Library) library = build(*state, "clang-19 -O1 -g -shared -fPIC", "gone.c", 0);
    g_free(run_line(*state, "rm gone.c"));
    assert_tree(loops_of(&library, OV_WORDS("nest")), "7-10 7-10/9-10");
    g_auto(Library) bare = build(*state, "clang-19 -O1 -shared -fPIC", source, 0);
    assert_tree(loops_of(&bare, OV_WORDS("nest")), "0-0 0-0/0-0");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(finds_loops_and_their_lines),
        fixture_test(follows_jump_tables),
        fixture_test(measures_vector_use),
        fixture_test(a_call_that_never_returns_closes_no_loop),
        fixture_test(library_code_takes_the_users_lines),
        fixture_test(finds_fortran_loops),
        fixture_test(does_without_the_source_or_debug_information),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
