#include "engine/project/project.h"

#include "base/files.h"
#include "base/words.h"
#include "binary/marks.h"
#include "engine/project/copy.h"
#include "engine/project/make_recipes.h"
#include "engine/project/names.h"
#include "engine/project/units.h"
#include "model/warning.h"
#include "toolchain/sources.h"

#include <stdlib.h>
#include <string.h>

enum {
    FAILURE_LINES = 20,
};

OvProject *ov_project_new(OvHost *host, OvWorkload *program, GError **error)
{
    g_autofree char *shelf = ov_host_make_directory(host, "shelf", error);
    if (!shelf) {
        return NULL;
    }
    if (!g_regex_match_simple("^[\\w./+@\\x80-\\xff-]+$", shelf, G_REGEX_RAW, 0)) {
        ov_fail(error, OV_ERROR_SYSTEM,
                "builds break on the spaces or signs in the path of the private copy, %s; set "
                "TMPDIR to a directory with a plain name",
                shelf);
        return NULL;
    }
    OvProject *project = g_new0(OvProject, 1);
    project->host = host;
    project->surveyed = time(NULL);
    project->program = program;
    project->log = g_build_filename(shelf, "log", NULL);
    project->shelf = g_steal_pointer(&shelf);
    project->partial = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    project->compiled = g_hash_table_new(g_str_hash, g_str_equal);
    project->units = g_ptr_array_new_with_free_func(ov_unit_type.free);
    if (!ov_project_survey(host, program, &project->trees, error) ||
        !ov_existing_prepare(program, error)) {
        g_clear_pointer(&project, ov_project_free);
    }
    return project;
}

void ov_project_free(OvProject *project)
{
    if (!project) {
        return;
    }
    g_strfreev(project->trees.places);
    g_clear_pointer(&project->trees.items, g_ptr_array_unref);
    g_free(project->shelf);
    g_free(project->log);
    g_clear_pointer(&project->invocations, g_ptr_array_unref);
    g_hash_table_unref(project->compiled);
    g_ptr_array_unref(project->units);
    g_free(project->driver);
    g_strfreev(project->tuning);
    g_strfreev(project->own);
    g_strfreev(project->programs);
    g_strfreev(project->libraries);
    g_free(project->cmake_directory);
    g_free(project->cmake_cache);
    g_free(project->executable);
    g_hash_table_unref(project->partial);
    g_free(project->rebuild);
    ov_make_variables_free(project->make_variables);
    g_free(project);
}

/* Hands the call at `index` to the one that compiles its output, if it only preprocesses. */
static bool join_compilation(GPtrArray *calls, guint index)
{
    const OvInvocation *call = calls->pdata[index];
    bool preprocesses =
        call->output && ov_words_count(call->sources) == 1 && ov_words_contain(call->argv, "-E");
    for (guint i = index + 1; preprocesses && i < calls->len; i++) {
        OvInvocation *later = calls->pdata[i];
        if (!later->preprocessing && ov_words_equal(later->sources, OV_WORDS(call->output))) {
            later->preprocessing = g_ptr_array_steal_index(calls, index);
            return true;
        }
    }
    return false;
}

GPtrArray *ov_project_run_build(OvProject *project, const char *command, OvBuildPlan *plan,
                                double timeout_s, OvExit *ending, GError **error)
{
    plan->relocation = ov_workdir_relocation(project->workdir);
    g_autofree char *relocated = ov_relocate(plan->relocation, command);
    g_autofree char *temporary = ov_host_make_directory(project->host, "temporary", error);
    g_autofree char *setting = g_strconcat("TMPDIR=", temporary, NULL);
    OvCommand shell = {.argv = OV_WORDS("/bin/sh", "-c", relocated),
                       .env = OV_WORDS(setting),
                       .directory = ov_workdir_path(project->workdir),
                       .stdout_path = project->log,
                       .stderr_path = project->log,
                       .timeout_s = timeout_s};
    GPtrArray *calls =
        temporary ? ov_direct_build(project->host, &shell, plan, ending, error) : NULL;
    for (guint i = calls ? calls->len : 0; i-- > 0;) {
        const OvInvocation *call = calls->pdata[i];
        if (!call->succeeded || ov_invocation_is_probe(call) ||
            (call->purpose == OV_INVOKED_TO_ASK && !join_compilation(calls, i))) {
            g_ptr_array_remove_index(calls, i);
        }
    }
    if (temporary) {
        ov_tree_remove(temporary);
    }
    return calls;
}

