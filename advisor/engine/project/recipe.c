#include "engine/project/recipe.h"

#include "base/words.h"
#include "engine/project/build_command.h"
#include "engine/project/copy.h"
#include "engine/project/make_recipes.h"
#include "engine/project/names.h"
#include "engine/project/rehearsal.h"
#include "engine/project/variant_build.h"
#include "source/syntax.h"

#include <string.h>

static const double USUAL_REHEARSALS = 4;

double ov_recipes_cost_s(const OvProject *project)
{
    return USUAL_REHEARSALS * ov_rehearsal_cost_s(project);
}

static void add_way(GStrv *ways, char *way)
{
    if (way && !ov_words_contain(*ways, way)) {
        ov_words_add(ways, way);
    }
    g_free(way);
}

/* Other flags alone make nothing out of date. These may, the least drastic first. -B would also
 * rerun configure and CMake, and an earlier make may fetch or generate. */
static GStrv ways_to_rebuild(const OvProject *project)
{
    const char *command = project->program->build;
    GStrv ways = NULL;
    add_way(&ways, ov_step_extend(command, OV_STEP_CMAKE_BUILD, OV_WORDS("--clean-first")));
    if (!project->cmake_cache && !project->is_configured) {
        add_way(&ways, ov_step_extend(command, OV_STEP_MAKE, OV_WORDS("-B")));
        add_way(&ways, ways ? ov_steps_extend(command, OV_STEP_MAKE, OV_WORDS("-B")) : NULL);
    }
    add_way(&ways, ov_step_precede(command, OV_STEP_MAKE, OV_WORDS("clean")));
    add_way(&ways, ov_step_precede(command, OV_STEP_NINJA, OV_WORDS("-t", "clean")));
    add_way(&ways, g_strdup(command));
    return ways;
}

static void set_cmake_flags(const OvProject *project, const char *name, const OvOverride *override,
                            char *const *added, GStrv *arguments)
{
    g_autofree char *value = ov_cmake_cache_value(project->cmake_cache, name);
    g_autofree char *before = ov_flags_text_changed(value ? value : "", &(OvOverride){0}, NULL);
    g_autofree char *after = ov_flags_text_changed(before, override, added);
    if (!g_str_equal(before, after)) {
        ov_words_addf(arguments, "-D%s=%s", name, after);
    }
}

static GStrv cmake_arguments(const OvProject *project, const OvOverride *override)
{
    static const char *const languages[] = {"C", "CXX", "Fortran"};
    g_autofree char *type = ov_cmake_cache_value(project->cmake_cache, "CMAKE_BUILD_TYPE");
    g_autofree char *suffix = type && *type ? g_ascii_strup(type, -1) : NULL;
    GStrv arguments = NULL;
    for (OvLanguage language = 0; language < OV_LANGUAGE_COUNT; language++) {
        if (!ov_workload_uses(project->program, language)) {
            continue;
        }
        if (override->compiler) {
            ov_words_addf(&arguments, "-DCMAKE_%s_COMPILER=%s", languages[language],
                          override->compiler->drivers[language]);
        }
        g_autofree char *general = g_strdup_printf("CMAKE_%s_FLAGS", languages[language]);
        g_autofree char *of_type = suffix ? g_strdup_printf("%s_%s", general, suffix) : NULL;
        set_cmake_flags(project, general, override, of_type ? NULL : override->added, &arguments);
        if (of_type) {
            set_cmake_flags(project, of_type, override, override->added, &arguments);
        }
    }
    return arguments;
}

/* CMake rebuilds what new flags concern. For a new compiler it forgets its cache, and the other
 * settings of that very call too, unless it starts afresh. */
static GStrv cmake_commands(const OvProject *project, const OvOverride *override)
{
    const char *command = project->program->build;
    g_auto(GStrv) arguments = override->compiler ? g_strdupv(OV_WORDS("--fresh")) : NULL;
    g_auto(GStrv) settings = cmake_arguments(project, override);
    ov_words_extend(&arguments, settings);
    g_autofree char *extended = ov_step_extend(command, OV_STEP_CMAKE_CONFIGURE, arguments);
    if (extended) {
        return g_strdupv(OV_WORDS(extended));
    }
    bool is_here = g_str_equal(project->cmake_directory, project->trees.places[0]);
    g_autofree char *directory = ov_workload_relative(project->program, project->cmake_directory);
    g_autofree char *quoted_directory = ov_word_quote(is_here ? "." : directory);
    g_autofree char *quoted = ov_words_quote(settings);
    GStrv commands = NULL;
    if (!override->compiler) {
        ov_words_addf(&commands, "cmake %s %s && %s", quoted, quoted_directory, command);
    }
    return commands;
}

static GStrv make_commands(OvProject *project, const char *rebuild, const OvOverride *override)
{
    g_autofree char *has_make = ov_step_extend(rebuild, OV_STEP_MAKE, NULL);
    g_autoptr(GPtrArray) recipes = has_make ? ov_make_recipes(project, rebuild, override) : NULL;
    GStrv commands = NULL;
    for (guint i = 0; recipes && i < recipes->len; i++) {
        g_autofree char *command = ov_step_extend(rebuild, OV_STEP_MAKE, recipes->pdata[i]);
        if (ov_words_count(recipes->pdata[i]) > 0 && !ov_words_contain(commands, command)) {
            ov_words_add(&commands, command);
        }
    }
    return commands;
}

