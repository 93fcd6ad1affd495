#include "engine/reading.h"

#include "base/words.h"
#include "engine/choice.h"
#include "engine/groundwork.h"
#include "engine/project/project.h"
#include "source/facts/calls.h"
#include "source/parse.h"
#include "source/units.h"
#include "vectorization/judge.h"

#include <stdlib.h>
#include <string.h>

enum {
    MOST_PROBLEMS_TOLD = 3,
    MOST_UNROLLED_TRIPS = 8, /* a loop this short counts as part of the one that calls it */
};

static const double HOT_PERCENT = 1;

static const OvUnit *entry_for(const GPtrArray *entries, const char *source)
{
    g_autofree char *wanted = realpath(source, NULL);
    const char *name = strrchr(source, '/');
    for (guint i = 0; i < entries->len; i++) {
        const OvUnit *entry = entries->pdata[i];
        g_autofree char *path =
            g_str_has_suffix(entry->source, name) ? realpath(entry->source, NULL) : NULL;
        if (path && g_strcmp0(path, wanted) == 0) {
            return entry;
        }
    }
    return NULL;
}

/* The user's own flags come last, and so have the last word. */
static void take_database_flags(OvWorkspace *workspace, OvReading *reading)
{
    g_autofree char *read_path = NULL;
    g_autoptr(GPtrArray) entries = NULL;
    for (guint i = 0; i < reading->units->len; i++) {
        OvUnit *unit = reading->units->pdata[i];
        const char *named = workspace->request->compile_commands;
        g_autofree char *path = ov_compile_commands_find(named ? named : unit->source);
        g_autoptr(GError) error = NULL;
        if (path && g_strcmp0(path, read_path) != 0) {
            g_clear_pointer(&entries, g_ptr_array_unref);
            g_free(read_path);
            read_path = g_strdup(path);
            entries = ov_compile_commands_read(path, &error);
        }
        if (error) {
            ov_warn(workspace->study->warnings, "compile_commands", "%s", error->message);
        }
        const OvUnit *entry = path && entries ? entry_for(entries, unit->source) : NULL;
        if (entry) {
            g_auto(GStrv) own = unit->flags;
            unit->flags = g_strdupv(entry->flags);
            ov_words_extend(&unit->flags, own);
            reading->has_own_flags = true;
        }
    }
}

static void warn_of_problems(OvStudy *study, const GPtrArray *problems)
{
    guint told[2] = {0};
    for (guint i = 0; i < problems->len; i++) {
        const OvParseProblem *problem = problems->pdata[i];
        g_autofree char *file = ov_workload_relative(study->program, problem->file);
        bool is_missing = problem->is_missing_header;
        if (++told[is_missing] <= MOST_PROBLEMS_TOLD) {
            ov_warn(
                study->warnings, is_missing ? "missing_header" : "parse_error",
                "%s:%ld: %s. Findings that depend on it are withheld, and so are all patches; %s",
                file, problem->line, problem->message,
                is_missing ? "give its directory with -I"
                : strstr(problem->message, "UTF-")
                    ? "save it as UTF-8"
                    : "mend it, or pass the -D and -std= that it needs");
        }
    }
    guint untold =
        problems->len - MIN(told[0], MOST_PROBLEMS_TOLD) - MIN(told[1], MOST_PROBLEMS_TOLD);
    if (untold > 0) {
        ov_warn(study->warnings, "parse_error", "%u more parse error%s left unlisted", untold,
                untold == 1 ? " is" : "s are");
    }
}

static int most_frequent_first(const void *left, const void *right)
{
    double a = ov_loop_frequency(*(OvLoopFacts *const *)left);
    double b = ov_loop_frequency(*(OvLoopFacts *const *)right);
    return (a < b) - (a > b);
}

/* `known` holds the functions that have been looked at, or have a loop: with themselves as value.
 */
static bool reaches_loop(const OvSourceFacts *facts, const GPtrArray *calls, GHashTable *known)
{
    for (guint i = 0; i < calls->len; i++) {
        void *callee = (void *)((OvCall *)calls->pdata[i])->callee;
        if (callee && !g_hash_table_contains(known, callee)) {
            g_hash_table_insert(known, callee, NULL);
            g_hash_table_insert(
                known, callee,
                reaches_loop(facts, ov_function_calls(facts, callee), known) ? callee : NULL);
        }
        if (callee && g_hash_table_lookup(known, callee)) {
            return true;
        }
    }
    return false;
}

