#include "support/support.h"

#include "base/files.h"
#include "base/process.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* cmocka's fail() leaves by longjmp, but does not tell the analyzer so. */
#define FAIL(...) (print_error(__VA_ARGS__), fail(), abort())

int fixture_set_up(void **state)
{
    Fixture *fixture = g_new0(Fixture, 1);
    *state = fixture;
    g_setenv("XDG_CACHE_HOME", OV_TEST_CACHE, true);
    fixture->host = ov_host_new(NULL);
    fixture->directory = fixture->host ? ov_host_make_directory(fixture->host, "test", NULL) : NULL;
    return fixture->directory ? chdir(fixture->directory) : -1;
}

int fixture_tear_down(void **state)
{
    Fixture *fixture = *state;
    ov_host_free(fixture->host);
    g_free(fixture->directory);
    g_free(fixture);
    return chdir("/");
}

void write_file(const char *path, const char *text)
{
    g_autofree char *parent = g_path_get_dirname(path);
    assert_true(ov_directory_make(parent, NULL));
    assert_true(
        g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_CONSISTENT, 0644, NULL));
}

void write_script(const char *path, const char *text)
{
    g_autofree char *script = g_strconcat("#!/bin/sh\n", text, "\n", NULL);
    write_file(path, script);
    assert_int_equal(chmod(path, 0755), 0);
}

char *read_file(const char *path)
{
    char *text = NULL;
    g_autoptr(GError) error = NULL;
    g_file_get_contents(path, &text, NULL, &error);
    assert_no_error(error);
    return text;
}

char *test_program(const char *name)
{
    return g_build_filename(OV_SOURCE_DIR, "tests", "programs", name, NULL);
}

void copy_program(const char *name, const char *as)
{
    g_autofree char *path = test_program(name);
    assert_true(ov_file_copy(path, as, NULL));
}

char *run_tool(Fixture *fixture, char *const *argv)
{
    OvExit ending = {0};
    g_autoptr(GError) error = NULL;
    char *output = ov_process_capture(fixture->host, &(OvCommand){.argv = argv}, &ending, &error);
    assert_no_error(error);
    if (ending.code != 0) {
        FAIL("%s %s:\n%s\n", argv[0], ov_exit_describe(&ending), output);
    }
    return output;
}

void assert_no_error(const GError *error)
{
    if (error) {
        FAIL("unexpected error: %s\n", error->message);
    }
}

void assert_contains(const char *text, const char *part)
{
    if (!text || !strstr(text, part)) {
        FAIL("\"%s\" is not in:\n%s\n", part, text ? text : "(null)");
    }
}

void assert_lacks(const char *text, const char *part)
{
    if (!text || strstr(text, part)) {
        FAIL("\"%s\" should not be in:\n%s\n", part, text ? text : "(null)");
    }
}

void assert_lacks_word(const char *text, const char *word)
{
    g_autofree char *pattern = g_strdup_printf("(?<![a-z])\\Q%s\\E(?![a-z]{2})", word);
    if (!text || g_regex_match_simple(pattern, text, G_REGEX_RAW, 0)) {
        FAIL("the word \"%s\" should not be in:\n%s\n", word, text ? text : "(null)");
    }
}

void assert_between(double value, double low, double high)
{
    if (!(value >= low && value <= high)) {
        FAIL("%g is not between %g and %g\n", value, low, high);
    }
}
