#include "engine/project/executable.h"

#include "base/files.h"
#include "base/words.h"
#include "binary/marks.h"
#include "binary/module.h"
#include "engine/project/copy.h"
#include "engine/project/names.h"
#include "engine/project/trespass.h"

#include <stdlib.h>
#include <string.h>

enum {
    LAST_WORDS_LINES = 8,
};

static char *kept_path(const OvProject *project, const char *path)
{
    return g_strconcat(ov_layer_root(project->runnable), path, NULL);
}

static bool has_openmp(const OvProject *project, char *const *paths)
{
    bool found = false;
    for (; !found && paths && *paths; paths++) {
        g_autofree char *kept = kept_path(project, *paths);
        g_auto(OvMarks) marks = ov_marks_of(kept);
        found = marks.uses_openmp;
    }
    return found;
}

static void choose(OvProject *project, char *path)
{
    g_autofree char *kept = kept_path(project, path);
    g_autoptr(OvModule) module = ov_module_open(kept, NULL);
    g_free(project->executable);
    g_free(project->program->name);
    project->executable = g_strdup(path);
    project->program->name = g_path_get_basename(path);
    project->has_debug_information = module && ov_module_has_debug_info(module);
    project->uses_openmp =
        has_openmp(project, OV_WORDS(path)) || has_openmp(project, project->libraries);
}

static char *built_programs(const OvProject *project)
{
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    for (size_t i = 0; project->programs[i]; i++) {
        g_autofree char *name = ov_workload_relative(project->program, project->programs[i]);
        g_ptr_array_add(names, g_strconcat(*name == '/' ? "" : "./", name, NULL));
    }
    return ov_names_phrase(names);
}

/* The file in the copy that the first word of --run names; NULL if there is none. */
static char *first_word_file(const OvProject *project)
{
    g_autofree char *word =
        ov_relocate(ov_workdir_relocation(project->workdir), project->program->executable);
    g_autofree char *path =
        strchr(word, '/') ? g_canonicalize_filename(word, ov_workdir_path(project->workdir)) : NULL;
    return path ? realpath(path, NULL) : g_find_program_in_path(word);
}

static char *program_at(const OvProject *project, const char *copy)
{
    g_autofree char *own = ov_unrelocate(ov_workdir_relocation(project->workdir), copy);
    for (char **path = project->programs; *path && !g_str_equal(own, copy); path++) {
        if (g_str_equal(*path, own)) {
            return *path;
        }
    }
    return NULL;
}

static bool is_named(const OvProject *project, const char *path)
{
    return strstr(project->program->run, strrchr(path, '/') + 1) != NULL;
}

bool ov_project_guess_executable(OvProject *project, GError **error)
{
    g_autofree char *file = first_word_file(project);
    char *guess = file ? program_at(project, file) : NULL;
    if (!file && strchr(project->program->executable, '/')) {
        g_autofree char *built = built_programs(project);
        return ov_fail(error, OV_ERROR_USAGE,
                       "--run: there is no %s after the build, which made %s",
                       project->program->executable, built);
    }
    for (char **path = project->programs; !guess && *path; path++) {
        guess = is_named(project, *path) ? *path : NULL;
    }
    choose(project, guess ? guess : *project->programs);
    return true;
}

typedef struct {
    OvProject *project;
    bool wants_openmp; /* a script may first run tools that the project has built too */
    char *started;     /* one of the project's programs */
    char *stranger;    /* a namesake of one of its files, from elsewhere */
    char *written;     /* a file of the user's that it opened to write */
    bool compiles;
} Lookout;

static bool is_stranger(const OvProject *project, char *const *built, const char *file)
{
    for (; built && *built; built++) {
        if (g_str_has_suffix(file, strrchr(*built, '/')) &&
            !ov_path_is_within(file, ov_mirror_scratch(ov_workdir_mirror(project->workdir)))) {
            return true;
        }
    }
    return false;
}

/* The user once copied it there, and the build does not. */
static bool is_old_copy(const OvProject *project, const char *file)
{
    for (char **built = project->libraries; built && *built; built++) {
        const char *name = strrchr(*built, '/');
        const char *ending = strstr(name, ".so");
        if (ending && strncmp(strrchr(file, '/'), name, ending - name + strlen(".so")) == 0) {
            return ov_is_left_over(file);
        }
    }
    return false;
}

static bool is_compilation(const OvShimArrival *arrival)
{
    if (ov_driver_language(arrival->executable) == OV_LANGUAGE_COUNT) {
        return false;
    }
    g_autoptr(
        OvInvocation) call = ov_invocation_new(arrival->executable, arrival->directory, arrival->argv);
    return call->sources && ov_invocation_builds(call);
}

static char *strange_library(const OvProject *project, pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *maps = NULL;
    g_auto(
        GStrv) lines = g_strsplit(g_file_get_contents(path, &maps, NULL, NULL) ? maps : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *file = strchr(*line, '/');
        if (file &&
            (is_stranger(project, project->libraries, file) || is_old_copy(project, file))) {
            return ov_unrelocate(ov_workdir_relocation(project->workdir), file);
        }
    }
    return NULL;
}

