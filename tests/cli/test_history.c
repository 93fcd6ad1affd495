/* CI: both, so that the binary that users get is run too. */
#include "engine/git_state.h"
#include "support/stored.h"

#include <glib/gstdio.h>
#include <linux/capability.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/prctl.h>

static const char PROGRAM[] = "#include <stdio.h>\nint main(void) { puts(\"42\"); }\n";

static void add_study(Fixture *fixture, OvStudy *study)
{
    g_autofree char *database = database_path(fixture);
    save_with_runs(database, study);
    ov_study_free(study);
}

static void assert_listed(Fixture *fixture, const char *expected, char *const *options)
{
    g_auto(GStrv) arguments = g_strdupv(OV_WORDS("history", "--format", "json"));
    ov_words_extend(&arguments, options);
    g_auto(Result) result = run_ovadvise(fixture, OV_WORDS("TZ=EST5"), arguments);
    g_autoptr(GString) ids = g_string_new(NULL);
    for (size_t i = 0; i < json_array_size(at(result.json, "studies")); i++) {
        g_string_append_printf(ids, "%g",
                               number_at(json_array_get(at(result.json, "studies"), i), "study"));
    }
    assert_string_equal(ids->str, expected);
}

static void filters_choose_studies(void **state)
{
    add_study(*state, made_up_study("a.c", "2021-03-01T12:00:00Z", 1));
    OvStudy *other = made_up_study("src/data.c", "2021-03-03T02:00:00Z", 1);
    set_text(&other->program->directory, "/home/user/LULESH");
    set_text(&other->machine->host, "gh-7");
    set_text(&other->machine->cpu, "NVIDIA Grace");
    set_text(&((OvCompilerUsed *)other->compilers->pdata[0])->family, "armclang");
    ov_words_add(&other->program->sources, "util.c");
    add_study(*state, other);
    add_study(*state, made_up_study("a.c", "2021-02-01T12:00:00Z", 1));

    assert_listed(*state, "213", NULL);
    assert_listed(*state, "21", OV_WORDS("--limit", "2"));
    assert_listed(*state, "2", OV_WORDS("./util"));
    assert_listed(*state, "13", OV_WORDS("--program", "./a.c"));
    assert_listed(*state, "2", OV_WORDS("--program", "data"));
    assert_listed(*state, "2", OV_WORDS("--program", "lulesh/"));
    assert_listed(*state, "2", OV_WORDS("--program", "/home/user/LULESH/src/data.c"));
    assert_listed(*state, "2", OV_WORDS("--machine", "grace"));
    assert_listed(*state, "13", OV_WORDS("--compiler", "gcc 12"));
    assert_listed(*state, "", OV_WORDS("--compiler", "gcc 12", "--machine", "gh-7"));
    assert_listed(*state, "21", OV_WORDS("--since", "2021-03-01", "--until", "2021-03-02"));
    assert_listed(*state, "13", OV_WORDS("--until", "2021-03-01 07:00"));
    assert_listed(*state, "", OV_WORDS("--since", "7d"));
    assert_listed(*state, "", OV_WORDS("--machine", "%"));

    g_auto(Result) cut = ovadvise(*state, "history", "--limit", "1");
    assert_contains(cut.out, "The latest 1 of 3 studies");
    g_auto(Result) wrong = ovadvise(*state, "history", "--since", "2021-02-30");
    assert_int_equal(wrong.code, 2);
    assert_contains(wrong.err, "--since takes a date");
}

static void a_trend_names_the_commit_that_slowed_it(void **state)
{
    static const char *const commits[] = {"1111111aa", "2222222bb", "3333333cc", "4444444dd"};
    static const double seconds[] = {0.01, 5, 1.1, 2.2};
    for (int i = 0; i < 4; i++) {
        g_autofree char *started = g_strdup_printf("2021-03-0%dT12:00:00Z", i + 1);
        OvStudy *study = made_up_study("sum.c", started, seconds[i]);
        set_text(&study->program->source_hash, commits[i]);
        study->git = ov_git_state_new();
        *study->git = (OvGitState){g_strdup(commits[i]), i == 2};
        if (i == 1) {
            ov_warn(study->warnings, "foreign_load", "busy");
        }
        add_study(*state, study);
    }
    g_auto(Result) trend = ovadvise(*state, "history", "--program", "sum");
    assert_contains(trend.out, "sum.c in /home/user/sum on node1: cc -O2, 4 threads");
    assert_contains(trend.out, "0.0100  advise; too brief to judge");
    assert_contains(trend.out, "3333333+");
    assert_contains(trend.out, "5.00  advise; busy machine");
    assert_contains(trend.out, "Regression in study 4, at 4444444");
    assert_lacks(trend.out, "Regression in study 2");
    g_auto(Result) last = ovadvise(*state, "history", "--limit", "1", "--format", "json");
    assert_true(number_at(last.json, "studies.0.regression.study") == 3);
    assert_between(number_at(last.json, "studies.0.regression.factor"), 1.999, 2.001);
}

