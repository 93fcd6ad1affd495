/* Each fault gets its exit code, and a message with the cause and the option that helps. */
#include "report/hints.h"
#include "support/cli.h"

#include <signal.h>
#include <stdlib.h>

static const char GOOD_PROGRAM[] = "#include <stdio.h>\nint main(void) { puts(\"sum 4711\"); }\n";

static void assert_refused(Fixture *fixture, int code, const char *cause, const char *remedy,
                           char *const *arguments)
{
    g_auto(Result) result = run_ovadvise(fixture, NULL, arguments);
    assert_contains(result.err, cause);
    assert_contains(result.err, remedy);
    assert_int_equal(result.code, code);
}

static void wrong_usage(void **state)
{
    write_file("main.c", GOOD_PROGRAM);
    write_file("include/a.h", "");
    assert_refused(*state, 2, "source files", "--help", (char *[]){NULL});
    assert_refused(*state, 2, "absent.c", "check its name", OV_WORDS("absent.c"));
    assert_refused(*state, 2, "histroy is neither", "--help", OV_WORDS("histroy"));
    assert_refused(*state, 2, "is a directory", "include/*.c", OV_WORDS("./include"));
    assert_refused(*state, 2, "100 is not a C", "after --", OV_WORDS("main.c", "100"));
    assert_refused(*state, 2, "-O3", "--baseline", OV_WORDS("main.c", "-O3"));
    assert_refused(*state, 2, "\"soon\"", "90s", OV_WORDS("main.c", "--budget", "soon"));
    assert_refused(*state, 2, "\"0\"", "above zero", OV_WORDS("main.c", "--timeout", "0"));
    assert_refused(*state, 2, "\"nan\"", "1e-6", OV_WORDS("main.c", "--tolerance", "nan"));
    assert_refused(*state, 2, "--threads", "from 1", OV_WORDS("main.c", "--threads", "2,0"));
    assert_refused(*state, 2, "--cflags", "unclosed", OV_WORDS("main.c", "--cflags", "'-DX"));
    assert_refused(*state, 2, "--ignore", "regular expression",
                   OV_WORDS("main.c", "--ignore", "("));
    assert_refused(*state, 2, "--check is empty", "leave it out",
                   OV_WORDS("main.c", "--check", " "));
    assert_refused(*state, 2, "--stdin", "absent", OV_WORDS("main.c", "--stdin", "absent"));
    assert_refused(*state, 2, "yaml", "json", OV_WORDS("main.c", "--format", "yaml"));
    assert_refused(*state, 2, "overwrite a source", "report.txt",
                   OV_WORDS("main.c", "-o", "main.c"));
    assert_refused(*state, 2, "no/dir.txt", "-o", OV_WORDS("main.c", "-o", "no/dir.txt"));
    assert_refused(*state, 1, "no compiler icx9", "doctor",
                   OV_WORDS("main.c", "--compiler", "icx9"));
    assert_refused(*state, 1, "no studies yet", "ovadvise main.c", OV_WORDS("report"));
    g_autofree char *source = read_file("main.c");
    assert_string_equal(source, GOOD_PROGRAM);
}

static void what_a_command_cannot_use_is_refused(void **state)
{
    assert_refused(*state, 2, "inspect does not take --baseline", "for advise, profile",
                   OV_WORDS("inspect", "main.c", "--baseline=-O3"));
    assert_refused(*state, 2, "advise does not take --target", "for inspect",
                   OV_WORDS("main.c", "--target", "grace"));
    assert_refused(*state, 2, "wrap does not take -q", "every command but wrap",
                   OV_WORDS("wrap", "-q", "--", "make"));
    assert_refused(*state, 2, "stored studies", "leave out --compiler",
                   OV_WORDS("compare", "1", "2", "--compiler", "gcc"));
    assert_refused(*state, 2, "no program of yours", "leave out -- nbody",
                   OV_WORDS("bench", "--dry-run", "--", "nbody"));
    assert_refused(*state, 2, "takes one argument", "leave out 2", OV_WORDS("apply", "1", "2"));
    assert_refused(*state, 2, "takes no argument", "leave out gcc", OV_WORDS("doctor", "gcc"));
    assert_refused(*state, 2, "\"last\"", "whole number", OV_WORDS("report", "last"));
    assert_refused(*state, 2, "--db is empty", "name a file", OV_WORDS("history", "--db", ""));
}

static void hints_keep_the_database(void **state)
{
    assert_refused(*state, 1, "no study 7", "`ovadvise history` lists", OV_WORDS("report", "7"));
    assert_refused(*state, 1, "no study 7", "`ovadvise history --db 'my \\0.db'` lists",
                   OV_WORDS("report", "7", "--db", "my \\0.db"));
    g_auto(Result) empty = ovadvise(*state, "history", "--db", "k.db");
    assert_contains(empty.out, "`ovadvise main.c --db k.db` makes one");
    g_autofree char *mixed = ov_hints_for_database(
        "`ovadvise report 12 -q`, `ovadvise doctor`, `ovadvise apply 12 --db x`, \xff", "k");
    assert_string_equal(
        mixed,
        "`ovadvise report 12 --db k -q`, `ovadvise doctor`, `ovadvise apply 12 --db x`, \xff");
}

