#include "engine/doctor.h"

#include "base/words.h"
#include "db/store.h"
#include "machine/cgroup.h"
#include "machine/describe.h"
#include "machine/load.h"
#include "model/capability.h"
#include "model/warning.h"
#include "profile/profiler.h"
#include "toolchain/cache.h"
#include "toolchain/commands.h"
#include "toolchain/discover.h"
#include "toolchain/target.h"

#include <unistd.h>

static const gulong LOAD_WINDOW_US = 250000;

static void check_vectors(GPtrArray *list, const OvMachine *machine)
{
    if (!machine->vector_features) {
        ov_capability_add(list, "vectors", false, "unknown: /proc/cpuinfo lists none that we know");
        return;
    }
    g_autofree char *features = g_strjoinv(", ", machine->vector_features);
    g_autofree char *width = g_strdup_printf("; up to %ld bits", machine->vector_bits);
    ov_capability_add(list, "vectors", true, "%s%s", features,
                      machine->vector_bits == OV_UNKNOWN ? "" : width);
}

static void check_caches(GPtrArray *list, const OvMachine *machine)
{
    const long sizes[] = {machine->l1_bytes, machine->l2_bytes, machine->l3_bytes};
    g_auto(GStrv) levels = NULL;
    for (size_t i = 0; i < G_N_ELEMENTS(sizes); i++) {
        if (sizes[i] != OV_UNKNOWN) {
            ov_words_addf(&levels, "L%zu %ld KiB", i + 1, sizes[i] >> 10);
        }
    }
    g_autofree char *listed = levels ? g_strjoinv(", ", levels) : NULL;
    ov_capability_add(list, "caches", listed != NULL, "%s",
                      listed ? listed : "unknown: the system does not tell their sizes");
}

static void check_machine(GPtrArray *list, const OvTopology *topology, const OvMachine *machine)
{
    ov_capability_add(list, "processor", true,
                      "%s (%s%s%s): %ld cores, %ld hardware threads, %ld NUMA nodes",
                      machine->cpu ? machine->cpu : "unknown model", machine->architecture,
                      machine->target ? ", " : "", machine->target ? machine->target : "",
                      machine->cores, machine->hardware_threads, machine->numa_nodes);
    check_vectors(list, machine);
    check_caches(list, machine);
    g_autofree char *quota = g_strdup_printf("a cgroup quota of %.3g CPUs", machine->cpu_quota);
    ov_capability_add(list, "threads", true, "up to %ld, within the affinity mask and %s",
                      machine->usable_threads, isnan(machine->cpu_quota) ? "no quota" : quota);
    bool huge = machine->huge_pages && !g_str_equal(machine->huge_pages, "never");
    ov_capability_add(list, "huge pages", huge, "%s",
                      huge ? machine->huge_pages
                           : "off; an administrator can write madvise to "
                             "/sys/kernel/mm/transparent_hugepage/enabled");

    double before_s = ov_busy_seconds(topology);
    g_usleep(LOAD_WINDOW_US);
    double busy_cpus = (ov_busy_seconds(topology) - before_s) * G_USEC_PER_SEC / LOAD_WINDOW_US;
    if (isnan(busy_cpus)) {
        ov_capability_add(list, "quiet", false, "unknown: /proc/stat does not show CPU time here");
    } else {
        bool quiet =
            busy_cpus - (double)(machine->hardware_threads - machine->usable_threads) < 0.25;
        ov_capability_add(list, "quiet", quiet, "%.1f CPUs are busy%s", busy_cpus,
                          quiet ? "" : "; stop other work before a study");
    }
}

static void check_driver(GPtrArray *list, OvHost *host, const char *driver, OvLanguage language)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OvCompiler) compiler = ov_compiler_open(host, driver, language, &error);
    if (!compiler) {
        ov_capability_add(list, driver, false, "%s", error->message);
        return;
    }
    g_autoptr(OvPgoPlan) pgo = ov_pgo_plan(host, compiler, "profile");
    g_autofree char *pgo_flags = ov_compiler_setting(compiler, "pgo_generate");
    g_autofree char *product = ov_compiler_setting(compiler, "product");
    g_autofree char *relaxed = ov_compiler_setting(compiler, "relaxed_default");
    const char *pgo_note = pgo ? " and PGO" : "";
    if (!pgo && pgo_flags) {
        pgo_note = product ? "; PGO needs its profile runtime and llvm-profdata"
                           : "; PGO needs its profile runtime (libclang-rt-dev, llvm)";
    }
    ov_capability_add(
        list, driver, true, "%s %s for %s, with OpenMP%s%s", product ? product : compiler->family,
        compiler->version ? compiler->version : "of unknown version", ov_language_name(language),
        pgo_note, relaxed ? "; relaxes maths by default" : "");
}