static void forgetting_is_whole_and_frees_no_id(void **state)
{
    g_autofree char *database = database_path(*state);
    g_autoptr(OvStudy) running = made_up_study("a.c", "2021-03-01T12:00:00Z", 1);
    add_study(*state, made_up_study("a.c", "2021-03-01T12:00:00Z", 1));
    add_study(*state, made_up_study("a.c", "2021-03-01T12:00:00Z", 1));
    g_ptr_array_add(running->precedents, ov_precedent_new());
    save_with_runs(database, running);
    g_auto(Result) refused = ovadvise(*state, "forget", "2", "9");
    assert_int_equal(refused.code, 1);
    assert_contains(refused.err, "no study 9");
    assert_listed(*state, "321", NULL);

    g_auto(Result) done = ovadvise(*state, "forget", "3", "2", "3");
    assert_string_equal(done.out, "Forgot studies 3, 2.\n");
    assert_query(database,
                 "SELECT group_concat(study) FROM (SELECT study FROM run UNION SELECT study FROM "
                 "trial UNION SELECT study FROM precedent UNION SELECT study FROM summary)",
                 "1");
    g_autoptr(GError) error = NULL;
    g_autoptr(OvStore) store = ov_store_open(database, true, NULL);
    assert_false(ov_store_save_study(store, running, &error));
    assert_contains(error->message, "study 3 was removed");
    add_study(*state, made_up_study("a.c", "2021-03-01T12:00:00Z", 1));
    assert_listed(*state, "41", NULL);
}

static void shell(Fixture *fixture, char *script)
{
    g_autofree char *whole =
        g_strconcat("export GIT_CONFIG_GLOBAL=/dev/null GIT_AUTHOR_NAME=t GIT_COMMITTER_NAME=t "
                    "EMAIL=t@example.org;",
                    script, NULL);
    g_free(run_tool(fixture, OV_WORDS("sh", "-ec", whole)));
}

static long changed_files(Fixture *fixture, const char *source)
{
    static char listing[] = "find . -type f -exec cksum {} + | sort";
    g_autoptr(OvWorkload) program = ov_workload_new();
    program->directory = g_strdup(fixture->directory);
    program->name = g_strdup(source);
    ov_words_add(&program->sources, source);
    g_autofree char *before = run_tool(fixture, OV_WORDS("sh", "-c", listing));
    g_autoptr(OvGitState) state = ov_git_state_of(fixture->host, program);
    g_autofree char *after = run_tool(fixture, OV_WORDS("sh", "-c", listing));
    assert_string_equal(after, before);
    assert_non_null(state);
    g_autofree char *head = read_file("head");
    assert_string_equal(state->commit, g_strchomp(head));
    return state->changed_files;
}

static void the_commit_is_read_and_the_repository_left_alone(void **state)
{
    write_file("my repo/src/main.c", "int main;\n");
    write_file("my repo/.gitattributes", "*.c filter=mark\n");
    write_script("mark", "#!/bin/sh\necho ran >>\"$0.log\"; cat\n");
    shell(*state, "m=$PWD/mark; cd 'my repo'; git init -q; git add .; git commit -qm one;"
                  "git rev-parse HEAD >../head; git worktree add -q ../linked; git pack-refs --all;"
                  "git config filter.mark.clean \"'$m'\"; git config core.fsmonitor \"'$m'\";"
                  "touch -d tomorrow src/main.c; touch notes.txt");
    assert_int_equal(changed_files(*state, "my repo/src/main.c"), 0);
    assert_int_equal(changed_files(*state, "linked/src/main.c"), 0);
    write_file("my repo/src/main.c", "int niam;\n");
    assert_int_equal(changed_files(*state, "my repo/src/main.c"), 1);
    write_file("linked/new.c", "int main;\n");
    assert_int_equal(changed_files(*state, "linked/new.c"), 1);
    assert_false(g_file_test("mark.log", G_FILE_TEST_EXISTS));
    shell(*state, "cd 'my repo'; git status </dev/null; test -e ../mark.log");

    shell(*state, "git init -q --object-format=sha256 long; cd long; touch a.c; git add .;"
                  "git commit -qm one; git rev-parse HEAD >../head; git init -q ../unborn");
    assert_int_equal(changed_files(*state, "long/a.c"), 0);
    g_autoptr(OvWorkload) program = ov_workload_new();
    program->name = g_strdup("./app");
    program->directory = g_canonicalize_filename("unborn", NULL);
    assert_null(ov_git_state_of(((Fixture *)*state)->host, program));
}

