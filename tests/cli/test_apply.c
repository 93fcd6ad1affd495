#include "db/store.h"
#include "source/patch/diff.h"
#include "support/cli.h"
#include "support/patching.h"
#include "support/shell.h"

#include <signal.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static const char OLD_HEADER[] = "\xef\xbb\xbfint old; /* caf\xe9, 100% */\r\nint last;";
static const char NEW_HEADER[] = "\xef\xbb\xbfint a;\r\nint b; /* caf\xe9, 100% */\r\nint last;";
static const char OLD_MAIN[] = "/* first */\nint main(void) { return longer; }\n";
static const char NEW_MAIN[] = "/* first */\nint main(void) { return a; }\n";

static void save(Fixture *fixture, OvStudy *study)
{
    g_autoptr(GError) error = NULL;
    g_autofree char *database = database_path(fixture);
    g_autoptr(OvStore) store = ov_store_open(database, true, &error);
    assert_no_error(error);
    ov_store_save_study(store, study, &error);
    assert_no_error(error);
}

/* Patches two files in "my work", and relies on a third there and on one outside. */
static OvStudy *study_with_patch(Fixture *fixture)
{
    g_auto(Change) change = change_start();
    change_replace(&change, change_add_file(&change, "my work/inc/a.h", OLD_HEADER), "old",
                   "a;\nint b");
    change_replace(&change, change_add_file(&change, "my work/main.c", OLD_MAIN), "longer", "a");
    change_add_file(&change, "my work/other.c", "int other;\n");
    change_add_file(&change, "outside.h", "int outside;\n");
    OvStudy *study = ov_study_start("ovadvise main.c other.c");
    study->state = OV_STATE_COMPLETE;
    study->machine = ov_machine_new();
    study->machine->host = g_strdup("another-host");
    study->program = ov_workload_new();
    study->program->directory = g_build_filename(fixture->directory, "my work", NULL);
    OvAdvice *advice = study->recommendation = ov_advice_new();
    advice->verdict = OV_VERDICT_FASTER;
    advice->build_command = g_strdup("gcc -O3 main.c other.c -o main");
    advice->run_command = g_strdup("OMP_NUM_THREADS=2 ./main");
    ov_words_add(&advice->costs, "The arrays must not overlap");
    g_ptr_array_unref(advice->files);
    advice->files = ov_patches_file_states(change.files, change.patches, "my work");
    return study;
}

static void store_patch(Fixture *fixture)
{
    g_autoptr(OvStudy) study = study_with_patch(fixture);
    save(fixture, study);
}

static void assert_sources(Fixture *fixture, bool are_patched)
{
    assert_file_holds("my work/inc/a.h", are_patched ? NEW_HEADER : OLD_HEADER);
    assert_file_holds("my work/main.c", are_patched ? NEW_MAIN : OLD_MAIN);
    g_autofree char *copies = run_line(fixture, "find . -name '*.ovadvise-*'");
    assert_string_equal(copies, "");
}

static void assert_refused(Fixture *fixture, const char *reason)
{
    g_auto(Result) result = ovadvise(fixture, "apply");
    assert_int_equal(result.code, 1);
    assert_contains(result.err, reason);
    assert_string_equal(result.out, "");
}

static void a_build_directory_is_told_from_the_patched_one(void **state)
{
    g_autoptr(OvStudy) study = study_with_patch(*state);
    study->program->root = study->program->directory;
    study->program->directory = g_strdup("/home/user/build");
    save(*state, study);
    g_auto(Result) result = ovadvise(*state, "apply", "1");
    assert_sources(*state, true);
    assert_contains(result.out, "Build and run in /home/user/build with:");
}

static void it_applies_once_and_says_what_follows(void **state)
{
    store_patch(*state);
    g_auto(Result) result = ovadvise(*state, "apply");
    assert_int_equal(result.code, 0);
    assert_sources(*state, true);
    assert_contains(result.out, "  inc/a.h\n  main.c\n");
    assert_lacks(result.out, "  other.c\n");
    assert_contains(result.out, "gcc -O3 main.c other.c -o main\n");
    assert_contains(result.out, "OMP_NUM_THREADS=2 ./main\n");
    assert_contains(result.out, "The arrays must not overlap");
    assert_contains(result.out, "ovadvise report 1 --format patch | patch -R -p1\n");
    assert_refused(*state, "already applied");
    assert_sources(*state, true);
}

static void another_projects_patch_needs_its_id(void **state)
{
    store_patch(*state);
    write_file("other/main.c", "");
    assert_int_equal(chdir("other"), 0);
    assert_refused(*state, "another directory");
    g_auto(Result) named = ovadvise(*state, "apply", "1");
    assert_int_equal(named.code, 0);
    assert_int_equal(chdir(".."), 0);
    assert_sources(*state, true);
}

static void links_and_permissions_stay(void **state)
{
    store_patch(*state);
    g_free(run_line(*state, "cd 'my work' && chmod 751 main.c && ln main.c hard.c && "
                            "mv inc/a.h real.h && ln -s ../real.h inc/a.h"));
    g_auto(Result) result = ovadvise(*state, "apply", "1", "--format", "json");
    assert_string_equal(text_at(result.json, "changed.1"), "main.c");
    assert_sources(*state, true);
    assert_file_holds("my work/hard.c", NEW_MAIN);
    assert_file_holds("my work/real.h", NEW_HEADER);
    g_autofree char *kinds = run_line(*state, "cd 'my work' && stat -c %%A main.c inc/a.h");
    assert_string_equal(kinds, "-rwxr-x--x\nlrwxrwxrwx\n");
}

