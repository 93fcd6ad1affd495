#include "engine/project/director.h"

#include "base/files.h"
#include "base/words.h"
#include "engine/project/shim.h"
#include "engine/project/trespass.h"
#include "probe/shim.h"

#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const long DEEPEST_MAKE = 40;

/* One compiler call while it is under way. */
typedef struct {
    OvInvocation *original;
    OvInvocation *changed;
    gint64 started_us;
    bool is_spared;
    GStrv assemblies; /* one for each source, if they are rewritten */
} Task;

typedef struct {
    OvHost *host;
    const OvBuildPlan *plan;
    GHashTable *is_compiler; /* an executable -> whether it is one */
    GPtrArray *tasks;
    GPtrArray *ended; /* OvInvocation */
    bool is_runaway;
} Director;

static void task_free(void *data)
{
    Task *task = data;
    ov_invocation_free(task->original);
    ov_invocation_free(task->changed);
    g_strfreev(task->assemblies);
    g_free(task);
}

static bool is_compiler(Director *director, const char *executable)
{
    void *known = NULL;
    if (!g_hash_table_lookup_extended(director->is_compiler, executable, NULL, &known)) {
        known = ov_driver_language(executable) != OV_LANGUAGE_COUNT ? director : NULL;
        g_hash_table_insert(director->is_compiler, g_strdup(executable), known);
    }
    return known != NULL;
}

/* Catches the paths that a build puts together itself, such as $(HOME)/project. */
static GStrv relocation_order(const OvRelocation *relocation, const OvShimArrival *arrival)
{
    g_auto(
        GStrv) order = g_strdupv(OV_WORDS(OV_SHIM_BECOME, arrival->directory, arrival->executable));
    ov_words_extend(&order, arrival->argv);
    g_auto(GStrv) relocated = ov_relocate_words(relocation, order);
    return ov_words_equal(order, relocated) ? NULL : g_steal_pointer(&relocated);
}

static bool has_all(GHashTable *set, char *const *sources)
{
    bool all = set && sources;
    for (; all && *sources; sources++) {
        all = g_hash_table_contains(set, *sources);
    }
    return all;
}

static char *dependency_file(const OvInvocation *invocation)
{
    const char *named = ov_invocation_value(invocation, "-MF");
    named = named ? named : ov_invocation_value(invocation, "-Wp,-MD,");
    const char *dot = strrchr(invocation->output, '.');
    if (named || !dot ||
        !(ov_words_contain(invocation->argv, "-MD") ||
          ov_words_contain(invocation->argv, "-MMD"))) {
        return named ? g_canonicalize_filename(named, invocation->directory) : NULL;
    }
    return g_strdup_printf("%.*s.d", (int)(dot - invocation->output), invocation->output);
}

static char *place_on_shelf(const char *shelf, const OvInvocation *invocation, const char *file)
{
    g_autofree char *key = g_strconcat(invocation->sources[0], "\n", file, NULL);
    g_autofree char *name = g_compute_checksum_for_string(G_CHECKSUM_SHA256, key, -1);
    return g_build_filename(shelf, name, NULL);
}

/* Copies the call's files to the shelf, or from it. */
static bool move_files(const char *shelf, const OvInvocation *invocation, bool from_shelf)
{
    g_autofree char *dependencies = dependency_file(invocation);
    bool moved = true;
    for (char **file = OV_WORDS(invocation->output, dependencies); moved && *file; file++) {
        g_autofree char *kept = place_on_shelf(shelf, invocation, *file);
        moved = from_shelf
                    ? ov_file_copy(kept, *file, NULL) && utimensat(AT_FDCWD, *file, NULL, 0) == 0
                    : ov_file_copy(*file, kept, NULL);
    }
    return moved;
}

