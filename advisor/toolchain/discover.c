#include "toolchain/discover.h"

#include "base/process.h"
#include "base/words.h"
#include "model/warning.h"

#include <stdlib.h>
#include <string.h>

static const char *const COMPILER_VARIABLES[] = {"CC", "CXX", "FC"};

typedef struct {
    char *name;
    long major;
    bool plain;
} Driver;

static int newest_first(const void *left, const void *right)
{
    const Driver *a = left;
    const Driver *b = right;
    return a->major != b->major ? (int)(b->major - a->major) : b->plain - a->plain;
}

static long major_version(OvHost *host, char *driver)
{
    OvExit ending;
    OvCommand command = {.argv = OV_WORDS(driver, "-dumpversion"), .timeout_s = 30};
    g_autofree char *version = ov_process_capture(host, &command, &ending, NULL);
    return version ? strtol(version, NULL, 10) : 0;
}

static void add_versioned_names(GArray *drivers, const char *plain)
{
    g_auto(GStrv) path = g_strsplit(g_getenv("PATH") ? g_getenv("PATH") : "", ":", -1);
    for (char **folder = path; *folder; folder++) {
        g_autoptr(GDir) listing = g_dir_open(*folder, 0, NULL);
        for (const char *name; listing && (name = g_dir_read_name(listing));) {
            if (g_str_has_prefix(name, plain) &&
                g_regex_match_simple("^-[0-9][.0-9]*$", name + strlen(plain), G_REGEX_RAW, 0)) {
                Driver driver = {g_strdup(name), strtol(name + strlen(plain) + 1, NULL, 10), false};
                g_array_append_val(drivers, driver);
            }
        }
    }
}

GStrv ov_driver_versions(OvHost *host, const char *plain)
{
    g_autoptr(GArray) drivers = g_array_new(FALSE, FALSE, sizeof(Driver));
    add_versioned_names(drivers, plain);
    Driver unversioned = {g_strdup(plain), 0, true};
    unversioned.major = drivers->len > 0 ? major_version(host, unversioned.name) : 0;
    g_array_append_val(drivers, unversioned);
    g_array_sort(drivers, newest_first);

    GStrv names = NULL;
    g_auto(GStrv) files = NULL;
    for (guint i = 0; i < drivers->len; i++) {
        g_autofree char *name = g_array_index(drivers, Driver, i).name;
        g_autofree char *file = ov_driver_file(name);
        /* Behind ccache's links every name is one file, yet a compiler of its own. */
        if (file && (!ov_words_contain(files, file) || g_str_has_suffix(file, "/ccache"))) {
            ov_words_add(&files, file);
            ov_words_add(&names, name);
        }
    }
    return names;
}

GStrv ov_installed_drivers(OvHost *host, const char *family, OvLanguage language)
{
    g_autofree char *plain = ov_plain_driver(family, language);
    if (!plain) {
        return NULL;
    }
    if (!ov_family_is_vendors(family)) {
        return ov_driver_versions(host, plain);
    }
    /* The name proves nothing: three products are called armclang, and AOCC is called clang. */
    g_autofree char *file = ov_driver_file(plain);
    g_autofree char *shown = file ? ov_driver_family(host, plain) : NULL;
    return g_strcmp0(shown, family) == 0 ? g_strdupv(OV_WORDS(plain)) : NULL;
}

/* One driver's trial, made by the first thread that asks for it. */
typedef struct {
    GMutex lock;
    OvCompiler *compiler;
    GError *error;
} Opening;

typedef struct {
    OvHost *host;
    const OvWorkload *workload;
    OvToolchain *toolchain;
    bool are_named;       /* by the user; else each family is looked for */
    GMutex lock;          /* over `openings` */
    GHashTable *openings; /* driver -> Opening */
} Finder;

static void clear_finder(Finder *finder)
{
    GHashTableIter each;
    g_hash_table_iter_init(&each, finder->openings);
    for (Opening *opening; g_hash_table_iter_next(&each, NULL, (void **)&opening);) {
        if (!g_ptr_array_find(finder->toolchain->owned, opening->compiler, NULL)) {
            ov_compiler_free(opening->compiler);
        }
        g_clear_error(&opening->error);
    }
    g_hash_table_unref(finder->openings);
}
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(Finder, clear_finder)

/* Any thread may call it. The result is borrowed; gcc and g++ give the same. */
static OvCompiler *open_once(Finder *finder, const char *driver, GError **error)
{
    OvLanguage linked = ov_workload_link_language(finder->workload);
    g_auto(GStrv) siblings = ov_family_siblings(driver);
    g_autofree char *file = ov_driver_file(driver);
    g_autofree char *sibling_file =
        linked < ov_words_count(siblings) ? ov_driver_file(siblings[linked]) : NULL;
    const char *linker = file && sibling_file ? siblings[linked] : driver;
    g_mutex_lock(&finder->lock);
    Opening *opening = g_hash_table_lookup(finder->openings, linker);
    if (!opening) {
        opening = g_new0(Opening, 1);
        g_hash_table_insert(finder->openings, g_strdup(linker), opening);
    }
    g_mutex_unlock(&finder->lock);
    g_autoptr(GMutexLocker) locked = g_mutex_locker_new(&opening->lock);
    if (!opening->compiler && !opening->error) {
        opening->compiler = ov_compiler_open(finder->host, linker, linked, &opening->error);
    }
    if (opening->error) {
        g_propagate_error(error, g_error_copy(opening->error));
    }
    return opening->compiler;
}