char *ov_project_build_failure(const OvProject *project, const OvExit *ending)
{
    g_autofree char *how = ov_exit_describe(ending);
    g_autofree char *tail = ov_log_tail(project->log, FAILURE_LINES);
    g_autofree char *words = ov_unrelocate(ov_workdir_relocation(project->workdir), tail);
    return g_strdup_printf("`%s` %s%s%s", project->program->build, how, *words ? ":\n" : "", words);
}

static const OvLayer *lift(OvProject *project, const char *pattern, GError **error)
{
    g_autoptr(GRegex) wanted = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    return ov_mirror_lift(ov_workdir_mirror(project->workdir), wanted, error);
}

const OvLayer *ov_project_lift_runnable(OvProject *project, GError **error)
{
    return lift(project, "^(?!.*(/CMakeFiles/|\\.(o|obj|lo|a|s?mod|d|Pl?o|[gp]ch)$))", error);
}

char *ov_project_own_path(const OvProject *project, const char *copy)
{
    g_autofree char *real = realpath(copy, NULL);
    g_autofree char *canonical = g_canonicalize_filename(real ? real : copy, "/");
    g_autofree char *own = ov_unrelocate(ov_workdir_relocation(project->workdir), canonical);
    g_autofree char *generated = g_strconcat(ov_layer_root(project->everything), own, NULL);
    if (g_str_equal(own, canonical)) {
        return g_strdup(copy);
    }
    return g_file_test(generated, G_FILE_TEST_IS_REGULAR) ? g_steal_pointer(&generated)
                                                          : g_steal_pointer(&own);
}

static bool fail_first_build(const OvProject *project, const OvExit *ending, GError **error)
{
    g_autofree char *failure = ov_project_build_failure(project, ending);
    g_autofree char *copied = g_strjoinv(", ", project->trees.places);
    return ending->timed_out
               ? ov_fail(error, OV_ERROR_PROGRAM, "%s\nRaise --budget if that is usual.", failure)
               : ov_fail(error, OV_ERROR_PROGRAM,
                         "%s\nIt ran in a private copy of %s. If it works in place, name the other "
                         "directories that it needs with --input.",
                         failure, copied);
}

static void list_products(OvProject *project, const GPtrArray *written)
{
    for (guint i = 0; i < written->len; i++) {
        const char *path = written->pdata[i];
        g_autofree char *copy = ov_mirror_path(ov_workdir_mirror(project->workdir), path);
        g_auto(OvMarks) marks = strstr(path, "/CMakeFiles/") ? (OvMarks){0} : ov_marks_of(copy);
        if (marks.is_program || marks.is_library) {
            ov_words_add(marks.is_program ? &project->programs : &project->libraries, path);
        }
    }
}

static void note_build_system(OvProject *project)
{
    const OvInvocation *last = project->invocations->pdata[project->invocations->len - 1];
    const char *scratch = ov_mirror_scratch(ov_workdir_mirror(project->workdir));
    g_autofree char *directory = g_strdup(last->directory);
    while (ov_path_is_within(directory, scratch) && !project->cmake_cache &&
           !project->is_configured) {
        g_autofree char *below = directory;
        g_autofree char *cache = g_build_filename(below, "CMakeCache.txt", NULL);
        g_autofree char *status = g_build_filename(below, "config.status", NULL);
        g_autofree char *text = NULL;
        if (g_file_get_contents(cache, &text, NULL, NULL)) {
            project->cmake_cache = ov_unrelocate(ov_workdir_relocation(project->workdir), text);
            project->cmake_directory =
                ov_unrelocate(ov_workdir_relocation(project->workdir), below);
        }
        project->is_configured = g_file_test(status, G_FILE_TEST_EXISTS);
        directory = g_path_get_dirname(below);
    }
}

static void add_name(const OvProject *project, GPtrArray *names, const char *copy)
{
    g_autofree char *own = ov_unrelocate(ov_workdir_relocation(project->workdir), copy);
    g_ptr_array_add(names, ov_workload_relative(project->program, own));
}