static void a_baseline_that_fails(void **state)
{
    write_file("typo.c", "int main(void) { return undeclared_name; }\n");
    write_file("library.c", "int f(void) { return 1; }\n");
    write_file("crash.c", "#include <stdlib.h>\nint main(void) { abort(); }\n");
    write_file("hang.c", "#include <unistd.h>\nint main(void) { pause(); }\n");
    copy_program("trap_own_threads.c", "wants.c");
    write_file("good.c", GOOD_PROGRAM);
    assert_refused(*state, 1, "undeclared_name", "--cflags", OV_WORDS("typo.c", BRIEFLY));
    assert_refused(*state, 0, "library.c has no main", "name all of",
                   OV_WORDS("library.c", BRIEFLY));
    assert_refused(*state, 1, "signal 6", "after --", OV_WORDS("crash.c", BRIEFLY));
    assert_refused(*state, 1, "still running", "--timeout",
                   OV_WORDS("hang.c", BRIEFLY, "--timeout", "200ms"));
    assert_refused(*state, 1, "usage: ./wants THREADS", "--expect-exit 2",
                   OV_WORDS("wants.c", BRIEFLY));
    assert_refused(*state, 1, "--check exited", "must exit with 0",
                   OV_WORDS("good.c", BRIEFLY, "--check", "false"));

    g_auto(Result) stored = ovadvise(*state, "report", "3", "--format", "json");
    assert_string_equal(text_at(stored.json, "state"), "failed");
    assert_string_equal(text_at(stored.json, "baseline.status"), "crashed");
    assert_string_equal(text_at(stored.json, "recommendation.verdict"), "predicted");
}

static void a_program_too_long_for_the_budget(void **state)
{
    copy_program("planted_gain.c", "main.c");
    g_auto(Result) result = ovadvise(*state, "main.c", BRIEFLY, "--budget", "200ms");
    assert_int_equal(result.code, 0);
    assert_contains(result.err, "smallest useful plan takes about");
    assert_string_equal(text_at(result.json, "state"), "out_of_time");
}

/* The candidate presses Ctrl-C itself: its parent is the launcher, whose parent is ovadvise. */
static void an_interrupt_ends_children_and_keeps_what_is_known(void **state)
{
    write_file("main.c",
               "#include <stdio.h>\n#include <signal.h>\n#include <unistd.h>\n"
               "int main(void) {\n"
               "#ifdef PID_FILE\n"
               "  char path[64]; int advisor = 0;\n"
               "  sprintf(path, \"/proc/%d/stat\", getppid());\n"
               "  if (fscanf(fopen(path, \"r\"), \"%*d %*s %*c %d\", &advisor) != 1) return 1;\n"
               "  FILE *f = fopen(PID_FILE, \"w\"); fprintf(f, \"%d\", getpid()); fclose(f);\n"
               "  kill(advisor, SIGINT); pause();\n"
               "#endif\n"
               "  puts(\"sum 4711\"); }\n");
    Fixture *fixture = *state;
    g_autofree char *flags = g_strdup_printf("'-DPID_FILE=\"%s/pid\"'", fixture->directory);
    g_autofree char *temporary = g_strdup_printf("TMPDIR=%s/tmp", fixture->directory);
    write_file("tmp/.keep", "");
    g_auto(Result) result = run_ovadvise(fixture, OV_WORDS(temporary),
                                 OV_WORDS("main.c", BRIEFLY, "--flag-set", flags));
    assert_int_equal(result.code, 128 + SIGINT);
    assert_string_equal(text_at(result.json, "state"), "interrupted");
    assert_between(number_at(result.json, "baseline.runs"), 2, 4);
    g_autofree char *pid = read_file("pid");
    assert_int_equal(kill(atoi(pid), 0), -1);
    g_autofree char *left = run_tool(fixture, OV_WORDS("ls", "tmp"));
    assert_string_equal(left, "");
    g_auto(Result) stored = ovadvise(fixture, "report");
    assert_contains(stored.out, "interrupted");
}

static void assert_database_refused(Fixture *fixture, const char *cause)
{
    g_autofree char *before = run_tool(fixture, OV_WORDS("cksum", "other.db"));
    assert_refused(fixture, 1, cause, "--db", OV_WORDS("--db", "other.db", "history"));
    g_auto(
        Result) study = ovadvise(fixture, "main.c", BRIEFLY, "--flag-set", "-O2", "--db", "other.db");
    assert_int_equal(study.code, 0);
    assert_contains(study.err, cause);
    assert_true(json_is_null(at(study.json, "study")));
    assert_string_equal(text_at(study.json, "recommendation.verdict"), "no_gain");
    g_autofree char *after = run_tool(fixture, OV_WORDS("cksum", "other.db"));
    assert_string_equal(after, before);
}

static void a_database_that_is_not_ours_stays_untouched(void **state)
{
    write_file("main.c", GOOD_PROGRAM);
    g_free(query("other.db", "CREATE TABLE recipes (name)"));
    assert_database_refused(*state, "another program's");
    g_free(query("other.db", "PRAGMA application_id = 0x6f766164"));
    g_free(query("other.db", "PRAGMA user_version = 999"));
    assert_database_refused(*state, "newer ovadvise");
    write_file("other.db", "a shopping list, not a database at all");
    assert_database_refused(*state, "not a database");
}

static void doctor_names_what_is_missing(void **state)
{
    g_auto(Result) full = ovadvise(*state, "doctor", "--format", "json");
    assert_true(json_is_true(at(item_with(full.json, "capabilities", "name", "gcc"), "available")));
    g_auto(Result) bare = run_ovadvise(*state, OV_WORDS("PATH=/nonexistent"), OV_WORDS("doctor"));
    assert_int_equal(bare.code, 0);
    assert_contains(bare.out, "not on the PATH");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        fixture_test(wrong_usage),
        fixture_test(what_a_command_cannot_use_is_refused),
        fixture_test(hints_keep_the_database),
        fixture_test(a_baseline_that_fails),
        fixture_test(a_program_too_long_for_the_budget),
        fixture_test(an_interrupt_ends_children_and_keeps_what_is_known),
        fixture_test(a_database_that_is_not_ours_stays_untouched),
        fixture_test(doctor_names_what_is_missing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