/* The toolchain owns the result, and holds each compiler once. */
static OvCompiler *open_driver(Finder *finder, const char *driver, GError **error)
{
    GPtrArray *owned = finder->toolchain->owned;
    OvCompiler *compiler = open_once(finder, driver, error);
    if (!compiler) {
        return NULL;
    }
    for (OvLanguage language = 0; language < OV_LANGUAGE_COUNT; language++) {
        if (ov_workload_uses(finder->workload, language) && !compiler->drivers[language]) {
            ov_fail(error, OV_ERROR_SYSTEM, "%s has no %s compiler beside it", driver,
                    ov_language_name(language));
            return NULL;
        }
    }
    for (guint i = 0; i < owned->len; i++) {
        if (ov_compilers_are_same(owned->pdata[i], compiler)) {
            return owned->pdata[i];
        }
    }
    g_ptr_array_add(owned, compiler);
    return compiler;
}

/* Fails with the first driver's reason; returns NULL with no error if there are no drivers. */
static OvCompiler *open_first_working(Finder *finder, char *const *drivers, GError **error)
{
    g_autoptr(GError) first_error = NULL;
    for (; drivers && *drivers; drivers++) {
        OvCompiler *compiler = open_driver(finder, *drivers, first_error ? NULL : &first_error);
        if (compiler) {
            return compiler;
        }
    }
    if (first_error) {
        g_propagate_error(error, g_steal_pointer(&first_error));
    }
    return NULL;
}

/* A family's name means its plain driver if that works, and else its newest that does. */
static GStrv drivers_named(const Finder *finder, const char *name)
{
    OvLanguage language = ov_workload_link_language(finder->workload);
    g_auto(GStrv) families = ov_compiler_families();
    g_auto(GStrv) installed = ov_words_contain(families, name)
                          ? ov_installed_drivers(finder->host, name, language)
                          : NULL;
    /* No file has the name of a vendor's family, and its driver's failure tells more. */
    g_autofree char *file = ov_driver_file(name);
    GStrv drivers = installed && !file ? NULL : g_strdupv(OV_WORDS((char *)name));
    ov_words_extend(&drivers, installed);
    return drivers;
}

/* One name or family, whose drivers a thread lists. It also tries the first of them. */
typedef struct {
    const char *name;
    GStrv drivers;
} Wanted;

static void clear_wanted(void *wanted)
{
    g_strfreev(((Wanted *)wanted)->drivers);
}

static void look_for(void *item, void *data)
{
    Wanted *wanted = item;
    Finder *finder = data;
    wanted->drivers = finder->are_named
                          ? drivers_named(finder, wanted->name)
                          : ov_installed_drivers(finder->host, wanted->name,
                                                 ov_workload_link_language(finder->workload));
    if (wanted->drivers) {
        open_once(finder, wanted->drivers[0], NULL);
    }
}

static void add_searched(OvToolchain *toolchain, OvCompiler *compiler)
{
    if (!g_ptr_array_find(toolchain->searched, compiler, NULL)) {
        g_ptr_array_add(toolchain->searched, compiler);
    }
}

/* A vendor's compiler that goes by this family's name must not hide the family's own. */
static OvCompiler *open_newest(Finder *finder, const char *family, char *const *drivers,
                               GError **error)
{
    OvCompiler *compiler = open_first_working(finder, drivers, error);
    for (size_t skipped = 1; compiler && !g_str_equal(compiler->family, family) &&
                             ov_family_is_vendors(compiler->family);
         skipped++) {
        add_searched(finder->toolchain, compiler);
        compiler = open_first_working(finder, drivers + skipped, NULL);
    }
    return compiler;
}

/* A name that does not work is an error, a family only a warning. */
static bool add_wanted(Finder *finder, const Wanted *wanted, GPtrArray *warnings, GError **error)
{
    g_autoptr(GError) failure = NULL;
    OvCompiler *compiler = finder->are_named
                               ? open_first_working(finder, wanted->drivers, &failure)
                               : open_newest(finder, wanted->name, wanted->drivers, &failure);
    if (compiler) {
        add_searched(finder->toolchain, compiler);
    } else if (finder->are_named) {
        g_propagate_prefixed_error(
            error, g_steal_pointer(&failure),
            "--compiler %s cannot be used; `ovadvise doctor` lists those that can: ", wanted->name);
        return false;
    } else if (failure && !ov_host_stop_signal(finder->host)) {
        ov_warn(warnings, "compiler_unusable", "%s is left out: %s", wanted->name,
                failure->message);
    }
    return true;
}

