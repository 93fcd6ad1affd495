/* `git status` runs a repository's filters and file monitor, and rewrites its index. So it is asked
 * through a stand-in with no settings, which borrows the objects and has a copy of the index. */
#include "engine/git_state.h"

#include "base/files.h"
#include "base/process.h"
#include "base/words.h"

#include <stdlib.h>
#include <string.h>

static const double TIMEOUT_S = 3;

enum {
    SHA1_DIGITS = 40,
};

/* The lines that LOCATE prints. */
enum {
    TOP,
    OBJECTS,
    INDEX,
    COMMIT,
    ANSWERS,
};
static char *const LOCATE[] = {"rev-parse",  "--show-toplevel", "--git-path", "objects",
                               "--git-path", "index",           "--verify",   "HEAD",
                               NULL};

/* The lines that it printed; NULL if it failed. */
static GStrv ask_git(OvHost *host, const char *directory, char *const *settings,
                     char *const *arguments)
{
    g_auto(GStrv) argv = g_strdupv(OV_WORDS("git", "--no-pager", "--literal-pathspecs"));
    ov_words_extend(&argv, arguments);
    g_auto(GStrv) env = NULL;
    g_auto(GStrv) inherited = g_listenv();
    for (char **name = inherited; *name; name++) {
        if (g_str_has_prefix(*name, "GIT_") && !g_str_equal(*name, "GIT_CEILING_DIRECTORIES")) {
            ov_words_add(&env, *name);
        }
    }
    ov_words_extend(&env, settings);
    g_autofree char *scratch = ov_host_make_directory(host, "git", NULL);
    g_autofree char *output = scratch ? g_build_filename(scratch, "output", NULL) : NULL;
    OvCommand command = {.argv = argv,
                         .env = env,
                         .directory = directory,
                         .stdout_path = output,
                         .timeout_s = TIMEOUT_S};
    OvExit ending = {0};
    g_autofree char *text = NULL;
    bool answered = output && ov_process_run(host, &command, &ending, NULL) && !ending.timed_out &&
                    ending.code == 0 && g_file_get_contents(output, &text, NULL, NULL);
    return answered ? g_strsplit(g_strchomp(text), "\n", -1) : NULL;
}

static bool put_file(const char *directory, const char *name, const char *text)
{
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_file_set_contents_full(path, text, -1, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
}

/* The environment that selects the stand-in; NULL if it cannot be made. */
static GStrv make_stand_in(OvHost *host, const char *directory, char *const *repository)
{
    g_autofree char *home = ov_host_make_directory(host, "git", NULL);
    if (!home) {
        return NULL;
    }
    g_autofree char *config =
        g_strconcat("[core]\nfileMode = false\n",
                    strlen(repository[COMMIT]) > SHA1_DIGITS
                        ? "repositoryFormatVersion = 1\n[extensions]\nobjectFormat = sha256\n"
                        : "",
                    NULL);
    g_autofree char *refs = g_build_filename(home, "refs", NULL);
    g_autofree char *copy = g_build_filename(home, "index", NULL);
    g_autofree char *index = g_build_filename(directory, repository[INDEX], NULL);
    g_autofree char *objects = g_build_filename(directory, repository[OBJECTS], NULL);
    if (!ov_directory_make(refs, NULL) || !put_file(home, "HEAD", repository[COMMIT]) ||
        !put_file(home, "config", config) ||
        !ov_file_copy(g_path_is_absolute(repository[INDEX]) ? repository[INDEX] : index, copy,
                      NULL)) {
        return NULL;
    }
    GStrv settings = g_strdupv(OV_WORDS("GIT_CONFIG_NOSYSTEM=1", "XDG_CONFIG_HOME"));
    ov_words_addf(&settings, "HOME=%s", home);
    ov_words_addf(&settings, "GIT_DIR=%s", home);
    ov_words_addf(&settings, "GIT_WORK_TREE=%s", repository[TOP]);
    ov_words_addf(&settings, "GIT_OBJECT_DIRECTORY=%s",
                  g_path_is_absolute(repository[OBJECTS]) ? repository[OBJECTS] : objects);
    return settings;
}

static long count_changes(OvHost *host, const OvWorkload *program, const char *directory,
                          char *const *repository)
{
    g_auto(GStrv) settings = make_stand_in(host, directory, repository);
    g_auto(GStrv) changed = settings ? ask_git(host, repository[TOP], settings,
                                       OV_WORDS("status", "--porcelain", "--untracked=no",
                                                "--ignore-submodules=all"))
                             : NULL;
    if (!changed) {
        return OV_UNKNOWN;
    }
    g_autofree char *inside = g_strconcat(repository[TOP], "/", NULL);
    g_auto(GStrv) question = g_strdupv(OV_WORDS("ls-files", "--others", "--"));
    size_t without_sources = ov_words_count(question);
    for (char **source = program->sources; source && *source; source++) {
        g_autofree char *given = g_canonicalize_filename(*source, program->directory);
        g_autofree char *path = realpath(given, NULL);
        if (path && g_str_has_prefix(path, inside)) {
            ov_words_add(&question, path + strlen(inside));
        }
    }
    if (ov_words_count(question) == without_sources) {
        return (long)ov_words_count(changed);
    }
    g_auto(GStrv) untracked = ask_git(host, repository[TOP], settings, question);
    return untracked ? (long)(ov_words_count(changed) + ov_words_count(untracked)) : OV_UNKNOWN;
}

OvGitState *ov_git_state_of(OvHost *host, const OvWorkload *program)
{
    g_autofree char *main_source = ov_words_contain(program->sources, program->name)
                                       ? g_canonicalize_filename(program->name, program->directory)
                                       : NULL;
    g_autofree char *directory =
        main_source ? g_path_get_dirname(main_source) : g_strdup(program->directory);
    g_auto(GStrv) repository = ask_git(host, directory, NULL, LOCATE);
    if (ov_words_count(repository) != ANSWERS) {
        return NULL;
    }
    OvGitState *state = ov_git_state_new();
    state->top = g_strdup(repository[TOP]);
    state->commit = g_strdup(repository[COMMIT]);
    state->changed_files = count_changes(host, program, directory, repository);
    return state;
}
