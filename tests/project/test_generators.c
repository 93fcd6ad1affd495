/* Projects of CMake and autotools, whose generated files hold absolute paths. */
#include "support/projects.h"
#include "support/shell.h"

#include <unistd.h>

static const char CMAKE_LISTS[] = "cmake_minimum_required(VERSION 3.16)\n"
                                  "project(sums C)\n"
                                  "find_package(OpenMP REQUIRED)\n"
                                  "add_library(kernel SHARED kernel.c)\n"
                                  "target_compile_definitions(kernel PRIVATE SIZE=${SIZE})\n"
                                  "target_link_libraries(kernel OpenMP::OpenMP_C)\n"
                                  "add_executable(app main.c)\n"
                                  "target_link_libraries(app kernel)\n";

static void cmake_is_configured_afresh_for_another_compiler(void **state)
{
    write_sources();
    write_file("CMakeLists.txt", CMAKE_LISTS);
    char *build = "mkdir out && cd out && cmake -G Ninja .. -DSIZE=1000 "
                  "-DCMAKE_BUILD_TYPE=RelWithDebInfo && cmake --build .";
    g_auto(Result) result = TRY_FAST_MATH(*state, "clang", "--run", "out/app", "--build", build);
    assert_int_equal(access("out", F_OK), -1);
    g_autofree char *output = follow_advice(*state, &result);
    assert_contains(output, "by clang\nbuilt fast");
    assert_contains(
        text_at(result.json, "recommendation.build_command"),
        "'-DCMAKE_C_FLAGS_RELWITHDEBINFO=-g -DNDEBUG -O3 -ffast-math' && cmake --build");
}

static void fortran_that_ninja_preprocesses_first_is_known_by_its_own_name(void **state)
{
    write_file("sums.F90", "module sums\ninteger :: total = 7\nend\n");
    write_file("main.f90", "use sums\nprint *, total\nend\n");
    write_file("CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\n"
                                 "project(sums Fortran)\n"
                                 "add_executable(app main.f90 sums.F90)\n");
    g_auto(
        Result) result = ovadvise(*state, "profile", "--format", "json", "--run", "out/app", "--build",
                             "cmake -G Ninja -B out && ninja -C out");
    assert_int_equal(result.code, 0);
    assert_string_equal(text_at(result.json, "program.sources.0"), "sums.F90");
    assert_string_equal(text_at(result.json, "program.sources.1"), "main.f90");
}

static void a_build_directory_behind_a_link_is_left_alone_and_its_sources_patched(void **state)
{
    write_file("my disk/sums/rows.h", "");
    copy_program("planted_imbalance.c", "my disk/sums/rows.h");
    write_file("my disk/sums/main.c", "#include \"rows.h\"\n");
    write_file("my disk/sums/CMakeLists.txt", "cmake_minimum_required(VERSION 3.16)\n"
                                              "project(rows C)\n"
                                              "add_executable(app main.c)\n"
                                              "target_link_libraries(app m)\n");
    const char *top = ((Fixture *)*state)->directory;
    g_free(run_line(*state, "ln -s 'my disk' home && mkdir home/sums/out && cd home/sums/out && "
                            "CFLAGS='-O2 -fopenmp' cmake .. && make"));
    g_autofree char *before = tree_digest(*state, top);
    assert_int_equal(chdir("home/sums/out"), 0);
    g_auto(
        Result) result = ovadvise(*state, "--compiler", "gcc", "--threads", "2", "--budget", "25s",
                             "--format", "json", "--build", "make", "--run", "./app");
    g_autofree char *after = tree_digest(*state, top);
    assert_string_equal(after, before);
    assert_int_equal(result.code, 0);
    assert_contains(text_at(result.json, "recommendation.variant.patch"), "+++ b/rows.h");
    json_t *finding = item_with(result.json, "findings", "rule", "barrier-imbalance");
    assert_true(g_str_has_suffix(text_at(finding, "file"), "/my disk/sums/rows.h"));

    g_auto(Result) applied = ovadvise(*state, "apply");
    assert_int_equal(applied.code, 0);
    g_autofree char *patched = read_file("../rows.h");
    assert_lacks(patched, "schedule(static)");
    g_autofree char *output = follow_advice(*state, &result);
    assert_contains(output, "last sum = 3.3807289");
}

static void a_configured_automake_tree_is_cleaned_and_not_configured_again(void **state)
{
    g_autofree char *autoreconf = g_find_program_in_path("autoreconf");
    if (!autoreconf) {
        skip();
    }
    write_sources();
    write_file("configure.ac", "AC_INIT([sums], [1])\nAM_INIT_AUTOMAKE([foreign])\nAC_PROG_CC\n"
                               "AC_OPENMP\nAC_DEFINE([SIZE], [1000])\nAC_CONFIG_FILES([Makefile])\n"
                               "AC_OUTPUT\n");
    write_file("Makefile.am",
               "bin_PROGRAMS = app\napp_SOURCES = main.c kernel.c\nAM_CFLAGS = $(OPENMP_CFLAGS)\n");
    g_free(run_line(*state, "autoreconf -i && rm -r autom4te.cache && ./configure && make"));
    g_autofree char *before = tree_digest(*state, ".");
    g_auto(Result) result = TRY_FAST_MATH(*state, "gcc", "--build", "make", "--run", "./app");
    g_autofree char *after = tree_digest(*state, ".");
    assert_string_equal(after, before);
    g_autofree char *output = follow_advice(*state, &result);
    assert_contains(output, "built fast");
    assert_string_equal(text_at(result.json, "recommendation.build_command"),
                        "make clean && make 'CFLAGS=-g -O3 -ffast-math'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(cmake_is_configured_afresh_for_another_compiler),
        fixture_test(fortran_that_ninja_preprocesses_first_is_known_by_its_own_name),
        fixture_test(a_build_directory_behind_a_link_is_left_alone_and_its_sources_patched),
        fixture_test(a_configured_automake_tree_is_cleaned_and_not_configured_again),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
