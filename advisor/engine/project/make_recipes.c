#include "engine/project/make_recipes.h"

#include "base/words.h"
#include "engine/project/build_command.h"
#include "engine/project/rehearsal.h"

#include <string.h>

static char *const *const USUAL_NAMES = OV_WORDS("CFLAGS", "CXXFLAGS", "FFLAGS", "FCFLAGS");

typedef enum {
    HOLDS_COMPILER,
    HOLDS_TUNING,
    IS_USUAL, /* for flags, whatever it holds */
} Role;

typedef struct {
    char *name, *value;
    Role role;
    bool is_used;        /* a change of it reaches the compiler, and no better one does */
    OvLanguage language; /* of the driver that it reaches */
} Variable;

struct OvMakeVariables {
    GArray *all; /* Variable */
};

static void variable_clear(void *data)
{
    g_free(((Variable *)data)->name);
    g_free(((Variable *)data)->value);
}

void ov_make_variables_free(OvMakeVariables *variables)
{
    if (variables) {
        g_array_unref(variables->all);
        g_free(variables);
    }
}

static bool holds_tuning(const OvProject *project, char *const *words)
{
    for (; *words; words++) {
        if (g_str_has_prefix(*words, "-O") || ov_words_contain(project->tuning, *words)) {
            return true;
        }
    }
    return false;
}

/* Behind ccache, if that is there. */
static char **driver_word(GStrv words)
{
    return words + (words[0] && words[1] && g_str_has_suffix(words[0], "ccache"));
}

static void consider(const OvProject *project, GArray *all, const char *name, const char *value)
{
    for (guint i = 0; i < all->len; i++) {
        if (g_str_equal(g_array_index(all, Variable, i).name, name)) {
            return;
        }
    }
    g_auto(GStrv) words = g_strsplit_set(value, " \t", -1);
    bool is_compiler = *words && ov_driver_language(*driver_word(words)) != OV_LANGUAGE_COUNT;
    bool is_tuning = holds_tuning(project, words);
    if (is_compiler || is_tuning || ov_words_contain(USUAL_NAMES, name)) {
        Variable variable = {g_strdup(name),
                             ov_unrelocate(ov_workdir_relocation(project->workdir), value),
                             is_compiler ? HOLDS_COMPILER
                             : is_tuning ? HOLDS_TUNING
                                         : IS_USUAL};
        g_array_append_val(all, variable);
    }
}

/* make prints each variable as its makefiles leave it. */
static void list_candidates(OvProject *project, GArray *all)
{
    g_autofree char *question =
        ov_step_extend(project->program->build, OV_STEP_MAKE, OV_WORDS("-pq"));
    g_autoptr(GPtrArray) calls = ov_rehearse(project, question, NULL);
    g_autofree char *answer = NULL;
    g_autoptr(GRegex) definition =
        g_regex_new("^(?!MAKE|MFLAGS)(\\w+) :?= ?(.*)$", G_REGEX_RAW | G_REGEX_MULTILINE, 0, NULL);
    g_autoptr(GMatchInfo) match = NULL;
    g_regex_match(definition,
                  calls && g_file_get_contents(project->log, &answer, NULL, NULL) ? answer : "", 0,
                  &match);
    for (; g_match_info_matches(match); g_match_info_next(match, NULL)) {
        g_autofree char *name = g_match_info_fetch(match, 1);
        g_autofree char *value = g_match_info_fetch(match, 2);
        consider(project, all, name, g_strstrip(value));
    }
    for (char *const *name = USUAL_NAMES; *name; name++) {
        consider(project, all, *name, "");
    }
}

static bool is_marked(const OvInvocation *call, guint index)
{
    g_autofree char *mark = g_strdup_printf("-DOVADVISE_VARIABLE_%u", index);
    return ov_words_contain(call->argv, mark);
}

static void note_used(GArray *all, const OvInvocation *call)
{
    bool has_tuning = false;
    for (Role role = HOLDS_COMPILER; role <= IS_USUAL; role++) {
        for (guint i = 0; i < all->len; i++) {
            Variable *variable = &g_array_index(all, Variable, i);
            if (variable->role == role && is_marked(call, i) &&
                !(role == IS_USUAL && (has_tuning || !call->sources))) {
                variable->is_used = true;
                variable->language = call->language;
                has_tuning |= role != HOLDS_COMPILER;
            }
        }
    }
}

