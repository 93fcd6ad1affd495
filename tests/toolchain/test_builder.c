#include "binary/code_hash.h"
#include "support/shell.h"
#include "toolchain/builder.h"
#include "toolchain/cache.h"
#include "toolchain/fortran.h"

#include <utime.h>

static OvWorkload *workload_of(Fixture *fixture, char *const *sources)
{
    OvWorkload *workload = ov_workload_new();
    workload->directory = g_strdup(fixture->directory);
    workload->executable = g_strdup("main");
    workload->sources = g_strdupv((GStrv)sources);
    return workload;
}

static OvBuild build(Fixture *fixture, const OvWorkload *workload, char *const *flags)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OvCompiler) compiler =
        ov_compiler_open(fixture->host, "gcc", ov_workload_link_language(workload), &error);
    assert_no_error(error);
    OvBuild made = {.workload = workload, .compiler = compiler, .flags = flags};
    ov_builder_build(&(OvBuilder){fixture->host, "cache", 2}, &made, 1, 300, &error);
    assert_no_error(error);
    assert_string_equal(made.failure ? made.failure : "", "");
    return made;
}

static void assert_build_prints(Fixture *fixture, const OvWorkload *workload, bool cached,
                                const char *part)
{
    g_auto(OvBuild) made = build(fixture, workload, OV_WORDS("-O1", "-Imy include"));
    g_autofree char *output = run_tool(fixture, OV_WORDS(made.binary));
    assert_contains(output, part);
    assert_int_equal(made.cached, cached);
}

static void archive(Fixture *fixture, const char *source)
{
    write_file("part.c", source);
    g_free(run_tool(fixture, OV_WORDS("sh", "-c", "gcc -c part.c && ar rcs libpart.a part.o")));
}

static void the_cache_sees_headers_and_libraries_change(void **state)
{
    write_file("main.c", "#include <stdio.h>\n#include \"size.h\"\nint part(void);\n"
                         "int main(void) { printf(\"%d %d\", SIZE, part()); }\n");
    write_file("my include/size.h", "#define SIZE 1\n");
    archive(*state, "int part(void) { return 1; }");
    g_autoptr(OvWorkload) workload = workload_of(*state, OV_WORDS("main.c"));
    workload->ldflags = g_strdupv(OV_WORDS("-L.", "-lpart"));
    assert_build_prints(*state, workload, false, "1 1");
    assert_build_prints(*state, workload, true, "1 1");
    write_file("my include/size.h", "#define SIZE 2\n");
    assert_build_prints(*state, workload, false, "2 1");
    archive(*state, "int part(void) { return 3; }");
    assert_build_prints(*state, workload, false, "2 3");
}

static void a_source_among_the_flags_is_compiled_each_time(void **state)
{
    write_file("main.c", "#include <stdio.h>\nint part(void);\n"
                         "int main(void) { printf(\"%d\", part()); }\n");
    write_file("part.c", "int part(void) { return 1; }\n");
    g_autoptr(OvWorkload) workload = workload_of(*state, OV_WORDS("main.c"));
    workload->ldflags = g_strdupv(OV_WORDS("part.c"));
    assert_build_prints(*state, workload, false, "1");
    write_file("part.c", "int part(void) { return 2; }\n");
    assert_build_prints(*state, workload, false, "2");
}

static void the_cache_sees_fortran_includes_change(void **state)
{
    write_file("main.f90", "program p\n  INCLUDE 'size.inc'\n  print '(a,i0)', 'n=', n\nend\n");
    write_file("my include/size.inc", "integer, parameter :: n = 1\n");
    g_autoptr(OvWorkload) workload = workload_of(*state, OV_WORDS("main.f90"));
    assert_build_prints(*state, workload, false, "n=1");
    assert_build_prints(*state, workload, true, "n=1");
    write_file("my include/size.inc", "integer, parameter :: n = 2\n");
    assert_build_prints(*state, workload, false, "n=2");
}

/* As a power cut leaves it: under its final name, without all of its bytes. */
static void a_damaged_binary_is_built_again(void **state)
{
    write_file("main.c", "#include <stdio.h>\nint main(void) { puts(\"whole\"); }\n");
    g_autoptr(OvWorkload) workload = workload_of(*state, OV_WORDS("main.c"));
    assert_build_prints(*state, workload, false, "whole");
    const char *const damages[] = {"truncate -s 4096 cache/*[0-9a-f]",
                                   "shred -n 0 -z -x cache/*[0-9a-f]",
                                   "truncate -s 0 cache/*.inputs"};
    for (size_t i = 0; i < G_N_ELEMENTS(damages); i++) {
        g_free(run_line(*state, "%s", damages[i]));
        assert_build_prints(*state, workload, false, "whole");
    }
    assert_build_prints(*state, workload, true, "whole");
}

static void the_cache_drops_abandoned_drafts(void **state)
{
    g_free(run_line(*state, "mkdir cache && cd cache && touch b.2.partial && "
                            "touch -d yesterday a a.inputs a.1.partial a.inputs.X1Y2Z3"));
    ov_cache_trim("cache", OV_CACHE_MAX_BYTES);
    g_autofree char *left = run_tool(*state, OV_WORDS("ls", "cache"));
    assert_string_equal(left, "a\na.inputs\nb.2.partial\n");
}