/* The shelf replaces files, which must not befall /dev/null or anything else outside the copy. */
static bool suits_shelf(const OvBuildPlan *plan, const OvInvocation *invocation)
{
    if (!plan->shelf || !invocation->sources || !invocation->output ||
        !ov_invocation_builds(invocation)) {
        return false;
    }
    g_autofree char *dependencies = dependency_file(invocation);
    return ov_is_in_copy(plan->relocation, invocation->output) &&
           (!dependencies || ov_is_in_copy(plan->relocation, dependencies));
}

static GStrv order_to_run(const OvInvocation *invocation, char *const *more)
{
    GStrv order = ov_order_run(invocation->executable, invocation->argv);
    ov_words_extend(&order, more);
    return order;
}

/* The call without its inputs; or, if `assemblies` is given, with these for its sources. */
static GStrv order_around_assembly(const OvInvocation *invocation, char *const *assemblies)
{
    GStrv order = ov_order_run(invocation->executable, OV_WORDS(invocation->argv[0]));
    for (char *const *word = invocation->argv + 1; *word;) {
        char *const *next = ov_next_argument(word);
        bool is_source = **word != '-' && ov_language_of(*word) != OV_LANGUAGE_COUNT;
        bool is_dropped = assemblies
                              ? g_regex_match_simple("^-(x|M|cpp$)", *word, G_REGEX_RAW, 0)
                              : g_regex_match_simple("^([^-]|-o|-c$)", *word, G_REGEX_RAW, 0);
        for (; !is_dropped && word < next; word++) {
            ov_words_add(&order, is_source && assemblies ? *assemblies++ : *word);
        }
        word = next;
    }
    ov_words_add(&order, "-w");
    return order;
}

/* Under its own name, so that an object without -o gets the usual one. */
static bool name_assemblies(Director *director, Task *task)
{
    for (char **source = task->changed->sources; *source; source++) {
        g_autofree char *directory = ov_host_make_directory(director->host, "assembly", NULL);
        const char *name = strrchr(*source, '/');
        if (!directory) {
            return false;
        }
        ov_words_addf(&task->assemblies, "%s%.*s.s", directory, (int)(strrchr(name, '.') - name),
                      name);
    }
    return true;
}

static GStrv finish(Director *director, Task *task, int code, const char *message)
{
    task->original->seconds = (double)(g_get_monotonic_time() - task->started_us) / G_USEC_PER_SEC;
    task->original->succeeded = code == 0;
    g_ptr_array_add(director->ended, g_steal_pointer(&task->original));
    return ov_order_exit(code, message);
}

static GStrv next_order(Director *director, Task *task, const OvShimArrival *arrival)
{
    const OvBuildPlan *plan = director->plan;
    const OvInvocation *call = task->changed;
    int translations = (int)ov_words_count(task->assemblies);
    g_autoptr(GError) error = NULL;
    if (arrival->code != 0) {
        return finish(director, task, arrival->code, NULL);
    }
    if (arrival->steps > 0 && arrival->steps <= translations) {
        const char *assembly = task->assemblies[arrival->steps - 1];
        if (!plan->rewrite_assembly(assembly, assembly, &error)) {
            return finish(director, task, 1, error->message);
        }
    }
    if (arrival->steps < translations) {
        GStrv order = order_around_assembly(call, NULL);
        ov_words_extend(&order, OV_WORDS("-S", call->sources[arrival->steps], "-o",
                                         task->assemblies[arrival->steps]));
        return order;
    }
    if (arrival->steps == translations) {
        GStrv order = task->assemblies ? order_around_assembly(call, task->assemblies)
                                       : order_to_run(call, NULL);
        if (plan->runtime_object && call->purpose == OV_INVOKED_TO_LINK &&
            !ov_words_contain(call->argv, "-shared")) {
            ov_words_add(&order, plan->runtime_object);
        }
        return order;
    }
    if (suits_shelf(plan, call) && (task->is_spared || !plan->spared)) {
        move_files(plan->shelf, call, task->is_spared);
    }
    return finish(director, task, 0, NULL);
}