/* Many makefiles hold flags for compilers that they do not use. Each candidate gets a macro of its
 * own, to see which arrive. */
static OvMakeVariables *find_variables(OvProject *project, const char *command)
{
    GArray *all = g_array_new(FALSE, FALSE, sizeof(Variable));
    g_array_set_clear_func(all, variable_clear);
    list_candidates(project, all);
    g_auto(GStrv) marked = NULL;
    for (guint i = 0; i < all->len; i++) {
        const Variable *variable = &g_array_index(all, Variable, i);
        ov_words_addf(&marked, "%s=%s -DOVADVISE_VARIABLE_%u", variable->name, variable->value, i);
    }
    g_autofree char *trial = ov_step_extend(command, OV_STEP_MAKE, marked);
    g_autoptr(GPtrArray) calls = ov_rehearse(project, trial, NULL);
    for (guint i = 0; calls && i < calls->len; i++) {
        note_used(all, calls->pdata[i]);
    }
    return g_memdup2(&(OvMakeVariables){all}, sizeof(OvMakeVariables));
}

char *ov_flags_text_changed(const char *value, const OvOverride *override, char *const *added)
{
    g_auto(GStrv) words = g_strsplit_set(value, " \t", -1);
    bool sets_level = false;
    for (char **flag = override->added; flag && *flag; flag++) {
        sets_level |= g_str_has_prefix(*flag, "-O");
    }
    g_auto(GStrv) kept = g_new0(char *, 1);
    for (char **word = words; *word; word++) {
        if (**word && !ov_words_contain(override->dropped, *word) &&
            !(sets_level && g_str_has_prefix(*word, "-O"))) {
            ov_words_add(&kept, *word);
        }
    }
    for (; added && *added; added++) {
        g_autofree char *quoted = ov_word_quote(*added);
        ov_words_add(&kept, quoted);
    }
    return g_strjoinv(" ", kept);
}

/* An MPI wrapper stays, and is told which compiler to call. */
static char *with_compiler(const Variable *variable, const OvCompiler *compiler, GStrv *settings)
{
    static const char *const suffixes[] = {"CC", "CXX", "FC"};
    g_auto(GStrv) words = g_strsplit_set(variable->value, " \t", -1);
    char **word = driver_word(words);
    const char *driver = compiler ? compiler->drivers[variable->language] : NULL;
    if (driver && g_regex_match_simple("(^|/)mpi", *word, G_REGEX_RAW, 0)) {
        g_autofree char *file = ov_driver_file(*word);
        ov_words_addf(settings, "%s_%s=%s",
                      file && g_str_has_suffix(file, "opal_wrapper") ? "OMPI" : "MPICH",
                      suffixes[variable->language], driver);
    } else if (driver) {
        g_free(*word);
        *word = g_strdup(driver);
    }
    return g_strjoinv(" ", words);
}

static GStrv recipe(const GArray *all, const OvOverride *override, char *const *with_driver,
                    char *const *with_flags)
{
    GStrv settings = g_new0(char *, 1);
    for (guint i = 0; i < all->len; i++) {
        const Variable *variable = &g_array_index(all, Variable, i);
        if (!variable->is_used) {
            continue;
        }
        bool is_compiler = variable->role == HOLDS_COMPILER;
        g_autofree char *start = is_compiler
                                     ? with_compiler(variable, override->compiler, &settings)
                                     : g_strdup(variable->value);
        g_autofree char *before = ov_flags_text_changed(variable->value, &(OvOverride){0}, NULL);
        g_autofree char *after =
            ov_flags_text_changed(start, override, is_compiler ? with_driver : with_flags);
        if (!g_str_equal(before, after)) {
            ov_words_addf(&settings, "%s=%s", variable->name, after);
        }
    }
    return settings;
}

GPtrArray *ov_make_recipes(OvProject *project, const char *command, const OvOverride *override)
{
    if (!project->make_variables) {
        project->make_variables = find_variables(project, command);
    }
    const GArray *all = project->make_variables->all;
    GPtrArray *recipes = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_ptr_array_add(recipes, recipe(all, override, NULL, override->added));
    /* With the driver, flags reach the link too, and recipes that spell out their own. */
    if (override->added) {
        g_ptr_array_add(recipes, recipe(all, override, override->added, NULL));
    }
    return recipes;
}
