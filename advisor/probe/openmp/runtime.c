#include "probe/openmp/runtime.h"

#include "probe/openmp/loaded.h"

#include <dlfcn.h>
#include <errno.h>
#include <stdlib.h>

typedef struct Caller {
    uintptr_t start, end;
    struct Caller *next;
    OvRuntime runtime;
} Caller;

static Caller *callers;

/* A handle on the module, if it or a library it needs is a runtime. Never on the executable, whose
 * handle would lead back to our wrappers. */
static void *open_if_openmp(const OvLoaded *loaded)
{
    void *handle = loaded->name[0] ? dlopen(loaded->name, RTLD_LAZY | RTLD_NOLOAD) : NULL;
    if (handle && !dlsym(handle, "omp_get_thread_num")) {
        dlclose(handle);
        return NULL;
    }
    return handle;
}

/* A runtime that came by dlopen is out of RTLD_NEXT's sight. After a tail call the caller seems to
 * be a module that may have no runtime; then any will do. */
static void *open_provider(const OvLoaded *caller)
{
    void *handle = open_if_openmp(caller);
    OvLoaded other;
    for (size_t i = 0; !handle && ov_loaded_nth(i, &other); i++) {
        handle = open_if_openmp(&other);
    }
    return handle;
}

/* Our pointers must outlive a dlclose of the plug-in that brought the runtime. */
static void keep_loaded(const void *address)
{
    OvLoaded loaded;
    if (ov_loaded_at(address, &loaded)) {
        dlopen(loaded.name, RTLD_LAZY | RTLD_NOLOAD);
    }
}

static void *find(void *provider, const char *name)
{
    void *function = dlsym(RTLD_NEXT, name);
    if (!function && provider) {
        function = dlsym(provider, name);
        keep_loaded(function);
    }
    return function;
}

/* All names at once, from the thread that opens the first region: if that is inside dlopen, a
 * worker's dlsym would never return. */
static const Caller *add_caller(const void *address)
{
    OvLoaded loaded;
    if (!ov_loaded_at(address, &loaded)) {
        loaded = (OvLoaded){.name = "", .start = (uintptr_t)address, .end = (uintptr_t)address + 1};
    }
    Caller *caller = ov_pages_new(sizeof *caller);
    if (!caller) {
        abort(); /* not one page is left, and there is no other way on to the runtime */
    }
    caller->start = loaded.start;
    caller->end = loaded.end;
    void *provider = open_provider(&loaded);
#define FIND(Type, name) caller->runtime.name = (Type *)find(provider, #name);
    OV_RUNTIME_FUNCTIONS(FIND)
    if (provider) {
        dlclose(provider);
    }
    dlerror(); /* our misses are not the program's */
    caller->next = __atomic_load_n(&callers, __ATOMIC_RELAXED);
    while (!__atomic_compare_exchange_n(&callers, &caller->next, caller, true, __ATOMIC_RELEASE,
                                        __ATOMIC_RELAXED)) {
    }
    return caller;
}

const OvRuntime *ov_runtime_of(const void *caller)
{
    const Caller *known = __atomic_load_n(&callers, __ATOMIC_ACQUIRE);
    while (known && ((uintptr_t)caller < known->start || (uintptr_t)caller >= known->end)) {
        known = known->next;
    }
    if (!known) {
        int saved_errno = errno;
        known = add_caller(caller);
        errno = saved_errno;
    }
    return &known->runtime;
}