/* Intel's and NVIDIA's compilers optimize less, or not at all, when given -g. */
static bool takes_debug_flag(const OvInvocation *call)
{
    return ov_invocation_builds(call) && g_regex_match_simple("(gcc|g\\+\\+|gfortran|clang)[^/]*$",
                                                              call->executable, G_REGEX_RAW, 0);
}

static GStrv begin(Director *director, OvShimArrival *arrival)
{
    const OvBuildPlan *plan = director->plan;
    Task *task = arrival->note = g_new0(Task, 1);
    g_ptr_array_add(director->tasks, task);
    task->started_us = g_get_monotonic_time();
    task->original = ov_invocation_new(arrival->executable, arrival->directory, arrival->argv);
    OvInvocation *call = task->changed = ov_override_apply(&plan->override, task->original);
    if (plan->adds_debug_information && takes_debug_flag(call)) {
        ov_words_add(&call->argv, "-g");
    }
    task->is_spared = suits_shelf(plan, call) && has_all(plan->spared, call->sources) &&
                      move_files(plan->shelf, call, true);
    if (task->is_spared) {
        /* Later sources need its modules. */
        return call->purpose == OV_INVOKED_TO_COMPILE &&
                       ov_language_of(call->sources[0]) == OV_LANGUAGE_FORTRAN
                   ? order_to_run(call, OV_WORDS("-fsyntax-only"))
                   : finish(director, task, 0, NULL);
    }
    if (call->purpose != OV_INVOKED_TO_ASK && has_all(plan->rewritten, call->sources) &&
        !name_assemblies(director, task)) {
        return finish(director, task, 1, "there is no room in TMPDIR");
    }
    return next_order(director, task, arrival);
}

/* Under -B, a makefile that calls make to remake a file that it includes never gets to the end. */
static bool is_nested_too_deeply(const OvShimArrival *arrival)
{
    g_autofree char *path = g_strdup_printf("/proc/%d/environ", arrival->pid);
    g_autofree char *settings = NULL;
    gsize size = 0;
    static const char name[] = "MAKELEVEL=";
    const char *level = g_str_has_suffix(arrival->executable, "make") &&
                                g_file_get_contents(path, &settings, &size, NULL)
                            ? memmem(settings, size, name, strlen(name))
                            : NULL;
    return level && strtol(level + strlen(name), NULL, 10) > DEEPEST_MAKE;
}

static GStrv direct(void *context, OvShimArrival *arrival)
{
    Director *director = context;
    if (arrival->note) {
        return next_order(director, arrival->note, arrival);
    }
    if (!*arrival->executable) {
        g_autofree char *copy = ov_copy_to_write(director->plan->relocation, arrival);
        return copy ? ov_order_open(copy) : NULL;
    }
    director->is_runaway |= is_nested_too_deeply(arrival);
    if (director->is_runaway) {
        return ov_order_exit(1, "make calls itself without end");
    }
    GStrv relocated = relocation_order(director->plan->relocation, arrival);
    return relocated || !is_compiler(director, arrival->executable) ? relocated
                                                                    : begin(director, arrival);
}

GPtrArray *ov_direct_build(OvHost *host, const OvCommand *command, const OvBuildPlan *plan,
                           OvExit *ending, GError **error)
{
    g_autoptr(GHashTable) known = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, NULL);
    g_autoptr(GPtrArray) tasks = g_ptr_array_new_with_free_func(task_free);
    g_autoptr(GPtrArray) ended = g_ptr_array_new_with_free_func((GDestroyNotify)ov_invocation_free);
    Director director = {host, plan, known, tasks, ended};
    /* A cache would answer for the flags that it sees, which are not those that the compiler gets.
     */
    g_auto(GStrv) env = ov_relocate_environment(plan->relocation);
    ov_words_add(&env, "CCACHE_DISABLE=1");
    ov_words_extend(&env, command->env);
    OvCommand uncached = *command;
    uncached.env = env;
    return ov_shim_run(host, &uncached, direct, &director, ending, error) ? g_steal_pointer(&ended)
                                                                          : NULL;
}