static bool open_from_variable(Finder *finder, const char *variable, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (ov_words_parse(&words, g_getenv(variable), error) && words) {
        char **driver = words + (words[1] && g_str_has_suffix(words[0], "ccache"));
        ov_words_extend(&finder->toolchain->baseline_flags, driver + 1);
        g_auto(GStrv) drivers = drivers_named(finder, *driver);
        finder->toolchain->baseline = open_first_working(finder, drivers, error);
    }
    g_prefix_error(error, "change or unset $%s: ", variable);
    return finder->toolchain->baseline != NULL;
}

static bool is_set(const char *variable)
{
    return g_getenv(variable) && g_regex_match_simple("\\S", g_getenv(variable), G_REGEX_RAW, 0);
}

/* mpicc and its like alone know where MPI's headers and libraries are. */
static bool wraps_mpi(const char *driver)
{
    g_autofree char *name = g_path_get_basename(driver);
    return g_str_has_prefix(name, "mpi");
}

static bool needs_mpi_wrapper(const OvWorkload *workload)
{
    if (!workload->launcher || ov_words_mention(workload->ldflags, "mpi")) {
        return false;
    }
    bool found = false;
    for (char **source = workload->sources; !found && source && *source; source++) {
        g_autofree char *path = g_canonicalize_filename(*source, workload->directory);
        g_autofree char *text = NULL;
        found = g_file_get_contents(path, &text, NULL, NULL) &&
                g_regex_match_simple("\\bmpi_init", text, G_REGEX_RAW | G_REGEX_CASELESS, 0);
    }
    return found;
}

static bool find_baseline(Finder *finder, char *const *names, GError **error)
{
    OvLanguage language = ov_workload_link_language(finder->workload);
    if (is_set(COMPILER_VARIABLES[language])) {
        return open_from_variable(finder, COMPILER_VARIABLES[language], error);
    }
    if (language == OV_LANGUAGE_CXX && is_set("CC")) {
        return open_from_variable(finder, "CC", error);
    }
    if (names && wraps_mpi(names[0])) {
        return true;
    }
    if (needs_mpi_wrapper(finder->workload) &&
        (finder->toolchain->baseline = open_driver(finder, "mpicc", NULL))) {
        return true;
    }
    g_autofree char *cc = ov_driver_file("cc");
    g_autofree char *gcc = ov_driver_file("gcc");
    bool cc_differs = cc && g_strcmp0(cc, gcc) != 0 && language != OV_LANGUAGE_FORTRAN;
    finder->toolchain->baseline = open_driver(finder, cc_differs ? "cc" : "gcc", NULL);
    return true;
}

OvToolchain *ov_toolchain_find(OvHost *host, const OvWorkload *workload, const char *driver,
                               char *const *names, GPtrArray *warnings, GError **error)
{
    g_autoptr(OvToolchain) toolchain = g_new0(OvToolchain, 1);
    toolchain->owned = g_ptr_array_new_with_free_func((GDestroyNotify)ov_compiler_free);
    toolchain->searched = g_ptr_array_new();
    g_auto(
        Finder) finder = {host, workload, toolchain, names != NULL,
                     .openings = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free)};
    g_auto(GStrv) families = ov_compiler_families();
    g_autoptr(GArray) wanted = g_array_new(FALSE, FALSE, sizeof(Wanted));
    g_array_set_clear_func(wanted, clear_wanted);
    for (char *const *name = names ? names : families; *name; name++) {
        g_array_append_val(wanted, ((Wanted){*name}));
    }
    /* The trials run side by side; the choices that follow find them done. */
    GThreadPool *pool = g_thread_pool_new(look_for, &finder, -1, FALSE, NULL);
    for (guint i = 0; i < wanted->len; i++) {
        g_thread_pool_push(pool, &g_array_index(wanted, Wanted, i), NULL);
    }
    bool going = driver ? (toolchain->baseline = open_driver(&finder, driver, error)) != NULL
                        : find_baseline(&finder, names, error);
    g_thread_pool_free(pool, FALSE, TRUE);
    if (!names && toolchain->baseline) {
        add_searched(toolchain, toolchain->baseline);
    }
    bool is_alone =
        !names && toolchain->baseline && wraps_mpi(ov_compiler_driver(toolchain->baseline));
    for (guint i = 0; going && !is_alone && i < wanted->len; i++) {
        going = add_wanted(&finder, &g_array_index(wanted, Wanted, i), warnings, error);
    }
    if (!going) {
        return NULL;
    }
    if (toolchain->searched->len == 0) {
        ov_fail(error, OV_ERROR_SYSTEM,
                "no %s compiler that builds OpenMP programs was found. Install one, load its "
                "module or name it with --compiler; `ovadvise doctor` tells more",
                ov_language_name(ov_workload_link_language(workload)));
        return NULL;
    }
    toolchain->baseline = toolchain->baseline ? toolchain->baseline : toolchain->searched->pdata[0];
    return g_steal_pointer(&toolchain);
}

void ov_toolchain_free(OvToolchain *toolchain)
{
    if (toolchain) {
        g_ptr_array_unref(toolchain->searched);
        g_ptr_array_unref(toolchain->owned);
        g_strfreev(toolchain->baseline_flags);
        g_free(toolchain);
    }
}
