/* Links in a project's tree, and scripts that reach for the user's own. */
#include "support/projects.h"
#include "support/shell.h"

#include <sys/stat.h>
#include <unistd.h>

static void two_names_of_a_file_stay_one_and_large_data_stays_in_place(void **state)
{
    write_sources();
    g_autofree char *far = ov_host_make_directory(((Fixture *)*state)->host, "far", NULL);
    write_file("Makefile", "out/app: main.c lib/libk.so.1.0\n"
                           "\t./gcc -O2 main.c -Llib -lk -o $@\n"
                           "lib/libk.so.1.0: kernel.c\n"
                           "\t" COMPILE "-fPIC -shared -Wl,-soname,libk.so.1 $< -o $@\n");
    g_free(run_line(*state,
                    "far=%s; mkdir bin $far/lib $far/data && truncate -s 5G $far/data/mesh && "
                    "echo 1 > $far/data/in && ln -s $far/lib $far/data /usr/bin/gcc . && "
                    "ln -s bin out && ln -s loop loop && ln -s .. bin/up && "
                    "ln -s libk.so.1.0 lib/libk.so.1 && ln -s libk.so.1 lib/libk.so && make",
                    far));
    g_autofree char *before = run_line(*state, "find . %s -printf '%%p %%i %%T@\\n'", far);
    g_auto(Result) result = TRY_FAST_MATH(*state, "gcc", "--build", "make", "--run",
                                  "LD_LIBRARY_PATH=lib bin/app < data/in");
    g_autofree char *after = run_line(*state, "find . %s -printf '%%p %%i %%T@\\n'", far);
    assert_string_equal(after, before);
    g_autofree char *output = follow_advice(*state, &result);
    assert_contains(output, "built fast");
    assert_contains(warning_of(&result, "directory_in_place"), "/data leads");
    assert_null(warning_of(&result, "not_rebuilt"));
    assert_null(warning_of(&result, "tree_changed"));
}

static void a_script_that_composes_the_users_path_is_led_away_refused_or_noticed(void **state)
{
    write_sources();
    g_autofree char *parent = g_path_get_dirname(((Fixture *)*state)->directory);
    g_autofree char *name = g_path_get_basename(((Fixture *)*state)->directory);
    g_autofree char *script = g_strdup_printf("up=%s; top=$up/%s\n"
                                              "case $1 in\n"
                                              "build) cd $top; echo '#define SIZE 1000' > size.h\n"
                                              "  gcc -O2 -fopenmp -include size.h *.c -o app;;\n"
                                              "redirect) ./app > $top/log;;\n"
                                              "copy) ./app && cp main.c $top/saved;;\n"
                                              "esac\n",
                                              parent, name);
    write_script("do", script);
    g_autofree char *before = tree_digest(*state, ".");
    g_auto(Result) refused =
        TRY_FAST_MATH(*state, "gcc", "--build", "./do build", "--run", "./do redirect");
    g_autofree char *after = tree_digest(*state, ".");
    assert_contains(refused.err, "/log, in your own tree");
    assert_int_equal(refused.code, 2);
    assert_string_equal(after, before);

    g_auto(
        Result) noticed = ovadvise(*state, "profile", "--format", "json", "--build", "./do build",
                              "--run", "./do copy");
    assert_contains(warning_of(&noticed, "tree_changed"), "saved changed");
    assert_int_equal(json_array_size(at(noticed.json, "program.inputs")), 0);
    assert_int_equal(access("size.h", F_OK), -1);
}

/* A plan has the build command too, and takes no runs. */
static char *command_for_fast_math(Fixture *fixture, char *build, char *run)
{
    g_auto(Result) plan = ovadvise(fixture, BRIEFLY, "--dry-run", "--baseline", "-O3 -ffast-math",
                           "--build", build, "--run", run);
    return g_strdup(text_at(plan.json, "build_command"));
}

static void installed_directories_and_odd_files_stay_out_of_the_way(void **state)
{
    write_sources();
    g_autofree char *prefix = ov_host_make_directory(((Fixture *)*state)->host, "prefix", NULL);
    g_free(run_line(*state, "truncate -s 5G %s/libhuge.a && mkfifo make.pipe", prefix));
    g_autofree char *build = g_strdup_printf(COMPILE "main.c kernel.c -L %s -o app", prefix);
    g_autofree char *command = command_for_fast_math(*state, build, "./app");
    assert_contains(command, build);
}

static void each_make_that_is_needed_builds_again(void **state)
{
    write_file("app/main.c", MAIN_C);
    write_file("lib/kernel.c", KERNEL_C);
    write_file("lib/Makefile", "libk.a: kernel.c; " COMPILE "-c $< && ar rcs $@ kernel.o\n");
    write_file("app/Makefile", "app: main.c ../lib/libk.a; " COMPILE "$^ -o $@\n");
    char *build = "test later -nt earlier && make -C lib && make -C app";
    /* The copy must keep even the newest files in their order. */
    g_free(run_line(
        *state, "now=$(date +%%s); touch -d @$now.9 earlier; touch -d @$((now + 1)).1 later; %s",
        build));
    g_autofree char *command = command_for_fast_math(*state, build, "app/app");
    assert_contains(command, "make -C lib -B && make -C app -B");
}

static void a_command_that_lets_a_built_in_rule_compile_is_not_offered(void **state)
{
    write_file("main.c", MAIN_C);
    write_file("lib/kernel.c", "#define SIZE 1000\n#define _OPENMP 1\n#include \"kernel.h\"\n");
    write_file("lib/kernel.h", KERNEL_C);
    write_file("lib/Makefile", "kernel.o: kernel.c; " COMPILE "-w -c $<\n");
    write_file("Makefile", "all: ; $(MAKE) -C lib && $(MAKE) app\n"
                           "app: main.c lib/kernel.o; " COMPILE "$^ -o $@\n"
                           "clean: ; rm -f app lib/kernel.o\n");
    assert_int_equal(chmod("main.c", 0444), 0);
    char *if_writable = "find main.c -perm 644 | grep . && make";
    g_autofree char *command = command_for_fast_math(*state, if_writable, "./app");
    assert_contains(command, "make clean && make");
}

static void a_makefile_that_never_ends_under_b_is_cleaned_instead(void **state)
{
    write_sources();
    write_file("Makefile", "CFLAGS = -O2 -fopenmp -DSIZE=1000\n"
                           "app: main.o kernel.o; $(CC) $(CFLAGS) $^ -o $@\n"
                           "clean: ; rm -f *.o\n"
                           "depend: ; true\n"
                           ".depend: main.c; touch $@ && $(MAKE) depend\n"
                           "-include .depend\n");
    g_autofree char *command = command_for_fast_math(*state, "make", "./app");
    assert_string_equal(command,
                        "make clean && make 'CFLAGS=-fopenmp -DSIZE=1000 -O3 -ffast-math'");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(two_names_of_a_file_stay_one_and_large_data_stays_in_place),
        fixture_test(a_script_that_composes_the_users_path_is_led_away_refused_or_noticed),
        fixture_test(installed_directories_and_odd_files_stay_out_of_the_way),
        fixture_test(each_make_that_is_needed_builds_again),
        fixture_test(a_makefile_that_never_ends_under_b_is_cleaned_instead),
        fixture_test(a_command_that_lets_a_built_in_rule_compile_is_not_offered),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
