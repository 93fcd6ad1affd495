#include "base/files.h"
#include "base/process.h"
#include "measure/workdir.h"
#include "measure/workdir/mirror.h"
#include "measure/workdir/survey.h"
#include "model/warning.h"
#include "support/support.h"

#include <sys/stat.h>
#include <unistd.h>

typedef struct {
    Fixture *fixture;
    OvWorkdir *workdir;
    GPtrArray *warnings;
} Copy;

static void copy_clear(Copy *copy)
{
    ov_workdir_free(copy->workdir);
    g_ptr_array_unref(copy->warnings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Copy, copy_clear)

static Copy copy_of(Fixture *fixture, const char *directory, char *const *inputs,
                    char *const *arguments)
{
    g_autoptr(GError) error = NULL;
    Copy copy = {fixture, NULL, g_ptr_array_new_with_free_func((GDestroyNotify)ov_warning_free)};
    copy.workdir =
        ov_workdir_new(fixture->host, directory, inputs, arguments, copy.warnings, &error);
    assert_no_error(error);
    return copy;
}

/* Runs a script in the copy, with the copy's arguments. */
static char *run(const Copy *copy, char *script)
{
    g_auto(GStrv) argv = NULL;
    ov_words_extend(&argv, OV_WORDS("sh", "-ec", script, "sh"));
    ov_words_extend(&argv, ov_workdir_arguments(copy->workdir));
    OvExit ending = {0};
    OvCommand command = {.argv = argv, .directory = ov_workdir_path(copy->workdir)};
    char *output = ov_process_capture(copy->fixture->host, &command, &ending, NULL);
    if (ending.code != 0) {
        fail_msg("%s: %s", script, output);
    }
    return output;
}

static void assert_prints(const Copy *copy, char *script, const char *expected)
{
    g_autofree char *output = run(copy, script);
    assert_string_equal(output, expected);
}

static void assert_holds(const char *path, const char *expected)
{
    g_autofree char *text = read_file(path);
    assert_string_equal(text, expected);
}

static void assert_written(const Copy *copy, const char *expected)
{
    g_autoptr(GPtrArray) files = ov_workdir_written_files(copy->workdir, NULL);
    g_autoptr(GString) names = g_string_new(NULL);
    for (guint i = 0; i < files->len; i++) {
        const OvWrittenFile *file = files->pdata[i];
        assert_true(g_file_test(file->path, G_FILE_TEST_IS_REGULAR));
        g_string_append_printf(names, "%s%s", i > 0 ? " " : "", file->name);
    }
    assert_string_equal(names->str, expected);
}

static void write_huge_file(const char *path)
{
    write_file(path, "");
    assert_int_equal(truncate(path, OV_WORKDIR_MAX_BYTES + 1), 0);
}

static void lists_what_a_run_wrote_and_leaves_the_originals(void **state)
{
    write_file("project/in.txt", "input");
    write_file("project/old.txt", "same");
    write_file("project/mode.txt", "");
    g_auto(Copy) copy = copy_of(*state, "project", NULL, NULL);
    assert_written(&copy, "");
    assert_prints(&copy,
                  "cat in.txt; printf same > old.txt; chmod 600 mode.txt; mkdir d; : > d/new",
                  "input");
    assert_written(&copy, "d/new old.txt");
    assert_prints(&copy, "rm in.txt; echo other > old.txt", "");
    assert_holds("project/in.txt", "input");
    assert_holds("project/old.txt", "same");
    assert_int_equal(copy.warnings->len, 0);
}

static void restores_exactly_after_random_damage(void **state)
{
    static const char *const DAMAGE[] = {
        "printf AAAA 1<> a",   "rm -rf a",
        "chmod 400 b",         "rm -rf d",
        "echo x >> d/e/c",     "mv a d/",
        "rm -rf b; mkdir b",   "rm -rf d; echo > d",
        "rm -rf d; ln -s . d", "mkfifo pipe",
        "chmod 0 d/e",         "ln b hard",
        "mv b t; mv a b",      "mkdir -p n/n; chmod 500 n",
        "cp -p b a",           "echo > ../up",
    };
    char *list = "find .. -printf '%p %y %m\\n' -type f -printf '%p %T@\\n' | sort; cat a b d/e/c";
    write_file("project/a", "aaaa");
    write_script("project/b", "true");
    write_file("project/d/e/c", "cccc");
    g_auto(Copy) copy = copy_of(*state, "project", NULL, NULL);
    g_autofree char *before = run(&copy, list);
    write_file("project/a", "the user goes on editing");
    g_autoptr(GRand) random = g_rand_new_with_seed(1);
    for (size_t round = 0; round < 3 * G_N_ELEMENTS(DAMAGE); round++) {
        const char *first = round < G_N_ELEMENTS(DAMAGE)
                                ? "true"
                                : DAMAGE[g_rand_int_range(random, 0, G_N_ELEMENTS(DAMAGE))];
        g_autofree char *script =
            g_strdup_printf("set +e; %s; %s; true", first, DAMAGE[round % G_N_ELEMENTS(DAMAGE)]);
        g_free(run(&copy, script));
        assert_true(ov_workdir_reset(copy.workdir, NULL, NULL));
        assert_written(&copy, "");
        assert_prints(&copy, list, before);
    }
}

static void does_not_copy_an_untouched_file_again(void **state)
{
    write_file("project/in.txt", "input");
    g_auto(Copy) copy = copy_of(*state, "project", NULL, NULL);
    g_autofree char *before = run(&copy, "cat in.txt > out.txt; stat -c '%i %z' in.txt");
    assert_true(ov_workdir_reset(copy.workdir, NULL, NULL));
    assert_prints(&copy, "stat -c '%i %z' in.txt", before);
}

static void keeps_the_parent_directory_private(void **state)
{
    Fixture *fixture = *state;
    write_file("project/data/in.txt", "input");
    write_file("project/.secret", "");
    write_file("project/build/Makefile", "");
    g_auto(Copy) copy = copy_of(fixture, "project/build", NULL, NULL);
    assert_prints(&copy, "tee ../out.txt < ../data/in.txt; test ! -e ../.secret", "input");
    g_autofree char *out = g_build_filename(fixture->directory, "project/out.txt", NULL);
    assert_written(&copy, out);
    assert_false(g_file_test(out, G_FILE_TEST_EXISTS));
}

static void redirects_paths_that_leave_the_copy(void **state)
{
    Fixture *fixture = *state;
    write_file("far/in.txt", "input");
    write_file("far/mesh.node", "mesh");
    write_file("a/project/Makefile", "");
    g_autofree char *in = g_strconcat(fixture->directory, "/far/in.txt", NULL);
    g_autofree char *out = g_strconcat("--out=", fixture->directory, "/far/out.txt", NULL);
    g_autofree char *stem = g_strconcat(fixture->directory, "/far/mesh", NULL);
    g_autofree char *climb = g_strconcat("../../../../../../../../../../../../../../..", in, NULL);
    g_auto(
        Copy) copy = copy_of(fixture, "a/project", NULL,
                        OV_WORDS(in, out, stem, climb, "/dev/null", "/no/such/place", "", "n=5"));
    assert_prints(
        &copy, "cat $1 $3.node $4; echo > ${2#--out=}; echo > $1; echo > $4; shift 4; echo \"$@\"",
        "inputmeshinput/dev/null /no/such/place  n=5\n");
    g_autofree char *written = g_strconcat(in, " ", out + strlen("--out="), NULL);
    assert_written(&copy, written);
    assert_holds("far/in.txt", "input");
    assert_false(g_file_test("far/out.txt", G_FILE_TEST_EXISTS));
}

static void follows_links_and_skips_what_cannot_be_copied(void **state)
{
    write_file("far/target", "target");
    write_file("a/project/.git/HEAD", "");
    g_free(run_tool(*state,
                    OV_WORDS("sh", "-ec",
                             "cd a/project; ln -s ../../far/target file; ln -s ../../far dir;"
                             "ln -s . cycle; ln -s none broken; ln -s self self; mkfifo pipe")));
    g_auto(Copy) copy = copy_of(*state, "a/project", NULL, NULL);
    assert_prints(&copy, "cat file dir/target; echo > file; echo > dir/target; ls -A",
                  "targettargetdir\nfile\n");
    assert_holds("far/target", "target");
}

static void copies_only_what_is_named_above_the_limit(void **state)
{
    write_huge_file("project/huge");
    write_file("project/argument", "1");
    write_file("project/option", "2");
    write_file("project/tables/t", "3");
    write_file("project/out/old", "");
    write_file("data/in", "4");
    g_auto(Copy) copy = copy_of(*state, "project", OV_WORDS("tables"),
                        OV_WORDS("argument", "--in=option", "../data/in", "out/new", "."));
    assert_prints(&copy, "cat argument option tables/t $3; : > $4; ls . out",
                  "1234.:\nargument\noption\nout\ntables\n\nout:\nnew\n");
    assert_true(ov_warned(copy.warnings, "inputs_not_copied"));
    assert_contains(((OvWarning *)copy.warnings->pdata[0])->message, "--input");
}

static void uses_a_huge_directory_in_place_with_a_warning(void **state)
{
    Fixture *fixture = *state;
    write_huge_file("store/huge");
    write_file("project/Makefile", "");
    g_autofree char *store = g_strconcat(fixture->directory, "/store", NULL);
    g_auto(Copy) copy = copy_of(fixture, "project", NULL, OV_WORDS(store));
    assert_string_equal(ov_workdir_arguments(copy.workdir)[0], store);
    assert_true(ov_warned(copy.warnings, "directory_in_place"));
}

static void leaves_out_its_own_scratch_directory(void **state)
{
    Fixture *fixture = *state;
    write_file("project/in.txt", "");
    g_autofree char *project = g_strconcat(fixture->directory, "/project", NULL);
    g_autofree char *scratch = g_path_get_dirname(fixture->directory);
    assert_int_equal(symlink(scratch, "project/scratch"), 0);
    g_auto(Copy) copy = copy_of(fixture, project, NULL, NULL);
    assert_prints(&copy, "ls", "in.txt\n");
}

static void names_a_missing_input(void **state)
{
    Fixture *fixture = *state;
    g_autoptr(GError) error = NULL;
    assert_null(ov_workdir_new(fixture->host, ".", OV_WORDS("absent.dat"), NULL, NULL, &error));
    assert_true(g_error_matches(error, OV_ERROR, OV_ERROR_USAGE));
    assert_contains(error->message, "--input absent.dat: No such file");
}

static void a_file_that_vanishes_meanwhile_is_left_out(void **state)
{
    Fixture *fixture = *state;
    write_file("kept", "a");
    write_file("fleeting", "b");
    g_autoptr(GError) error = NULL;
    OvMirror *mirror = ov_mirror_new(fixture->host, &error);
    g_autoptr(GPtrArray) items = ov_survey(fixture->directory, "/nowhere", NULL);
    assert_int_equal(items->len, 3);
    unlink("fleeting");
    assert_true(ov_mirror_add(mirror, items, &error) && ov_mirror_restore(mirror, &error));
    g_autofree char *copy = ov_mirror_path(mirror, fixture->directory);
    g_autofree char *listing = run_tool(fixture, OV_WORDS("ls", copy));
    assert_string_equal(listing, "kept\n");
    ov_mirror_free(mirror);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(a_file_that_vanishes_meanwhile_is_left_out),
        fixture_test(lists_what_a_run_wrote_and_leaves_the_originals),
        fixture_test(restores_exactly_after_random_damage),
        fixture_test(does_not_copy_an_untouched_file_again),
        fixture_test(keeps_the_parent_directory_private),
        fixture_test(redirects_paths_that_leave_the_copy),
        fixture_test(follows_links_and_skips_what_cannot_be_copied),
        fixture_test(copies_only_what_is_named_above_the_limit),
        fixture_test(uses_a_huge_directory_in_place_with_a_warning),
        fixture_test(leaves_out_its_own_scratch_directory),
        fixture_test(names_a_missing_input),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