static void any_file_that_differs_stops_it(void **state)
{
    store_patch(*state);
    g_free(run_line(*state, "rm 'my work/other.c' && echo >>outside.h"));
    assert_refused(*state, "other.c is gone");
    assert_refused(*state, "outside.h has changed");
    assert_sources(*state, false);

    store_patch(*state);
    write_file("my work/main.c", NEW_MAIN);
    assert_refused(*state, "main.c has its part of the patch already");
    assert_file_holds("my work/inc/a.h", OLD_HEADER);
    g_free(run_line(*state, "mv 'my work' moved"));
    assert_refused(*state, "where the sources are now");
}

static void it_never_writes_outside_the_directory(void **state)
{
    store_patch(*state);
    g_free(run_line(*state, "mv 'my work/inc' . && ln -s ../inc 'my work'"));
    assert_refused(*state, "inc/a.h leads outside");
    assert_sources(*state, false);

    g_free(run_line(*state, "rm 'my work/inc'"));
    g_autoptr(OvStudy) study = study_with_patch(*state);
    OvFileState *header = study->recommendation->files->pdata[0];
    g_free(header->path);
    header->path = g_strdup("../inc/a.h");
    save(*state, study);
    assert_refused(*state, "leads outside");
    assert_file_holds("inc/a.h", OLD_HEADER);
}

static void a_damaged_patch_is_not_applied(void **state)
{
    g_autoptr(OvStudy) study = study_with_patch(*state);
    OvFileState *source = study->recommendation->files->pdata[1];
    *g_strrstr(source->hunks, "a;") = 'z';
    save(*state, study);
    assert_refused(*state, "damaged");
    assert_sources(*state, false);
}

static void read_only_places_stop_it(void **state)
{
    store_patch(*state);
    assert_int_equal(chmod("my work/main.c", 0444), 0);
    assert_refused(*state, "Make it writable");
    assert_sources(*state, false);

    g_free(run_line(*state, "chmod 644 'my work/main.c' && chmod 555 'my work'"));
    bool is_stopped = access("my work", W_OK) != 0; /* root is not */
    g_auto(Result) result = ovadvise(*state, "apply");
    assert_int_equal(result.code, is_stopped);
    assert_sources(*state, !is_stopped);
}

/* The four writes are: two copies, then two sources. */
static Result apply_with_faults(Fixture *fixture, const char *faults)
{
    g_autofree char *source = test_program("write_faults.c");
    if (!g_file_test("faults.so", G_FILE_TEST_EXISTS)) {
        g_free(run_tool(fixture, OV_WORDS("gcc", "-shared", "-fPIC", source, "-o", "faults.so")));
    }
    g_autofree char *setting = g_strconcat("WRITE_FAULTS=", faults, NULL);
    return run_ovadvise(fixture,
                        OV_WORDS(setting, "LD_PRELOAD=./faults.so", "TMPDIR=.",
                                 "ASAN_OPTIONS=verify_asan_link_order=0"),
                        OV_WORDS("apply"));
}

static void a_full_disk_or_a_signal_changes_nothing(void **state)
{
    store_patch(*state);
    const char *times = "stat -c %y 'my work/main.c' 'my work/inc/a.h'";
    g_autofree char *before = run_line(*state, "%s", times);
    const char *const faults[] = {"f", ".f", "..f.", "...f.", "t.", "..t.", "...t."};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        g_auto(Result) result = apply_with_faults(*state, faults[i]);
        assert_int_equal(result.code, strchr(faults[i], 't') ? 128 + SIGTERM : 1);
        assert_contains(result.err, "nothing was changed");
        assert_sources(*state, false);
    }
    g_autofree char *after = run_line(*state, "%s", times);
    assert_string_equal(after, before);
}

static void the_old_text_outlives_the_worst(void **state)
{
    const char *const faults[] = {"...f", "..k"};
    for (size_t i = 0; i < G_N_ELEMENTS(faults); i++) {
        store_patch(*state);
        g_auto(Result) result = apply_with_faults(*state, faults[i]);
        assert_int_not_equal(result.code, 0);
        assert_lacks(result.err, "nothing was changed");
        assert_contains(result.err, i == 0 ? "inc/a.h.ovadvise-" : "");
        g_free(run_line(*state, "mv 'my work'/inc/a.h.ovadvise-* kept"));
        assert_file_holds("kept", OLD_HEADER);
    }
}

static void without_a_patch_it_says_what_to_do(void **state)
{
    assert_refused(*state, "ovadvise");
    store_patch(*state);
    g_autoptr(OvStudy) plain = ov_study_start("ovadvise main.c");
    plain->state = OV_STATE_COMPLETE;
    save(*state, plain);
    assert_refused(*state, "study 2 recommends no patch");
    g_auto(Result) unknown = ovadvise(*state, "apply", "9");
    assert_int_equal(unknown.code, 1);
    assert_contains(unknown.err, "ovadvise history");
    g_auto(Result) two = ovadvise(*state, "apply", "1", "2");
    assert_int_equal(two.code, 2);
    g_auto(Result) onto_header = ovadvise(*state, "apply", "1", "-o", "my work/inc/a.h");
    assert_int_equal(onto_header.code, 2);
    assert_sources(*state, false);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(it_applies_once_and_says_what_follows),
        fixture_test(a_build_directory_is_told_from_the_patched_one),
        fixture_test(another_projects_patch_needs_its_id),
        fixture_test(links_and_permissions_stay),
        fixture_test(any_file_that_differs_stops_it),
        fixture_test(it_never_writes_outside_the_directory),
        fixture_test(a_damaged_patch_is_not_applied),
        fixture_test(read_only_places_stop_it),
        fixture_test(a_full_disk_or_a_signal_changes_nothing),
        fixture_test(the_old_text_outlives_the_worst),
        fixture_test(without_a_patch_it_says_what_to_do),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
