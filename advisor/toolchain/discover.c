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

typedef struct {
    OvHost *host;
    const OvWorkload *workload;
    OvToolchain *toolchain;
} Finder;

/* The toolchain owns the result, and holds each compiler once. */
static OvCompiler *open_driver(Finder *finder, const char *driver, GError **error)
{
    GPtrArray *owned = finder->toolchain->owned;
    for (guint i = 0; i < owned->len; i++) {
        if (g_str_equal(ov_compiler_driver(owned->pdata[i]), driver)) {
            return owned->pdata[i];
        }
    }
    OvLanguage linked = ov_workload_link_language(finder->workload);
    g_autoptr(OvCompiler) compiler = ov_compiler_open(finder->host, driver, linked, error);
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
    return g_steal_pointer(&compiler);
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
static OvCompiler *open_named(Finder *finder, const char *name, GError **error)
{
    OvLanguage language = ov_workload_link_language(finder->workload);
    g_auto(GStrv) families = ov_compiler_families();
    g_auto(GStrv) drivers = NULL;
    ov_words_add(&drivers, name);
    if (ov_words_contain(families, name)) {
        g_auto(GStrv) installed = ov_installed_drivers(finder->host, name, language);
        ov_words_extend(&drivers, installed);
        /* No file has the name of such a family, and its driver's failure tells more. */
        g_autofree char *file = ov_driver_file(name);
        if (installed && !file) {
            return open_first_working(finder, installed, error);
        }
    }
    return open_first_working(finder, drivers, error);
}

static void add_searched(OvToolchain *toolchain, OvCompiler *compiler)
{
    if (!g_ptr_array_find(toolchain->searched, compiler, NULL)) {
        g_ptr_array_add(toolchain->searched, compiler);
    }
}

/* A vendor's compiler that goes by this family's name must not hide the family's own. */
static OvCompiler *open_newest(Finder *finder, const char *family, GError **error)
{
    OvLanguage language = ov_workload_link_language(finder->workload);
    g_auto(GStrv) drivers = ov_installed_drivers(finder->host, family, language);
    OvCompiler *compiler = open_first_working(finder, drivers, error);
    for (size_t skipped = 1; compiler && !g_str_equal(compiler->family, family) &&
                             ov_family_is_vendors(compiler->family);
         skipped++) {
        add_searched(finder->toolchain, compiler);
        compiler = open_first_working(finder, drivers + skipped, NULL);
    }
    return compiler;
}

static void find_newest(Finder *finder, GPtrArray *warnings)
{
    g_auto(GStrv) families = ov_compiler_families();
    for (char **family = families; *family; family++) {
        g_autoptr(GError) error = NULL;
        OvCompiler *compiler = open_newest(finder, *family, &error);
        if (compiler) {
            add_searched(finder->toolchain, compiler);
        } else if (error && !ov_host_stop_signal(finder->host)) {
            ov_warn(warnings, "compiler_unusable", "%s is left out: %s", *family, error->message);
        }
    }
}

static bool open_from_variable(Finder *finder, const char *variable, GError **error)
{
    g_auto(GStrv) words = NULL;
    if (ov_words_parse(&words, g_getenv(variable), error) && words) {
        char **driver = words + (words[1] && g_str_has_suffix(words[0], "ccache"));
        ov_words_extend(&finder->toolchain->baseline_flags, driver + 1);
        finder->toolchain->baseline = open_named(finder, *driver, error);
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

OvToolchain *ov_toolchain_find(OvHost *host, const OvWorkload *workload, char *const *names,
                               GPtrArray *warnings, GError **error)
{
    return ov_toolchain_find_around(host, workload, NULL, names, warnings, error);
}

OvToolchain *ov_toolchain_find_around(OvHost *host, const OvWorkload *workload, const char *driver,
                                      char *const *names, GPtrArray *warnings, GError **error)
{
    g_autoptr(OvToolchain) toolchain = g_new0(OvToolchain, 1);
    toolchain->owned = g_ptr_array_new_with_free_func((GDestroyNotify)ov_compiler_free);
    toolchain->searched = g_ptr_array_new();
    Finder finder = {host, workload, toolchain};
    if (driver ? !(toolchain->baseline = open_driver(&finder, driver, error))
               : !find_baseline(&finder, names, error)) {
        return NULL;
    }
    for (char *const *name = names; name && *name; name++) {
        OvCompiler *compiler = open_named(&finder, *name, error);
        if (!compiler) {
            g_prefix_error(
                error,
                "--compiler %s cannot be used; `ovadvise doctor` lists those that can: ", *name);
            return NULL;
        }
        add_searched(toolchain, compiler);
    }
    if (!names) {
        if (toolchain->baseline) {
            add_searched(toolchain, toolchain->baseline);
        }
        if (!toolchain->baseline || !wraps_mpi(ov_compiler_driver(toolchain->baseline))) {
            find_newest(&finder, warnings);
        }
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