static void the_cache_drops_what_was_used_longest_ago(void **state)
{
    char *const names[] = {"cache/old", "cache/recent", "cache/new"};
    for (int i = 0; i < 3; i++) {
        write_file(names[i], "ten bytes.");
        utime(names[i], &(struct utimbuf){1000 + i, 1000 + i});
    }
    ov_cache_trim("cache", 25);
    g_autofree char *left = run_tool(*state, OV_WORDS("ls", "cache"));
    assert_string_equal(left, "new\nrecent\n");
}

static void a_compiler_that_hangs_fails_its_own_build(void **state)
{
    Fixture *fixture = *state;
    write_file("main.c", "int main(void) { return 0; }\n");
    write_script("slow/gcc", "case \"$*\" in *HANG*) exec sleep 600;; esac; exec gcc \"$@\"");
    g_autofree char *driver = g_build_filename(fixture->directory, "slow", "gcc", NULL);
    g_autoptr(OvCompiler) compiler = ov_compiler_open(fixture->host, driver, OV_LANGUAGE_C, NULL);
    g_autoptr(OvWorkload) workload = workload_of(fixture, OV_WORDS("main.c"));
    g_auto(
        OvBuild) hung = {.workload = workload, .compiler = compiler, .flags = OV_WORDS("-DHANG")};
    OvBuilder builder = {.host = fixture->host, .jobs = 1, .patience_s = 0.1};
    assert_true(ov_builder_build(&builder, &hung, 1, 0.05, NULL));
    assert_null(hung.failure); /* the time ran out, which is not the compiler's fault */
    assert_true(ov_builder_build(&builder, &hung, 1, 300, NULL));
    assert_contains(hung.failure, "gcc was still running after");
}

static void a_compiler_that_crashes_at_once_lacks_no_package(void **state)
{
    write_script("broken/gcc", "test \"$1\" = --version && exec gcc --version; kill -ILL $$");
    g_autoptr(GError) error = NULL;
    assert_null(ov_compiler_open(((Fixture *)*state)->host, "broken/gcc", OV_LANGUAGE_C, &error));
    assert_contains(error->message, "signal 4");
    assert_contains(error->message, "choose another compiler");
}

static char *hash_under(Fixture *fixture, char *const *flags)
{
    g_autoptr(OvWorkload) workload = workload_of(fixture, OV_WORDS("main.c"));
    g_auto(OvBuild) made = build(fixture, workload, flags);
    return ov_code_hash(made.binary, NULL);
}

static void the_code_hash_sees_constants_but_no_debug_data(void **state)
{
    write_file("main.c", "#include <stdio.h>\nint main(void) { puts(TEXT); }\n");
    g_autofree char *plain = hash_under(*state, OV_WORDS("-DTEXT=\"a\""));
    g_autofree char *debug = hash_under(*state, OV_WORDS("-DTEXT=\"a\"", "-g"));
    g_autofree char *other = hash_under(*state, OV_WORDS("-DTEXT=\"b\""));
    assert_string_equal(plain, debug);
    assert_string_not_equal(plain, other);
}

/* Random acyclic graphs, written in the forms that real sources have. */
static void modules_come_before_their_users(void **state)
{
    static const char *const before[] = {
        "  use ", "\tUSE :: ", "use, non_intrinsic::", "  use &\r\n  & ", "use iso_c_binding; use ",
        "!$ use "};
    g_autoptr(GRand) random = g_rand_new_with_seed(5);
    for (int graph = 0; graph < 20; graph++) {
        enum {
            FILES = 7
        };
        bool uses[FILES][FILES] = {0};
        g_autoptr(OvWorkload) workload = workload_of(*state, NULL);
        for (int file = FILES - 1; file >= 0; file--) {
            g_autoptr(
                GString) text = g_string_new(file % 2 ? "\xef\xbb\xbf" : "! caf\xe9; use m6\n");
            g_string_append_printf(text, "Module M%d%s\n", file, file % 3 ? "\r" : " ! why");
            for (int used = 0; used < file; used++) {
                uses[file][used] = g_rand_boolean(random);
                const char *form = before[g_rand_int_range(random, 0, G_N_ELEMENTS(before))];
                g_string_append_printf(text, "%sm%d, only: x\n", uses[file][used] ? form : "! use ",
                                       used);
            }
            g_string_append(text, "  module procedure m0\nend module\n");
            ov_words_addf(&workload->sources, "%d.f90", file);
            write_file(workload->sources[FILES - 1 - file], text->str);
        }
        ov_fortran_order(workload);
        assert_int_equal(ov_words_count(workload->sources), FILES);
        for (int early = 0; early < FILES; early++) {
            for (int late = early + 1; late < FILES; late++) {
                assert_false(uses[*workload->sources[early] - '0'][*workload->sources[late] - '0']);
            }
        }
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(the_cache_sees_headers_and_libraries_change),
        fixture_test(a_source_among_the_flags_is_compiled_each_time),
        fixture_test(the_cache_sees_fortran_includes_change),
        fixture_test(a_damaged_binary_is_built_again),
        fixture_test(the_cache_drops_abandoned_drafts),
        fixture_test(the_cache_drops_what_was_used_longest_ago),
        fixture_test(a_compiler_that_hangs_fails_its_own_build),
        fixture_test(a_compiler_that_crashes_at_once_lacks_no_package),
        fixture_test(the_code_hash_sees_constants_but_no_debug_data),
        fixture_test(modules_come_before_their_users),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
