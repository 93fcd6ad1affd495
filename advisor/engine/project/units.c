#include "engine/project/units.h"

#include "base/words.h"
#include "model/warning.h"
#include "rules/costs.h"
#include "source/reader/arguments.h"
#include "toolchain/sources.h"

#include <stdlib.h>
#include <string.h>

static void add_if_there(GStrv *flags, const char *option, const char *path, GFileTest kind)
{
    if (g_file_test(path, kind)) {
        ov_words_addf(flags, "%s%s", option, path);
    }
}

/* Sources are read where the user has them, so that patches fit. Generated headers are in the first
 * build's layer, at the same paths. */
static GStrv flags_for_own_files(const OvProject *project, const OvInvocation *call, char *source)
{
    const char *layer = ov_layer_root(project->everything);
    const char *scratch = ov_mirror_scratch(ov_workdir_mirror(project->workdir));
    g_auto(
        GStrv) meaningful = ov_meaningful_flags(&(OvUnit){source, call->directory, call->argv + 1});
    GStrv flags = NULL;
    for (char **flag = meaningful; flag && *flag; flag++) {
        const char *copy = strstr(*flag, scratch);
        if (!copy || g_str_has_prefix(*flag, "-D")) {
            ov_words_add(&flags, *flag);
            continue;
        }
        g_autofree char *option = g_strndup(*flag, copy - *flag);
        g_autofree char *own = ov_project_own_path(project, copy);
        g_autofree char *generated = g_strconcat(layer, own, NULL);
        add_if_there(&flags, option, generated, G_FILE_TEST_IS_DIR);
        add_if_there(&flags, option, own, G_FILE_TEST_EXISTS);
    }
    g_autofree char *folder = g_path_get_dirname(source);
    g_autofree char *own = ov_project_own_path(project, folder);
    g_autofree char *generated = g_strconcat(layer, own, NULL);
    const char *beside = ov_language_of(source) == OV_LANGUAGE_FORTRAN ? "-I" : "-iquote";
    add_if_there(&flags, beside, generated, G_FILE_TEST_IS_DIR);
    add_if_there(&flags, beside, own, G_FILE_TEST_IS_DIR);
    return flags;
}

void ov_project_list_units(OvProject *project)
{
    for (guint i = 0; i < project->invocations->len; i++) {
        OvInvocation *call = project->invocations->pdata[i];
        for (char **source = call->sources; source && *source; source++) {
            char *origin = ov_invocation_origin(call, *source);
            if (g_hash_table_contains(project->compiled, *source) ||
                !g_file_test(origin, G_FILE_TEST_IS_REGULAR)) {
                continue;
            }
            g_hash_table_insert(project->compiled, *source, call);
            OvUnit *unit = ov_unit_new();
            unit->source = ov_project_own_path(project, origin);
            unit->directory = g_strdup(project->program->directory);
            unit->flags = flags_for_own_files(
                project, call->preprocessing ? call->preprocessing : call, origin);
            g_ptr_array_add(project->units, unit);
        }
    }
}

/* Relaxed maths counts too, so that a variant is not blamed for what the project has already. */
static GStrv tuning_of(const OvInvocation *call, const OvCatalog *catalog)
{
    const char *level = "-O0";
    g_auto(GStrv) others = NULL;
    for (char *const *word = call->argv + 1; *word; word = ov_next_argument(word)) {
        g_auto(GStrv) defining = ov_catalog_defining_flags(catalog, OV_WORDS(*word));
        if (g_str_has_prefix(*word, "-O")) {
            level = *word;
        } else if ((!defining || ov_flags_relax_maths(defining, NULL)) &&
                   !ov_words_contain(others, *word)) {
            ov_words_add(&others, *word);
        }
    }
    GStrv tuning = g_strdupv(OV_WORDS((char *)level));
    ov_words_extend(&tuning, others);
    return tuning;
}

/* A call whose compiler and tuning most sources of the linking language share. */
static const OvInvocation *typical_call(const OvProject *project, const OvCatalog *catalog)
{
    OvLanguage linked = ov_workload_link_language(project->program);
    g_autoptr(GHashTable) votes = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    const OvInvocation *typical = NULL;
    gsize most = 0;
    for (guint i = 0; i < project->invocations->len; i++) {
        const OvInvocation *call = project->invocations->pdata[i];
        if (!call->sources) {
            continue;
        }
        g_auto(GStrv) tuning = tuning_of(call, catalog);
        ov_words_add(&tuning, call->executable);
        char *key = g_strjoinv(" ", tuning);
        gsize count = GPOINTER_TO_SIZE(g_hash_table_lookup(votes, key));
        count += ov_language_of(call->sources[0]) == linked ? ov_words_count(call->sources) : 0;
        g_hash_table_replace(votes, key, GSIZE_TO_POINTER(count));
        if (!typical || count > most) {
            typical = call;
            most = count;
        }
    }
    return typical;
}

