#include "support/region_run.h"

#include "base/files.h"
#include "probe/openmp/format.h"
#include "profile/regions/recorder.h"

#include <stdlib.h>
#include <string.h>

void region_run_free(RegionRun *run)
{
    g_free(run->output);
    g_free(run->journals);
    ov_openmp_summary_free(run->summary);
    g_ptr_array_unref(run->regions);
    g_ptr_array_unref(run->warnings);
    g_free(run);
}

void build_with_openmp(Fixture *fixture, char *compiler, const char *source, char *const *more)
{
    g_autofree char *path = test_program(source);
    g_auto(GStrv) argv = NULL;
    ov_words_extend(&argv, OV_WORDS(compiler, "-O2", "-g", "-fopenmp", path, "-o", "program"));
    ov_words_extend(&argv, more);
    g_free(run_tool(fixture, argv));
}

static char *copy_journals(Fixture *fixture, char **env)
{
    const char *from = g_environ_getenv(env, OV_JOURNAL_VARIABLE);
    char *to = ov_host_make_directory(fixture->host, "journals", NULL);
    g_autoptr(GDir) directory = g_dir_open(from, 0, NULL);
    for (const char *name; (name = g_dir_read_name(directory));) {
        g_autofree char *original = g_build_filename(from, name, NULL);
        g_autofree char *copy = g_build_filename(to, name, NULL);
        assert_true(ov_file_copy(original, copy, NULL));
    }
    return to;
}

RegionRun *run_with_recorder(Fixture *fixture, OvCommand command)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OvRegionRecorder) recorder = ov_region_recorder_new(fixture->host, &error);
    assert_no_error(error);
    g_auto(GStrv) env = ov_region_recorder_environment(recorder, command.env);
    ov_words_add(&env, "OMP_WAIT_POLICY=passive"); /* spinning is slow on a loaded machine */
    command.env = env;
    command.timeout_s = 60;
    RegionRun *run = g_new0(RegionRun, 1);
    run->output = ov_process_capture(fixture->host, &command, &run->ending, &error);
    assert_no_error(error);
    run->journals = copy_journals(fixture, env);
    run->regions = g_ptr_array_new_with_free_func(ov_region_type.free);
    run->warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
    run->summary =
        ov_region_recorder_collect(recorder, command.argv[0], run->regions, run->warnings);
    return run;
}

static long line_of(const char *path, const char *tag)
{
    g_autofree char *text = read_file(path);
    g_autofree char *pattern = g_strdup_printf("@%s\\b", tag);
    g_auto(GStrv) lines = g_strsplit(text, "\n", -1);
    for (long i = 0; lines[i]; i++) {
        if (g_regex_match_simple(pattern, lines[i], 0, 0)) {
            return i + 1;
        }
    }
    fail_msg("%s has no tag %s", path, tag);
    abort();
}

static const void *only_match(const GPtrArray *matches, const char *tag, const GString *lines)
{
    if (matches->len != 1) {
        fail_msg("%u rows for @%s; there are lines%s", matches->len, tag, lines->str);
        abort();
    }
    return matches->pdata[0];
}

const OvRegion *region_tagged(const RegionRun *run, const char *source, const char *tag)
{
    g_autofree char *path = test_program(source);
    long line = line_of(path, tag);
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    g_autoptr(GString) lines = g_string_new("");
    for (guint i = 0; i < run->regions->len; i++) {
        OvRegion *region = run->regions->pdata[i];
        g_string_append_printf(lines, " %ld", region->line);
        if (region->line == line && g_str_equal(region->file, path)) {
            g_ptr_array_add(matches, region);
        }
    }
    return only_match(matches, tag, lines);
}

const OvBarrier *barrier_tagged(const OvRegion *region, const char *tag, OvBarrierKind kind)
{
    long line = line_of(region->file, tag);
    g_autoptr(GPtrArray) matches = g_ptr_array_new();
    g_autoptr(GString) lines = g_string_new("");
    for (guint i = 0; i < region->barriers->len; i++) {
        OvBarrier *barrier = region->barriers->pdata[i];
        g_string_append_printf(lines, " %ld (kind %d)", barrier->line, barrier->kind);
        if (barrier->line == line && barrier->kind == kind) {
            g_ptr_array_add(matches, barrier);
        }
    }
    return only_match(matches, tag, lines);
}
