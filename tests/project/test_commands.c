/* Reading and changing compiler calls, build commands and paths. Nothing is built. */
#include "engine/project/build_command.h"
#include "engine/project/invocation.h"
#include "engine/project/names.h"
#include "measure/workdir/relocation.h"
#include "support/support.h"

static OvInvocation *call_of(const char *line)
{
    g_auto(GStrv) argv = NULL;
    assert_true(ov_words_parse(&argv, line, NULL));
    return ov_invocation_new(argv[0], "/w", argv);
}

static void assert_words(char *const *words, const char *expected)
{
    g_autofree char *text = ov_words_quote(words);
    assert_string_equal(text, expected);
}

static void drivers_are_known_by_name(void **state)
{
    assert_int_equal(ov_driver_language("/usr/bin/x86_64-linux-gnu-gcc-12"), OV_LANGUAGE_C);
    assert_int_equal(ov_driver_language("/opt/arm/bin/armclang++"), OV_LANGUAGE_CXX);
    assert_int_equal(ov_driver_language("nvfortran"), OV_LANGUAGE_FORTRAN);
    for (char **other = OV_WORDS("gcc-ar-12", "clang-format", "ccache", "nvcc", "ld"); *other;
         other++) {
        assert_int_equal(ov_driver_language(*other), OV_LANGUAGE_COUNT);
    }
}

static void a_call_has_a_purpose_sources_and_an_output(void **state)
{
    write_file("flags.rsp", "-c 'a b.c'");
    g_autofree char *here = g_get_current_dir();
    g_autoptr(
        OvInvocation) indirect = ov_invocation_new("gcc", here, OV_WORDS("gcc", "@flags.rsp"));
    assert_true(g_str_has_suffix(indirect->output, "/a b.o"));

    g_autoptr(OvInvocation) compile = call_of("g++ -include pre.c -MT x.c -c ../s/a.cc -oo/a.o");
    assert_int_equal(compile->purpose, OV_INVOKED_TO_COMPILE);
    assert_words(compile->sources, "/s/a.cc");
    assert_string_equal(compile->output, "/w/o/a.o");
    g_autoptr(OvInvocation) link = call_of("gcc a.c b.o -lm");
    assert_int_equal(link->purpose, OV_INVOKED_TO_LINK);
    assert_words(link->other_inputs, "/w/b.o");
    g_autoptr(OvInvocation) header = call_of("g++ -x c++-header a.h -o a.h.gch");
    assert_int_equal(header->purpose, OV_INVOKED_TO_COMPILE);
    for (char **line = OV_WORDS("gcc -c has_avx.c -o /dev/null", "gcc conftest.c"); *line; line++) {
        g_autoptr(OvInvocation) trial = call_of(*line);
        assert_true(ov_invocation_is_probe(trial));
    }
    for (char **line = OV_WORDS("gcc --version", "gcc -MM a.c", "gcc -E -o a.i a.c"); *line;
         line++) {
        g_autoptr(OvInvocation) question = call_of(*line);
        assert_int_equal(question->purpose, OV_INVOKED_TO_ASK);
    }
}

static void an_override_spares_values_and_the_projects_openmp(void **state)
{
    g_auto(OvOverride) override =
        ov_override_between(OV_WORDS("-DN=1", "-O1"), OV_WORDS("-DN=1", "-O3", "-fopenmp"));
    g_autoptr(OvInvocation) call = call_of("gcc -O1 -DN=1 a.o -Xlinker -O1");
    g_autoptr(OvInvocation) changed = ov_override_apply(&override, call);
    assert_words(changed->argv, "gcc -DN=1 a.o -Xlinker -O1 -O3");

    g_auto(OvOverride) overruled = ov_override_between(OV_WORDS("-O2"), OV_WORDS("-O3", "-O2"));
    assert_words(overruled.added, "-O3 -O2");
}

static GStrv essence_of(char *const *flags)
{
    g_auto(GStrv) argv = g_strdupv(OV_WORDS("gcc", "-c", "a.c"));
    ov_words_extend(&argv, flags);
    g_autoptr(OvInvocation) call = ov_invocation_new("gcc", "/w", argv);
    return ov_invocation_essence(call);
}

/* Of each group the last flag decides, and nothing else does. */
static void calls_are_alike_exactly_if_their_last_flags_are(void **state)
{
    static char *const groups[][3] = {{"-O1", "-O2", "-O3"},
                                      {"-march=native", "-march=x86-64", "-march=znver3"},
                                      {"-ffast-math", "-fno-fast-math", "-ffast-math"},
                                      {"-flto", "-flto=auto", "-fno-lto"}};
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    int alike = 0;
    for (int round = 0; round < 300; round++) {
        const char *last[2][G_N_ELEMENTS(groups)] = {0};
        GStrv essences[2];
        for (int side = 0; side < 2; side++) {
            g_auto(GStrv) flags = g_strdupv(OV_WORDS(side ? "-Wall" : "-g"));
            for (int count = g_rand_int_range(random, 0, 5); count > 0; count--) {
                int group = g_rand_int_range(random, 0, round % 4 + 1);
                last[side][group] = groups[group][g_rand_int_range(random, 0, 3)];
                ov_words_add(&flags, last[side][group]);
            }
            essences[side] = essence_of(flags);
        }
        bool same = true;
        for (size_t group = 0; group < G_N_ELEMENTS(groups); group++) {
            same &= g_strcmp0(last[0][group], last[1][group]) == 0;
        }
        assert_int_equal(ov_words_equal(essences[0], essences[1]), same);
        alike += same;
        g_strfreev(essences[0]);
        g_strfreev(essences[1]);
    }
    assert_in_range(alike, 20, 280);
}