static void list_loops(const OvReading *reading, GPtrArray *loops)
{
    const OvSourceFacts *facts = reading->facts;
    g_autoptr(GPtrArray) listed = g_ptr_array_new();
    g_autoptr(GHashTable) looping = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < facts->loops->len; i++) {
        const OvLoopFacts *loop = facts->loops->pdata[i];
        if (!(ov_loop_bounds(loop)->trips >= 0 &&
              ov_loop_bounds(loop)->trips <= MOST_UNROLLED_TRIPS)) {
            g_hash_table_add(looping, (void *)loop->function);
        }
    }
    for (guint i = 0; i < facts->loops->len; i++) {
        OvLoopFacts *loop = facts->loops->pdata[i];
        if (!loop->is_repeat && !loop->function->is_broken) {
            OvSourceLoop *described = ov_loop_describe(loop);
            described->calls_loops = reaches_loop(facts, ov_loop_calls(loop), looping);
            g_ptr_array_add(listed, loop);
            g_ptr_array_add(loops, described);
            g_hash_table_insert(reading->described, loop, described);
        }
    }
    g_ptr_array_sort(listed, most_frequent_first);
    for (guint i = 0; i < listed->len; i++) {
        ((OvSourceLoop *)g_hash_table_lookup(reading->described, listed->pdata[i]))->rank = i;
    }
    for (guint i = 0; i < reading->units->len; i++) {
        const char *source = ((OvUnit *)reading->units->pdata[i])->source;
        g_autofree char *path =
            ov_language_of(source) == OV_LANGUAGE_FORTRAN ? realpath(source, NULL) : NULL;
        if (path) {
            ov_loops_from_text(path, loops);
        }
    }
}

static GPtrArray *units_of(const OvWorkspace *workspace)
{
    g_auto(
        GStrv) defining = ov_catalog_defining_flags(workspace->catalog, workspace->baseline_flags);
    return workspace->project ? g_ptr_array_ref(workspace->project->units)
                              : ov_units_of(workspace->study->program, defining);
}

static OvSyntax *parse(const OvWorkspace *workspace, const GPtrArray *units, GError **error)
{
    const OvTargetCompiler *cross =
        workspace->target ? workspace->target->compilers->pdata[0] : NULL;
    return ov_syntax_parse(workspace->host,
                           cross ? cross->compiler : workspace->toolchain->baseline, units, error);
}

void ov_parse_ahead(OvWorkspace *workspace)
{
    g_autoptr(GPtrArray) units = units_of(workspace);
    workspace->parsed_ahead = parse(workspace, units, NULL);
}

bool ov_read_source(OvWorkspace *workspace, bool use_database, GError **error)
{
    OvStudy *study = workspace->study;
    ov_groundwork_wait(workspace);
    OvReading *reading = workspace->reading = g_new0(OvReading, 1);
    reading->units = units_of(workspace);
    reading->described = g_hash_table_new(NULL, NULL);
    reading->has_own_flags = workspace->project != NULL;
    if (use_database && !workspace->project) {
        take_database_flags(workspace, reading);
    }
    ov_workspace_announce(workspace, "Reading the source");
    reading->syntax = workspace->parsed_ahead && !reading->has_own_flags
                          ? g_steal_pointer(&workspace->parsed_ahead)
                          : parse(workspace, reading->units, error);
    if (!reading->syntax) {
        return false;
    }
    reading->facts = ov_source_facts_new(reading->syntax);
    warn_of_problems(study, reading->syntax->problems);
    list_loops(reading, study->source_loops);
    return true;
}

void ov_reading_free(OvReading *reading)
{
    if (reading) {
        ov_source_facts_free(reading->facts);
        ov_syntax_free(reading->syntax);
        g_ptr_array_unref(reading->units);
        g_hash_table_unref(reading->described);
        g_free(reading->features);
        g_free(reading);
    }
}

/* Leaves out the units and loops of files where no time goes. Any unit may include a hot header,
 * and any Fortran unit may hold a module that a hot one needs. */
static void keep_hot(GPtrArray *units, GPtrArray *loops)
{
    g_autoptr(GHashTable) hot_files = g_hash_table_new(g_str_hash, g_str_equal);
    bool needs_all = false;
    for (guint i = 0; i < loops->len; i++) {
        const OvSourceLoop *loop = loops->pdata[i];
        if (loop->is_innermost && loop->coverage >= HOT_PERCENT) {
            g_hash_table_add(hot_files, loop->file);
        }
    }
    guint unmatched = g_hash_table_size(hot_files);
    g_autoptr(GPtrArray) hot_units = g_ptr_array_new();
    for (guint i = 0; i < units->len; i++) {
        const OvUnit *unit = units->pdata[i];
        g_autofree char *path = realpath(unit->source, NULL);
        if (path && g_hash_table_contains(hot_files, path)) {
            g_ptr_array_add(hot_units, (void *)unit);
            needs_all |= ov_language_of(path) == OV_LANGUAGE_FORTRAN;
            unmatched--;
        }
    }
    if (needs_all || unmatched > 0) {
        return;
    }
    g_ptr_array_set_size(units, 0);
    g_ptr_array_extend(units, hot_units, NULL, NULL);
    guint kept = 0;
    for (guint i = 0; i < loops->len; i++) {
        if (g_hash_table_contains(hot_files, ((OvSourceLoop *)loops->pdata[i])->file)) {
            loops->pdata[kept++] = loops->pdata[i];
        }
    }
    g_ptr_array_set_size(loops, (int)kept);
}

