/* Projects that make builds, with real compilers. */
#include "support/projects.h"
#include "support/shell.h"

#include <unistd.h>

static void libraries_and_generated_sources_of_a_built_tree_get_the_flags(void **state)
{
    write_file("src/main.c", MAIN_C);
    write_file("src/kernel.c", "#include \"size.h\"\n#include <kernel.h>\n");
    write_file("include/kernel.h", KERNEL_C);
    write_file("Makefile",
               "CC = ccache gcc\n"
               "OPT_INTEL = -O2 -xHost\n"
               "OPT = -O2 -funroll-loops\n"
               "CFLAGS = -fopenmp -fPIC -Iinclude -I$(CURDIR)/made $(OPT)\n"
               "bin/app: src/main.o libextra.a libkernel.so\n"
               "\tmkdir -p bin; git describe --always\n"
               "\t$(CC) $(CFLAGS) -o $@ src/main.o -L. -lextra -lkernel -Wl,-rpath,$(CURDIR)\n"
               "libkernel.so: src/kernel.o; $(CC) $(CFLAGS) -shared -o $@ $^\n"
               "libextra.a: made/extra.o; ar rcs $@ $^\n"
               "src/kernel.o: made/size.h\n"
               "made/size.h: Makefile; mkdir -p made; echo '#define SIZE 1000' > $@\n"
               "made/extra.c: made/size.h; echo 'int extra;' > $@\n");
    g_free(run_line(*state, "git init -q && git add . && git -c user.name=t -c user.email=t@t "
                            "commit -qm first && CCACHE_DISABLE=1 make && rm -r made"));
    g_autofree char *before = tree_digest(*state, ".");
    g_auto(Result) result = TRY_FAST_MATH(*state, "gcc", "--build", "make", "--run", "bin/app");
    g_autofree char *after = tree_digest(*state, ".");
    assert_string_equal(after, before);
    g_setenv("CCACHE_DISABLE", "1", TRUE);
    g_autofree char *output = follow_advice(*state, &result);
    assert_contains(output, "built fast");
    assert_string_equal(text_at(result.json, "baseline.label"), "gcc -O2 -funroll-loops");
    assert_string_equal(text_at(result.json, "recommendation.build_command"),
                        "make -B 'OPT=-O3 -ffast-math'");
    assert_string_equal(text_at(result.json, "program.name"), "app");
    assert_non_null(item_with(result.json, "source_loops", "file", "/include/kernel.h"));
    assert_null(warning_of(&result, "not_rebuilt"));
    assert_null(warning_of(&result, "missing_header"));
}

static void a_hard_coded_compiler_is_replaced_through_wrap(void **state)
{
    write_sources();
    write_file("Makefile", "app: main.c kernel.c\n"
                           "\t/usr/bin/gcc -O1 -fopenmp -DSIZE=1000 main.c kernel.c -o app\n");
    write_script("run.sh", "mkdir -p out && cd out && exec ../app\n");
    g_auto(Result) result = TRY_FAST_MATH(*state, "clang", "--build", "make", "--run", "./run.sh");
    g_free(run_line(*state, "make"));
    g_autofree char *output = follow_advice(*state, &result);
    assert_contains(output, "by clang\nbuilt fast");
    assert_contains(text_at(result.json, "recommendation.build_command"),
                    " --drop -O1 --add '-O3 -ffast-math' -- make -B");

    g_auto(Result) idle = ovadvise(*state, "wrap", "--add", "-O3", "--", "make");
    assert_int_equal(idle.code, 1);
    assert_contains(idle.out, "up to date");
    assert_contains(idle.err, "compiled nothing");
    g_auto(Result) failing = ovadvise(*state, "wrap", "--add", "-fno-such", "--", "make", "-B");
    assert_int_equal(failing.code, 2);
    assert_contains(failing.err, "-fno-such");
}

static void flags_go_with_the_driver_where_the_link_takes_none(void **state)
{
    write_sources();
    write_file("Makefile", "CFLAGS += -O2 -fopenmp -DSIZE=1000\n"
                           "app: main.o kernel.o; $(CC) -fopenmp $^ -o $@\n");
    g_auto(Result) result = TRY_FAST_MATH(*state, "clang", "--build", "make -j2", "--run", "./app");
    g_autofree char *output = follow_advice(*state, &result);
    assert_contains(output, "by clang\nbuilt fast");
    const char *command = text_at(result.json, "recommendation.build_command");
    assert_contains(command, "'CC=clang");
    assert_contains(command, " 'CFLAGS=-fopenmp -DSIZE=1000'");
}