static void arguments_go_to_the_end_of_the_last_step(void **state)
{
    static const struct {
        OvStepKind kind;
        const char *command, *expected;
    } cases[] = {
        {OV_STEP_MAKE, "make clean; make -j$(nproc) X='a; b' 2>&1 | tee log",
         "make clean; make -j$(nproc) X='a; b' A=1 2>&1 | tee log"},
        {OV_STEP_MAKE, "(cd src && CC=\"g c\" /usr/bin/gmake)",
         "(cd src && CC=\"g c\" /usr/bin/gmake A=1)"},
        {OV_STEP_MAKE, "cmake .. && ./makeall && echo make", NULL},
        {OV_STEP_CMAKE_CONFIGURE, "cmake -B b && cmake --build b",
         "cmake -B b A=1 && cmake --build b"},
        {OV_STEP_CMAKE_CONFIGURE, "cmake  --build b", NULL},
        {OV_STEP_CMAKE_BUILD, "cmake --build b -- -j2", "cmake --build b A=1 -- -j2"},
    };
    for (size_t i = 0; i < G_N_ELEMENTS(cases); i++) {
        g_autofree char *extended =
            ov_step_extend(cases[i].command, cases[i].kind, OV_WORDS("A=1"));
        assert_string_equal(extended ? extended : "none",
                            cases[i].expected ? cases[i].expected : "none");
    }
    g_autofree char *each = ov_steps_extend("make clean; make -C a && (cd b; make) > log",
                                            OV_STEP_MAKE, OV_WORDS("-B"));
    assert_string_equal(each, "make clean; make -C a -B && (cd b; make -B) > log");
}

static void only_whole_paths_in_a_place_are_relocated_and_only_once(void **state)
{
    static const struct {
        const char *text;
        bool moves;
    } pieces[] = {{"/home/u/p", true},      {"-I/home/u/p/inc", true}, {"\"/home/u/p\"", true},
                  {"A=/x:/home/u/p", true}, {"/my\\ disk/a", true},    {"/my$ disk", true},
                  {"/home/u/p2", false},    {"/mnt/home/u/p", false},  {"../home/u/p", false},
                  {"/home/u/p.old", false}, {"/home/u", false},        {"\xe9t\xe9", false}};
    OvMirror *mirror = ov_mirror_new(((Fixture *)*state)->host, NULL);
    g_autofree char *above = g_path_get_dirname(ov_mirror_scratch(mirror));
    OvRelocation *relocation = ov_relocation_new(mirror, OV_WORDS("/home/u/p", "/my disk", above));
    g_autofree char *root = ov_mirror_path(mirror, "/");
    g_autoptr(GRand) random = g_rand_new_with_seed(8);
    for (int round = 0; round < 200; round++) {
        g_autoptr(GString) text = g_string_new(NULL);
        size_t moving = 0;
        for (int count = g_rand_int_range(random, 1, 6); count > 0; count--) {
            int piece = g_rand_int_range(random, 0, G_N_ELEMENTS(pieces));
            g_string_append_printf(text, "%s%c", pieces[piece].text, " \n;"[round % 3]);
            moving += pieces[piece].moves;
        }
        g_autofree char *once = ov_relocate(relocation, text->str);
        g_autofree char *twice = ov_relocate(relocation, once);
        g_autofree char *back = ov_unrelocate(relocation, once);
        assert_int_equal(strlen(once), text->len + moving * strlen(root));
        assert_string_equal(twice, once);
        assert_string_equal(back, text->str);
    }
    ov_relocation_free(relocation);
    ov_mirror_free(mirror);
}

static void a_path_from_the_home_directory_is_relocated_too(void **state)
{
    g_autoptr(GError) error = NULL;
    OvMirror *mirror = ov_mirror_new(((Fixture *)*state)->host, &error);
    g_autofree char *home = g_strdup(g_getenv("HOME"));
    g_setenv("HOME", "/usr", TRUE);
    OvRelocation *relocation = ov_relocation_new(mirror, OV_WORDS("/usr/p"));
    g_setenv("HOME", home ? home : "/", TRUE);
    g_autofree char *copy = ov_mirror_path(mirror, "/usr/p/a");
    for (char **text = OV_WORDS("~/p/a", "$HOME/p/a", "${HOME}/p/a", "$(HOME)/p/a"); *text;
         text++) {
        g_autofree char *relocated = ov_relocate(relocation, *text);
        assert_string_equal(relocated, copy);
    }
    for (char **text = OV_WORDS("~/p2", "$$HOME/p", "$HOME/q", "a~/p"); *text; text++) {
        g_autofree char *relocated = ov_relocate(relocation, *text);
        assert_string_equal(relocated, *text);
    }
    ov_relocation_free(relocation);
    ov_mirror_free(mirror);
}

static void a_long_list_of_names_tells_what_it_leaves_out(void **state)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new();
    assert_null(ov_names_phrase(names));
    for (char **name = OV_WORDS("a", "a", "b", "c", "d", "e", "f", "b", "g"); *name; name++) {
        g_ptr_array_add(names, *name);
    }
    g_autofree char *phrase = ov_names_phrase(names);
    assert_string_equal(phrase, "a, b, c, d, e and 2 more");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(drivers_are_known_by_name),
        fixture_test(a_call_has_a_purpose_sources_and_an_output),
        cmocka_unit_test(an_override_spares_values_and_the_projects_openmp),
        cmocka_unit_test(calls_are_alike_exactly_if_their_last_flags_are),
        cmocka_unit_test(arguments_go_to_the_end_of_the_last_step),
        cmocka_unit_test(a_long_list_of_names_tells_what_it_leaves_out),
        fixture_test(only_whole_paths_in_a_place_are_relocated_and_only_once),
        fixture_test(a_path_from_the_home_directory_is_relocated_too),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
