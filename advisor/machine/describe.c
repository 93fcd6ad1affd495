#include "machine/describe.h"

#include "base/words.h"
#include "machine/processor.h"
#include "machine/system_files.h"

#include <sys/utsname.h>

/* Anything else may hold a secret, and a stored study gets passed around. */
static const char PERFORMANCE_VARIABLES[] =
    "^((OMP|GOMP|KMP|MALLOC)_\\w*|GLIBC_TUNABLES|LD_PRELOAD|(MKL|OPENBLAS|BLIS)_NUM_THREADS)=";

static long count_distinct(const OvTopology *topology, size_t member_offset)
{
    g_autoptr(GHashTable) seen = g_hash_table_new(NULL, NULL);
    for (guint i = 0; i < topology->places->len; i++) {
        const OvPlace *place = &g_array_index(topology->places, OvPlace, i);
        g_hash_table_add(seen, GINT_TO_POINTER(G_STRUCT_MEMBER(long, place, member_offset)));
    }
    return g_hash_table_size(seen);
}

/* The distinct captures of `pattern` in a file, joined; NULL if it is unreadable or nothing
 * matches. */
static char *captured_in_file(const char *path, const char *pattern)
{
    g_autofree char *text = ov_system_text("/", path);
    g_auto(GStrv) found = ov_distinct_captures(text, pattern);
    return found ? g_strjoinv("\n", found) : NULL;
}

GStrv ov_inherited_settings(const char *pattern)
{
    g_autoptr(GRegex) regex = g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
    g_auto(GStrv) all = g_get_environ();
    GStrv kept = NULL;
    for (char **setting = all; *setting; setting++) {
        if (g_regex_match(regex, *setting, 0, NULL)) {
            ov_words_add(&kept, *setting);
        }
    }
    return kept;
}

OvMachine *ov_machine_describe(const OvTopology *topology, double cpu_quota)
{
    struct utsname system;
    uname(&system);
    OvMachine *machine = ov_machine_new();
    machine->host = g_strdup(system.nodename);
    machine->architecture = g_strdup(system.machine);
    machine->kernel = g_strdup(system.release);
    machine->cpu = g_strdup(topology->cpu);
    ov_processor_identify(machine, "/");
    machine->packages = count_distinct(topology, offsetof(OvPlace, package));
    machine->numa_nodes = count_distinct(topology, offsetof(OvPlace, numa_node));
    machine->cores = count_distinct(topology, offsetof(OvPlace, core));
    machine->hardware_threads = topology->places->len;
    machine->l1_bytes = topology->caches.bytes[0];
    machine->l2_bytes = topology->caches.bytes[1];
    machine->l3_bytes = topology->caches.bytes[2];
    machine->last_cache_cores = topology->caches.last_level_cores;
    machine->cache_line_bytes = topology->caches.line_bytes;
    machine->cpu_quota = cpu_quota;
    /* Rounded down: a team that outspends its quota is throttled as a whole. */
    machine->usable_threads = (long)fmax(1, floor(fmin(cpu_quota, topology->places->len)));
    machine->huge_pages =
        captured_in_file("/sys/kernel/mm/transparent_hugepage/enabled", "\\[(\\w+)\\]");
    machine->environment = ov_inherited_settings(PERFORMANCE_VARIABLES);
    return machine;
}

GArray *ov_machine_thread_counts(const OvMachine *machine)
{
    GArray *counts = g_array_new(FALSE, FALSE, sizeof(long));
    long package_cores = machine->cores / MAX(1, machine->packages);
    for (long count = machine->usable_threads; count >= 1;) {
        g_array_append_val(counts, count);
        if (count > machine->cores) {
            count = machine->cores;
        } else {
            count = count > package_cores ? MAX(package_cores, count / 2) : count / 2;
        }
    }
    return counts;
}

static void *read_fingerprint(void *unused G_GNUC_UNUSED)
{
    char *lines = captured_in_file("/proc/cpuinfo", "^((model|cpu family|flags|Features|CPU ).*)$");
    return lines ? lines : g_strdup(g_get_host_name());
}

/* Once, for the kernel is slow to list many processors. */
const char *ov_cpu_fingerprint(void)
{
    static GOnce once = G_ONCE_INIT;
    return g_once(&once, read_fingerprint, NULL);
}

bool ov_machine_is_real(const OvMachine *machine, const char *root, GError **error)
{
    g_autofree char *path = g_build_filename(root, "proc/sys/kernel/arch", NULL);
    g_autofree char *real = NULL;
    return !g_file_get_contents(path, &real, NULL, NULL) ||
           g_str_equal(g_strchomp(real), machine->architecture) ||
           ov_fail(error, OV_ERROR_SYSTEM,
                   "this is %s emulated on %s, where times say nothing about speed. Measure on "
                   "real hardware; `ovadvise inspect` works here",
                   machine->architecture, real);
}