static void add_option(GStrv *words, const char *option, char *const *flags)
{
    g_autofree char *quoted = ov_words_quote(flags);
    if (flags) {
        ov_words_extend(words, OV_WORDS((char *)option, quoted));
    }
}

static char *wrapped(const char *rebuild, const OvOverride *override)
{
    g_auto(GStrv) words = g_strdupv(OV_WORDS("ovadvise", "wrap"));
    if (override->compiler) {
        ov_words_extend(&words, OV_WORDS("--with", (char *)ov_compiler_driver(override->compiler)));
    }
    g_auto(GStrv) dropped = NULL;
    for (char **flag = override->dropped; flag && *flag; flag++) {
        if (!g_str_equal(*flag, "-O0")) { /* it only stands for having no level */
            ov_words_add(&dropped, *flag);
        }
    }
    add_option(&words, "--drop", dropped);
    add_option(&words, "--add", override->added);
    add_option(&words, "--add-to-link", override->link_flags);
    ov_words_add(&words, "--");
    bool is_simple = !g_regex_match_simple("[;&|<>()\\n]|^\\s*\\w+=", rebuild, G_REGEX_RAW, 0);
    if (!is_simple) {
        ov_words_extend(&words, OV_WORDS("sh", "-c", (char *)rebuild));
    }
    g_autofree char *start = ov_words_quote(words);
    return g_strjoin(" ", start, is_simple ? rebuild : NULL, NULL);
}

static char *first_to_achieve(OvProject *project, char *const *commands, const OvOverride *override)
{
    for (; commands && *commands; commands++) {
        if (ov_command_achieves(project, *commands, override)) {
            return *commands;
        }
    }
    return NULL;
}

/* NULL if nothing that we know compiles every source again. */
static const char *way_to_rebuild(OvProject *project)
{
    if (!project->rebuild) {
        g_auto(GStrv) ways = ways_to_rebuild(project);
        const char *way = first_to_achieve(project, ways, &(OvOverride){0});
        project->rebuild = g_strdup(way ? way : "");
    }
    return *project->rebuild ? project->rebuild : NULL;
}

/* NULL if there is none that works. */
static char *in_own_terms(OvProject *project, const char *rebuild, const OvOverride *override)
{
    g_auto(GStrv) commands = ov_override_is_empty(override) ? NULL
                     : project->cmake_cache         ? cmake_commands(project, override)
                                                    : make_commands(project, rebuild, override);
    const char *command = first_to_achieve(project, commands, override);
    return command ? ov_command_contained(command) : NULL;
}

char *ov_project_recipe(OvProject *project, const OvCompiler *compiler, char *const *flags,
                        bool is_patched, GStrv *caveats)
{
    g_auto(OvOverride) override = ov_project_override(project, compiler, flags);
    bool keeps_flags = ov_override_is_empty(&override);
    /* CMake knows which sources include a patched header; a makefile may not. */
    if (keeps_flags && (!is_patched || project->cmake_cache)) {
        return ov_command_contained(project->program->build);
    }
    /* CMake needs no help to rebuild for flags that it is given. */
    char *command = project->cmake_cache ? in_own_terms(project, NULL, &override) : NULL;
    const char *rebuild = command ? NULL : way_to_rebuild(project);
    if (rebuild && !project->cmake_cache) {
        command = in_own_terms(project, rebuild, &override);
    }
    if (command) {
        return command;
    }
    if (!rebuild && caveats) {
        ov_words_add(caveats, "first remove what an earlier build left: the command does not");
    }
    rebuild = rebuild ? rebuild : project->program->build;
    return keeps_flags ? ov_command_contained(rebuild) : wrapped(rebuild, &override);
}

static bool includes(const char *text, const char *header)
{
    g_autofree char *name = g_regex_escape_string(strrchr(header, '/') + 1, -1);
    g_autofree char *pattern = g_strdup_printf("#\\s*include\\s*[\"<](\\S*/)?%s[\">]", name);
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

void ov_project_name_unbuilt_users(const OvProject *project, const GPtrArray *patched,
                                   GStrv *caveats)
{
    g_autoptr(GHashTable) built = g_hash_table_new(g_str_hash, g_str_equal);
    for (guint i = 0; i < project->units->len; i++) {
        g_hash_table_add(built, ((OvUnit *)project->units->pdata[i])->source);
    }
    g_autoptr(GPtrArray) names = g_ptr_array_new_with_free_func(g_free);
    const GPtrArray *items = project->trees.items;
    for (guint i = 0; i < items->len; i++) {
        const OvSurveyed *item = items->pdata[i];
        g_autofree char *text = NULL;
        if (item->target || ov_language_of(item->path) == OV_LANGUAGE_COUNT ||
            g_hash_table_contains(built, item->path) ||
            !g_file_get_contents(item->path, &text, NULL, NULL)) {
            continue;
        }
        for (guint k = 0; k < patched->len; k++) {
            if (includes(text, ((const OvFile *)patched->pdata[k])->path)) {
                g_ptr_array_add(names, ov_workload_relative(project->program, item->path));
            }
        }
    }
    g_autofree char *list = ov_names_phrase(names);
    if (list) {
        ov_words_addf(caveats,
                      "the patch changes a header of %s, which --build does not compile; adapt "
                      "that yourself",
                      list);
    }
}