static void fortran_modules_behind_an_mpi_wrapper(void **state)
{
    g_autofree char *wrapper = g_find_program_in_path("mpif90");
    if (!wrapper) {
        skip();
    }
    write_file("sums.F90", "module sums\ncontains\nreal(8) function total()\n"
                           "#ifndef __FAST_MATH__\n"
                           "call execute_command_line('sleep 0.3')\n"
                           "#else\n"
                           "write (0, *) 'built fast'\n"
                           "#endif\n"
                           "total = 0\n!$omp parallel do reduction(+:total)\n"
                           "do i = 1, 1000\ntotal = total + 1d0 / i\nend do\nend\nend\n");
    write_file("main.f90",
               "program main\nuse mpi\nuse sums\nimplicit none\nreal(8) :: s\ns = total()\n"
               "print '(a, f12.8, i3)', 'harmonic sum =', s, MPI_SUCCESS\nend\n");
    write_file("Makefile", "F90 = mpif90\nOPTS = -O2 -fopenmp\n"
                           "app: sums.o main.o; $(F90) $(OPTS) $^ -o $@\n"
                           "main.o: main.f90 sums.o; $(F90) $(OPTS) -c $<\n"
                           "sums.o: sums.F90; $(F90) $(OPTS) -c $<\n");
    g_auto(Result) result = TRY_FAST_MATH(*state, "gcc", "--build", "make", "--run", "./app");
    g_autofree char *output = follow_advice(*state, &result);
    assert_contains(output, "built fast");
    assert_string_equal(text_at(result.json, "recommendation.build_command"),
                        "make -B 'OPTS=-fopenmp -O3 -ffast-math'");
}

static void a_slow_build_spares_cold_files_until_the_proof(void **state)
{
    write_file("main.c", MAIN_C);
    write_file("kernel.c", "#include <time.h>\n"
                           "double kernel(void) {\n"
                           "#ifndef __FAST_MATH__\n"
                           "    while (clock() < CLOCKS_PER_SEC / 10)\n"
                           "        for (volatile int i = 0; i < 100000; i++);\n"
                           "#endif\n"
                           "    return 7.485470861;\n"
                           "}\n");
    write_file("cold.c", "int cold;\n");
    g_autofree char *journal = ov_host_make_directory(((Fixture *)*state)->host, "journal", NULL);
    g_autofree char *slow = g_strdup_printf(
        "case $1 in *cc1) sleep 1.5; echo \"$*\" >> %s/cold; esac; exec \"$@\"\n", journal);
    write_script("slow", slow);
    write_file("Makefile",
               "CFLAGS = -O2 -fopenmp\n"
               "app: main.o kernel.o cold.o; $(CC) $(CFLAGS) $^ -o $@\n"
               "cold.o: cold.c; $(CC) $(CFLAGS) -wrapper ./slow -MD -c $< && cat cold.d\n");
    g_auto(Result) result = TRY_FAST_MATH(*state, "gcc", "--flag-set", "-O1", "--flag-set", "-Os",
                                  "--budget", "60s", "--build", "make", "--run", "./app");
    assert_string_equal(text_at(result.json, "recommendation.verdict"), "faster");
    assert_contains(warning_of(&result, "hot_files_only"), "only kernel.c.");
    g_autofree char *compiled = run_line(*state, "cat %s/cold", journal);
    assert_contains(compiled, "-ffast-math");
    assert_lacks(compiled, "-O1");
    assert_lacks(compiled, "-Os");
}

static void a_profile_names_the_users_files_and_counts_operations(void **state)
{
    write_file("src/flops.c", "double a[1000];\n"
                              "int main(void) {\n"
                              "    for (int k = 0; k < 200000; k++) {\n"
                              "        for (int i = 0; i < 1000; i++) a[i] += 1.5;\n"
                              "        __asm__ volatile(\"\" ::: \"memory\");\n"
                              "    }\n"
                              "}\n");
    write_file("Makefile", "app: src/flops.c; cc -O1 -c $< && cc flops.o -o $@\n");
    g_auto(Result) result =
        ovadvise(*state, "profile", "--build", "make", "--run", "./app", "--format", "json");
    json_t *row = item_with(result.json, "baseline.profile.functions", "name", "main");
    g_autofree char *own = g_build_filename(((Fixture *)*state)->directory, "src/flops.c", NULL);
    assert_string_equal(text_at(row, "file"), own);
    assert_between(number_at(row, "flops"), 2e8, 2e8);
    assert_non_null(warning_of(&result, "no_openmp"));
    assert_lacks(result.out, "-fopenmp\"");
    assert_int_equal(access("app", F_OK), -1);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(libraries_and_generated_sources_of_a_built_tree_get_the_flags),
        fixture_test(a_hard_coded_compiler_is_replaced_through_wrap),
        fixture_test(flags_go_with_the_driver_where_the_link_takes_none),
        fixture_test(fortran_modules_behind_an_mpi_wrapper),
        fixture_test(a_slow_build_spares_cold_files_until_the_proof),
        fixture_test(a_profile_names_the_users_files_and_counts_operations),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