/* `checked` holds the drivers that have their row: AOCC's is also one of clang's. */
static void check_family(GPtrArray *list, OvHost *host, const char *family, GStrv *checked)
{
    for (OvLanguage language = 0; language < OV_LANGUAGE_COUNT; language++) {
        g_autofree char *plain = ov_plain_driver(family, language);
        g_auto(GStrv) drivers = ov_installed_drivers(host, family, language);
        if (plain && !drivers && !ov_family_is_vendors(family)) {
            ov_capability_add(list, plain, false, "not on the PATH; install it or load its module");
        }
        for (char **driver = drivers; driver && *driver; driver++) {
            if (!ov_words_contain(*checked, *driver)) {
                ov_words_add(checked, *driver);
                check_driver(list, host, *driver, language);
            }
        }
    }
}

static void check_compilers(GPtrArray *list, OvHost *host, const OvMachine *machine)
{
    g_auto(GStrv) families = ov_compiler_families();
    g_auto(GStrv) checked = NULL;
    for (char **family = families; *family; family++) {
        check_family(list, host, *family, &checked);
    }
    if (g_str_equal(machine->architecture, "aarch64") && !ov_words_contain(checked, "armclang")) {
        ov_capability_add(list, "armclang", false,
                          "not on the PATH; install Arm Toolchain for Linux or load its module");
    }
}

/* Whether code can be inspected for the other architecture, by the example of one processor. */
static void check_cross_compilers(GPtrArray *list, OvHost *host, const OvMachine *machine)
{
    const char *example = g_str_equal(machine->architecture, "aarch64") ? "x86-64-v3" : "grace";
    g_autofree char *name = g_strconcat("--target ", example, NULL);
    g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(ov_warning_type.free);
    g_autoptr(GError) error = NULL;
    g_autoptr(
        OvTarget) target = ov_target_find(host, example, OV_LANGUAGE_C, NULL, warnings, &error);
    if (!target) {
        ov_capability_add(list, name, false, "%s", error->message);
        return;
    }
    g_auto(GStrv) drivers = NULL;
    for (guint i = 0; i < target->compilers->len; i++) {
        const OvTargetCompiler *capable = target->compilers->pdata[i];
        ov_words_add(&drivers, ov_compiler_driver(capable->compiler));
    }
    g_autofree char *listed = g_strjoinv(", ", drivers);
    ov_capability_add(list, name, true, "C through %s", listed);
}

static void check_profiler(GPtrArray *list)
{
    g_autoptr(OvProfilerLacks) lacks = ov_profiler_lacks();
    const struct {
        const char *name, *lack, *use;
    } parts[] = {{"perf_event", lacks->perf_event, "samples all threads and child processes"},
                 {"counters", lacks->counters, "IPC and cache misses"},
                 {"libpfm4", lacks->libpfm, "floating-point operations without a counting run"}};
    for (size_t i = 0; i < G_N_ELEMENTS(parts); i++) {
        ov_capability_add(list, parts[i].name, !parts[i].lack, "%s",
                          parts[i].lack ? parts[i].lack : parts[i].use);
    }
}

/* Whether the path, or the nearest directory above it that exists, may be written. */
static bool is_writable(const char *path)
{
    g_autofree char *parent = g_path_get_dirname(path);
    bool look_higher = !g_file_test(path, G_FILE_TEST_EXISTS) && !g_str_equal(parent, path);
    return look_higher ? is_writable(parent) : access(path, W_OK) == 0;
}

static void check_storage(GPtrArray *list, const char *database)
{
    g_autoptr(GError) error = NULL;
    g_autoptr(OvStore) store = ov_store_open(database, false, &error);
    bool writable = is_writable(database);
    ov_capability_add(list, "database", store && writable, "%s%s",
                      store ? database : error->message,
                      store && !writable ? " is read-only; choose another with --db" : "");
    g_autofree char *cache = ov_cache_directory();
    writable = cache && is_writable(cache);
    ov_capability_add(list, "build cache", writable, "%s%s", cache ? cache : "the home directory",
                      writable ? "" : " is missing or read-only; set XDG_CACHE_HOME");
}

GPtrArray *ov_doctor(OvHost *host, const char *database, GError **error)
{
    g_autoptr(OvTopology) topology = ov_topology_load(NULL, error);
    if (!topology) {
        return NULL;
    }
    g_autoptr(GPtrArray) list = g_ptr_array_new_with_free_func(ov_capability_type.free);
    g_autoptr(OvMachine) machine = ov_machine_describe(topology, ov_cgroup_cpu_quota("/"));
    check_machine(list, topology, machine);
    check_compilers(list, host, machine);
    check_cross_compilers(list, host, machine);
    check_profiler(list);
    check_storage(list, database);
    return g_steal_pointer(&list);
}
