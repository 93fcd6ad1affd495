#include "machine/inherited.h"

#include "base/words.h"
#include "model/warning.h"

#include <stdlib.h>

void ov_inherited_warn(const OvMachine *machine, long threads, GPtrArray *warnings)
{
    g_auto(GStrv) kept = NULL;
    for (char **setting = machine->environment; setting && *setting; setting++) {
        if (!g_str_has_prefix(*setting, "OMP_NUM_THREADS=") && !g_str_has_suffix(*setting, "=")) {
            ov_words_add(&kept, *setting);
        }
    }
    if (kept) {
        g_autofree char *list = ov_words_quote(kept);
        ov_warn(warnings, "inherited_settings",
                "every run inherits %s, so the figures hold with that set; unset what your real "
                "runs lack",
                list);
    }
    const char *limit = g_environ_getenv(machine->environment, "OMP_THREAD_LIMIT");
    long most = limit ? strtol(limit, NULL, 10) : 0;
    if (most > 0 && most < threads) {
        ov_warn(warnings, "threads_limited",
                "OMP_THREAD_LIMIT=%ld leaves runs fewer than the %ld threads that the report "
                "names; unset it, or pass --threads %ld",
                most, threads, most);
    }
}

bool ov_inherited_binding(const OvMachine *machine)
{
    const char *bind = g_environ_getenv(machine->environment, "OMP_PROC_BIND");
    if (bind) {
        return g_ascii_strcasecmp(bind, "false") != 0;
    }
    return g_environ_getenv(machine->environment, "OMP_PLACES") ||
           g_environ_getenv(machine->environment, "GOMP_CPU_AFFINITY") ||
           g_environ_getenv(machine->environment, "KMP_AFFINITY");
}