static void spoil_table(const char *path, const char *table)
{
    g_autofree char *sql = g_strdup_printf("SELECT (rootpage - 1) * page_size FROM sqlite_master,"
                                           " pragma_page_size WHERE name = '%s'",
                                           table);
    g_autofree char *offset = query(path, sql);
    g_autofree char *bytes = NULL;
    gsize length = 0;
    assert_true(g_file_get_contents(path, &bytes, &length, NULL));
    memset(bytes + g_ascii_strtoll(offset, NULL, 10), 0xff, 200);
    assert_true(g_file_set_contents(path, bytes, (gssize)length, NULL));
}

/* The digest is another process's work, since closing a file here would drop our locks on it. */
static void assert_advice_comes_anyway(Fixture *fixture, char *database, const char *cause,
                                       bool measured_too)
{
    g_autofree char *listing = g_strdup_printf("cksum %s*", database);
    g_autofree char *before = run_tool(fixture, OV_WORDS("sh", "-c", listing));
    for (int measured = 0; measured <= measured_too; measured++) {
        g_auto(Result) study =
            measured ? ovadvise(fixture, "main.c", BRIEFLY, "--flag-set", "-O2", "--db", database)
                     : ovadvise(fixture, "inspect", "main.c", BRIEFLY, "--db", database);
        assert_int_equal(study.code, 0);
        assert_contains(study.err, cause);
        assert_true(json_is_null(at(study.json, "study")));
        assert_string_equal(text_at(study.json, "recommendation.verdict"),
                            measured ? "no_gain" : "predicted");
    }
    g_autofree char *after = run_tool(fixture, OV_WORDS("sh", "-c", listing));
    assert_string_equal(after, before);
}

static void an_unusable_database_is_left_as_it_is(void **state)
{
    write_file("main.c", PROGRAM);
    g_autoptr(OvStudy) study = made_up_study("a.c", "2021-03-01T12:00:00Z", 1);
    save_with_runs("good.db", study);
    shell(*state, "for n in torn newer locked; do cp good.db $n.db; done;"
                  "head -c 10000 good.db >cut.db; echo >tiny.db");
    spoil_table("torn.db", "run");
    assert_advice_comes_anyway(*state, "torn.db", "malformed", true);
    assert_advice_comes_anyway(*state, "cut.db", "malformed", false);
    assert_advice_comes_anyway(*state, "tiny.db", "not a database", false);
    g_free(query("newer.db", "PRAGMA user_version = 999"));
    assert_advice_comes_anyway(*state, "newer.db", "newer ovadvise", false);

    sqlite3 *db = NULL;
    sqlite3_open("theirs.db", &db);
    sqlite3_db_config(db, SQLITE_DBCONFIG_NO_CKPT_ON_CLOSE, 1, NULL);
    sqlite3_exec(db, "PRAGMA journal_mode = WAL; CREATE TABLE recipes (name)", NULL, NULL, NULL);
    sqlite3_close(db);
    assert_advice_comes_anyway(*state, "theirs.db", "another program's", false);

    sqlite3_open("locked.db", &db);
    assert_int_equal(sqlite3_exec(db, "BEGIN EXCLUSIVE", NULL, NULL, NULL), SQLITE_OK);
    assert_advice_comes_anyway(*state, "locked.db", "is locked", false);
    sqlite3_close(db);
}

static void a_read_only_database_is_still_read(void **state)
{
    prctl(PR_CAPBSET_DROP, CAP_DAC_OVERRIDE); /* so that permissions bind root's children too */
    write_file("main.c", PROGRAM);
    g_autoptr(OvStudy) study = made_up_study("a.c", "2021-03-01T12:00:00Z", 1);
    save_with_runs("frozen.db", study);
    g_chmod("frozen.db", 0444);
    assert_advice_comes_anyway(*state, "frozen.db", "readonly", true);
    g_auto(Result) history = ovadvise(*state, "history", "--db", "frozen.db");
    g_auto(Result) report = ovadvise(*state, "report", "--db", "frozen.db");
    g_auto(Result) forget = ovadvise(*state, "forget", "1", "--db", "frozen.db");
    assert_contains(history.out, "a.c");
    assert_contains(report.out, "a.c");
    assert_contains(forget.err, "readonly");

    /* Version 0, as any older schema, is migrated in a copy. */
    write_file("shared/older.db", "");
    g_chmod("shared", 0555);
    g_auto(Result) older = ovadvise(*state, "history", "--db", "shared/older.db");
    assert_contains(older.out, "No studies found");
    assert_advice_comes_anyway(*state, "shared/older.db", "readonly", false);
    g_chmod("shared", 0755);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(filters_choose_studies),
        fixture_test(a_trend_names_the_commit_that_slowed_it),
        fixture_test(forgetting_is_whole_and_frees_no_id),
        fixture_test(the_commit_is_read_and_the_repository_left_alone),
        fixture_test(an_unusable_database_is_left_as_it_is),
        fixture_test(a_read_only_database_is_still_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