static bool has_seen_enough(const Lookout *lookout)
{
    return lookout->started || lookout->stranger || lookout->written || lookout->compiles;
}

static GStrv look_out(void *context, OvShimArrival *arrival)
{
    Lookout *lookout = context;
    const OvProject *project = lookout->project;
    const OvRelocation *relocation = ov_workdir_relocation(project->workdir);
    if (!*arrival->executable) {
        g_autofree char *copy = ov_copy_to_write(relocation, arrival);
        if (copy && !lookout->written) {
            lookout->written = ov_unrelocate(relocation, copy);
        }
        return copy ? ov_order_open(copy) : NULL;
    }
    char *built = program_at(project, arrival->executable);
    if (!has_seen_enough(lookout)) {
        if (built && (!lookout->wants_openmp || has_openmp(project, OV_WORDS(built)))) {
            lookout->started = built;
            lookout->stranger = strange_library(project, arrival->pid);
        } else if (is_stranger(project, project->programs, arrival->executable)) {
            lookout->stranger = g_strdup(arrival->executable);
        } else {
            lookout->compiles = is_compilation(arrival);
        }
    }
    return has_seen_enough(lookout) ? ov_order_exit(1, NULL) : NULL;
}

static bool watch_run(Lookout *lookout, double timeout_s, GError **error)
{
    OvProject *project = lookout->project;
    const OvRelocation *relocation = ov_workdir_relocation(project->workdir);
    g_auto(GStrv) words = g_strdupv(OV_WORDS(project->program->executable));
    g_auto(GStrv) arguments = ov_words_for_split(ov_workdir_arguments(project->workdir), 1, 1);
    ov_words_extend(&words, arguments);
    g_auto(GStrv) argv = ov_relocate_words(relocation, words);
    g_auto(GStrv) env = ov_relocate_environment(relocation);
    g_autofree char *scratch = ov_host_helper_path(project->host, "");
    ov_words_addf(&env, "TMPDIR=%s", scratch);
    g_autofree char *kept = kept_path(project, project->executable);
    OvCommand command = {.argv = argv,
                         .env = env,
                         .directory = ov_workdir_path(project->workdir),
                         .stdout_path = project->log,
                         .stderr_path = project->log,
                         .timeout_s = timeout_s,
                         .runs_program = true};
    OvExit ending;
    return ov_workdir_reset(project->workdir, kept, error) &&
           ov_shim_run(project->host, &command, look_out, lookout, &ending, error);
}

/* The shim cannot see into such a program. */
static bool is_static(const OvProject *project)
{
    g_autofree char *kept = kept_path(project, project->executable);
    g_auto(OvMarks) marks = ov_marks_of(kept);
    return !marks.is_dynamic;
}

static bool saw_no_fault(const Lookout *lookout, const char *built, GError **error)
{
    if (lookout->written) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "--run would write to %s, in your own tree; let it use a relative path, "
                       "which stays in the private copy",
                       lookout->written);
    }
    if (lookout->compiles) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "--run compiles, with flags of its own, so all variants would run alike. "
                       "Leave that to --build, and start the program itself: %s",
                       built);
    }
    return !lookout->stranger ||
           ov_fail(error, OV_ERROR_USAGE,
                   "--run uses %s and not the one that the build makes, so all variants would "
                   "run alike. Name the project's files by relative paths, in --run and in "
                   "PATH and LD_LIBRARY_PATH, and let --build make any copies; the build made %s",
                   lookout->stranger, built);
}

bool ov_project_confirm_executable(OvProject *project, double timeout_s, GError **error)
{
    g_autofree char *file = first_word_file(project);
    bool is_direct = project->is_run_directly = file && program_at(project, file);
    if (is_direct && (!project->libraries || is_static(project))) {
        return true;
    }
    Lookout lookout = {project, !is_direct && has_openmp(project, project->programs)};
    g_autoptr(GError) cause = NULL;
    bool watched = watch_run(&lookout, timeout_s, &cause);
    g_autofree char *built = built_programs(project);
    bool is_interrupted = g_error_matches(cause, OV_ERROR, OV_ERROR_INTERRUPTED);
    bool is_sound = !is_interrupted && saw_no_fault(&lookout, built, error);
    g_free(lookout.stranger);
    g_free(lookout.written);
    if (is_interrupted) {
        g_propagate_error(error, g_steal_pointer(&cause));
    }
    if (!is_sound) {
        return false;
    }
    if (lookout.started) {
        choose(project, lookout.started);
    }
    g_autofree char *tail = watched ? ov_log_tail(project->log, LAST_WORDS_LINES) : NULL;
    g_autofree char *words =
        ov_unrelocate(ov_workdir_relocation(project->workdir), tail ? tail : cause->message);
    return lookout.started || is_direct ||
           (is_static(project) && is_named(project, project->executable)) ||
           ov_fail(error, OV_ERROR_USAGE,
                   "--run did not start what the build made; name that by its path: %s%s%s", built,
                   *words ? "\n" : "", words);
}
