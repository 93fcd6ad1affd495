#include "engine/project/executable.h"

#include "base/files.h"
#include "base/words.h"
#include "binary/marks.h"
#include "binary/module.h"
#include "engine/project/shim.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_PROGRAMS_TOLD = 6,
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
    g_auto(GStrv) names = NULL;
    for (size_t i = 0; project->programs[i] && i < MOST_PROGRAMS_TOLD; i++) {
        g_autofree char *name = ov_workload_relative(project->program, project->programs[i]);
        ov_words_addf(&names, "%s%s", *name == '/' ? "" : "./", name);
    }
    return g_strjoinv(", ", names);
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

static char *strange_library(const OvProject *project, pid_t pid)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/maps", pid);
    g_autofree char *maps = NULL;
    g_auto(
        GStrv) lines = g_strsplit(g_file_get_contents(path, &maps, NULL, NULL) ? maps : "", "\n", -1);
    for (char **line = lines; *line; line++) {
        const char *file = strchr(*line, '/');
        if (file && is_stranger(project, project->libraries, file)) {
            return g_strdup(file);
        }
    }
    return NULL;
}

static GStrv look_out(void *context, OvArrival *arrival)
{
    Lookout *lookout = context;
    const OvProject *project = lookout->project;
    char *built = program_at(project, arrival->executable);
    if (!lookout->started && !lookout->stranger) {
        if (built && (!lookout->wants_openmp || has_openmp(project, OV_WORDS(built)))) {
            lookout->started = built;
            lookout->stranger = strange_library(project, arrival->pid);
        } else if (is_stranger(project, project->programs, arrival->executable)) {
            lookout->stranger = g_strdup(arrival->executable);
        }
    }
    return lookout->started || lookout->stranger ? ov_order_exit(1, NULL) : NULL;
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

bool ov_project_confirm_executable(OvProject *project, double timeout_s, GError **error)
{
    g_autofree char *file = first_word_file(project);
    bool is_direct = file && program_at(project, file);
    if ((is_direct && !project->libraries) ||
        (is_static(project) && is_named(project, project->executable))) {
        return true;
    }
    Lookout lookout = {project, !is_direct && has_openmp(project, project->programs)};
    g_autoptr(GError) cause = NULL;
    bool watched = watch_run(&lookout, timeout_s, &cause);
    g_autofree char *stranger = lookout.stranger;
    g_autofree char *built = built_programs(project);
    if (g_error_matches(cause, OV_ERROR, OV_ERROR_INTERRUPTED)) {
        g_propagate_error(error, g_steal_pointer(&cause));
        return false;
    }
    if (stranger) {
        return ov_fail(error, OV_ERROR_USAGE,
                       "--run uses %s and not the one that the build makes, so all variants would "
                       "run alike. Name the project's files by relative paths, in --run and in "
                       "PATH and LD_LIBRARY_PATH; the build made %s",
                       stranger, built);
    }
    if (lookout.started) {
        choose(project, lookout.started);
    }
    g_autofree char *tail = watched ? ov_log_tail(project->log, LAST_WORDS_LINES) : NULL;
    const char *words = tail ? tail : cause->message;
    return lookout.started || is_direct ||
           ov_fail(error, OV_ERROR_USAGE,
                   "--run did not start what the build made; name that by its path: %s%s%s", built,
                   *words ? "\n" : "", words);
}