static bool all_have(const OvProject *project, const char *flag)
{
    for (guint i = 0; i < project->invocations->len; i++) {
        const OvInvocation *call = project->invocations->pdata[i];
        if (call->sources && !ov_words_contain(call->argv, flag)) {
            return false;
        }
    }
    return true;
}

/* As short as the user would type it. */
static char *driver_of(const OvProject *project, const OvInvocation *call)
{
    g_autofree char *name = g_path_get_basename(call->argv[0]);
    g_autofree char *file = ov_driver_file(name);
    g_autofree char *path = strchr(call->argv[0], '/')
                                ? g_canonicalize_filename(call->argv[0], call->directory)
                                : g_strdup(call->executable);
    return g_strcmp0(file, call->executable) == 0
               ? g_steal_pointer(&name)
               : ov_unrelocate(ov_workdir_relocation(project->workdir), path);
}

static void take_flags(OvProject *project, const OvCatalog *catalog, GPtrArray *warnings)
{
    const OvInvocation *typical = typical_call(project, catalog);
    project->driver = driver_of(project, typical);
    project->tuning = tuning_of(typical, catalog);
    for (char *const *word = typical->argv + 1; *word; word = ov_next_argument(word)) {
        g_autofree char *own = ov_unrelocate(ov_workdir_relocation(project->workdir), *word);
        if (g_regex_match_simple("^-([DU].|std=)", *word, G_REGEX_RAW, 0) &&
            all_have(project, *word)) {
            ov_words_add(&project->own, own);
        }
    }
    for (guint i = 0; i < project->invocations->len; i++) {
        for (char **word = ((OvInvocation *)project->invocations->pdata[i])->argv; *word; word++) {
            project->has_openmp_flag |= ov_is_openmp_flag(*word);
        }
    }
    g_auto(GStrv) given = project->program->cflags;
    project->program->cflags = g_strdupv(project->own);
    ov_words_extend(&project->program->cflags, given);
    ov_words_extend(&project->own, project->tuning);
    if (g_str_equal(project->tuning[0], "-O0")) {
        ov_warn(warnings, "not_optimized",
                "the project builds without optimization, and speedups are measured against that; "
                "%s",
                project->cmake_cache ? "for a fair baseline add -DCMAKE_BUILD_TYPE=Release"
                                     : "--baseline -O2 sets a fair baseline");
    }
    if (!project->has_openmp_flag) {
        ov_warn(warnings, "no_openmp",
                "the project builds without OpenMP, and so does every variant; if it has an option "
                "for OpenMP, set that in --build");
    }
}

/* From a build directory, a patch applies in the copied directory that holds the sources. */
static void take_sources(OvProject *project)
{
    OvWorkload *program = project->program;
    const char *layer = ov_layer_root(project->everything);
    for (guint i = 0; i < project->units->len; i++) {
        const char *source = ((OvUnit *)project->units->pdata[i])->source;
        g_autofree char *name = ov_workload_relative(program, source);
        if (ov_path_is_within(source, layer)) {
            continue;
        }
        ov_words_add(&program->sources, name);
        for (char **place = project->trees.places;
             *place &&
             !ov_path_is_within(source, program->root ? program->root : *project->trees.places);
             place++) {
            if (ov_path_is_within(source, *place) &&
                (!program->root || ov_path_is_within(program->root, *place))) {
                g_free(program->root);
                program->root = g_strdup(*place);
            }
        }
    }
}

bool ov_project_describe_program(OvProject *project, const OvCatalog *catalog, GPtrArray *warnings,
                                 GError **error)
{
    OvWorkload *program = project->program;
    take_sources(project);
    if (!program->sources) {
        return ov_fail(error, OV_ERROR_PROGRAM,
                       "`%s` compiled only generated sources; generate them first, and leave that "
                       "step out of --build",
                       program->build);
    }
    take_flags(project, catalog, warnings);
    program->source_hash = ov_sources_hash(program, error);
    return program->source_hash != NULL;
}