/* The files that a link reads, those behind -l among them. */
static GStrv linked_files(const OvInvocation *link)
{
    GStrv files = g_strdupv(link->other_inputs);
    for (char *const *folder = link->argv; *folder; folder++) {
        for (char *const *name = link->argv; g_str_has_prefix(*folder, "-L") && *name; name++) {
            g_autofree char *path = g_canonicalize_filename(*folder + 2, link->directory);
            if (g_str_has_prefix(*name, "-l")) {
                ov_words_addf(&files, "%s/lib%s.a", path, *name + 2);
                ov_words_addf(&files, "%s/lib%s.so", path, *name + 2);
            }
        }
    }
    return files;
}

static bool is_output(const GPtrArray *invocations, const char *object)
{
    const char *name = strrchr(object, '/');
    for (guint i = 0; i < invocations->len; i++) {
        const OvInvocation *call = invocations->pdata[i];
        /* Objects get moved, and a call with several sources names none of its own. */
        if (!call->output || g_str_has_suffix(call->output, name)) {
            return true;
        }
    }
    return false;
}

static void warn_of_unreached(const OvProject *project, const GPtrArray *written,
                              GPtrArray *warnings)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (guint i = 0; i < project->invocations->len; i++) {
        g_auto(GStrv) files = linked_files(project->invocations->pdata[i]);
        for (char **file = files; file && *file; file++) {
            if (ov_is_left_over(*file)) {
                add_name(project, names, *file);
            }
        }
    }
    for (guint i = 0; i < written->len; i++) {
        const char *path = written->pdata[i];
        if (g_regex_match_simple("^(?!.*/CMakeFiles/(?!.*\\.dir/)).*\\.o$", path, G_REGEX_RAW, 0) &&
            !is_output(project->invocations, path)) {
            add_name(project, names, path);
        }
    }
    g_autofree char *list = ov_names_phrase(names);
    if (list) {
        ov_warn(warnings, "not_rebuilt",
                "no compiler was seen to make %s, so that code is the same in every variant. If "
                "the project has its source, let --build clean first and keep LD_PRELOAD",
                list);
    }
}

static bool has_built(const OvProject *project, GError **error)
{
    const char *command = project->program->build;
    if (project->units->len == 0) {
        return ov_fail(error, OV_ERROR_PROGRAM,
                       "`%s` ran no C, C++ or Fortran compiler that could be seen, so no flags can "
                       "reach the program. It must rebuild what is out of date or clean first, as "
                       "in --build 'make clean && make'; compile on this computer; and keep "
                       "LD_PRELOAD, which `env -i` and `sudo` do not",
                       command);
    }
    return project->programs ||
           ov_fail(error, OV_ERROR_PROGRAM,
                   "`%s` linked no program in the private copy; add the target that does, and keep "
                   "its output within the project",
                   command);
}

bool ov_project_open(OvProject *project, OvRunner *runner, const OvCatalog *catalog,
                     double timeout_s, GPtrArray *warnings, GError **error)
{
    OvWorkdir *workdir = project->workdir = ov_runner_workdir(runner);
    if (!ov_project_prepare_copy(workdir, project->program, &project->trees, error) ||
        !ov_workdir_reset(workdir, NULL, error)) {
        return false;
    }
    /* One build then serves both the baseline's timing and its profile. */
    OvBuildPlan plan = {.adds_debug_information = true, .shelf = project->shelf};
    plan.override.added = project->program->cflags;
    plan.override.link_flags = project->program->ldflags;
    OvExit ending;
    project->invocations =
        ov_project_run_build(project, project->program->build, &plan, timeout_s, &ending, error);
    if (!project->invocations || (ending.code != 0 && !fail_first_build(project, &ending, error))) {
        return false;
    }
    project->build_s = ending.wall_s;
    g_autoptr(GPtrArray) written = ov_mirror_written(ov_workdir_mirror(workdir), error);
    if (!written || !(project->everything = lift(project, "", error)) ||
        !(project->runnable = ov_project_lift_runnable(project, error))) {
        return false;
    }
    list_products(project, written);
    ov_project_list_units(project);
    if (!has_built(project, error)) {
        return false;
    }
    note_build_system(project);
    warn_of_unreached(project, written, warnings);
    return ov_project_describe_program(project, catalog, warnings, error);
}