GArray *ov_best_strict_choices(const OvWorkspace *workspace)
{
    GArray *choices = g_array_new(FALSE, FALSE, sizeof(OvChoice));
    const GPtrArray *compilers =
        workspace->target ? workspace->target->compilers : workspace->space.compilers;
    for (guint i = 0; i < compilers->len; i++) {
        OvChoice choice = {compilers->pdata[i], workspace->space.plain_flags,
                           ov_catalog_set(workspace->catalog, "O3 native"), .strict = true};
        if (workspace->target) {
            const OvTargetCompiler *cross = compilers->pdata[i];
            choice =
                (OvChoice){cross->compiler, cross->flags, ov_catalog_set(workspace->catalog, "O3")};
        }
        g_array_append_val(choices, choice);
    }
    return choices;
}

/* One question for each of the user's flag sets; with none, for the compiler's best. */
static void ask(OvWorkspace *workspace, OvChoice best, bool looks_twice, GArray *questions,
                GPtrArray *owned)
{
    const GPtrArray *sets = workspace->space.flag_sets;
    OvTweakSet relaxed = ov_catalog_set(workspace->catalog,
                                        workspace->target ? "fast-math" : "fast-math vector-libm");
    GStrv more = ov_choice_tuning(workspace->contest,
                                  (OvChoice){best.compiler, NULL, looks_twice ? relaxed : 0});
    g_ptr_array_add(owned, more);
    for (guint i = 0; i < MAX(1, sets->len); i++) {
        GStrv flags = sets->len == 0 ? ov_choice_tuning(workspace->contest, best)
                                     : g_strdupv(workspace->target ? (GStrv)best.base_flags : NULL);
        ov_words_extend(&flags, sets->len > 0 ? sets->pdata[i] : NULL);
        g_ptr_array_add(owned, flags);
        OvVectorQuestion question = {best.compiler, flags, more,
                                     workspace->target ? workspace->target->cpu->model : NULL};
        g_array_append_val(questions, question);
    }
}

bool ov_judge_source(OvWorkspace *workspace, bool looks_twice, double timeout_s, GError **error)
{
    OvStudy *study = workspace->study;
    g_autoptr(GPtrArray) units = g_ptr_array_new();
    g_autoptr(GPtrArray) loops = g_ptr_array_new();
    g_ptr_array_extend(units, workspace->reading->units, NULL, NULL);
    g_ptr_array_extend(loops, study->source_loops, NULL, NULL);
    if (workspace->contest->baseline->trial->profile) {
        keep_hot(units, loops);
    }
    if (loops->len == 0) {
        return true;
    }
    ov_workspace_announce(workspace, "Asking the compilers about each loop");
    g_autoptr(GArray) questions = g_array_new(FALSE, FALSE, sizeof(OvVectorQuestion));
    g_autoptr(GPtrArray) owned = g_ptr_array_new_with_free_func((GDestroyNotify)g_strfreev);
    g_autoptr(GArray) choices = ov_best_strict_choices(workspace);
    for (guint i = 0; i < choices->len; i++) {
        ask(workspace, g_array_index(choices, OvChoice, i), looks_twice, questions, owned);
    }
    return ov_judge_loops(&workspace->builder, units, (OvVectorQuestion *)questions->data,
                          questions->len, loops, timeout_s, study->warnings, error);
}

GArray *ov_find_source_causes(OvWorkspace *workspace, const OvTrial *profiled)
{
    OvStudy *study = workspace->study;
    g_autoptr(OvMachine) target = workspace->target ? ov_machine_new() : NULL;
    if (target) {
        target->architecture = g_strdup(workspace->target->cpu->architecture);
        target->cores = target->hardware_threads = target->usable_threads =
            workspace->target->cpu->cores;
    }
    OvSourceEvidence evidence = {target ? target : study->machine, workspace->reading->facts,
                                 study->source_loops, profiled};
    return ov_source_rules_apply(&evidence, study->findings);
}
