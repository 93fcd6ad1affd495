/* One call of a compiler by a project's build, and how it is changed. Runs nothing. */
#pragma once

#include "toolchain/compiler.h"

typedef enum {
    OV_INVOKED_TO_ASK, /* for its version, for dependencies or to preprocess */
    OV_INVOKED_TO_COMPILE,
    OV_INVOKED_TO_LINK, /* perhaps compiling too */
} OvInvokedTo;

typedef struct OvInvocation {
    char *executable; /* without links */
    char *directory;
    GStrv argv;          /* with the content of each @file */
    OvLanguage language; /* of the driver */
    OvInvokedTo purpose;
    GStrv sources; /* these three are absolute */
    GStrv other_inputs;
    char *output; /* NULL if there are several */
    double seconds;
    bool succeeded;
    struct OvInvocation *preprocessing; /* the call that made its source, as under CMake's Ninja */
} OvInvocation;

/* The language that a driver's name stands for; OV_LANGUAGE_COUNT if it is no driver's. */
OvLanguage ov_driver_language(const char *path);

OvInvocation *ov_invocation_new(const char *executable, const char *directory, char *const *argv);
void ov_invocation_free(OvInvocation *invocation);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvInvocation, ov_invocation_free)

/* The file that the user wrote, for one of its sources. */
char *ov_invocation_origin(const OvInvocation *invocation, char *source);

/* The word after this argument of a compiler, and after its value if that is a word of its own. */
char *const *ov_next_argument(char *const *argument);

/* The value of the last such option, whether joined to it or not; NULL if there is none. */
const char *ov_invocation_value(const OvInvocation *invocation, const char *option);

/* Whether it only tries out the compiler, as CMake and configure do. */
bool ov_invocation_is_probe(const OvInvocation *invocation);

/* Whether it compiles or links a part of the project. */
bool ov_invocation_builds(const OvInvocation *invocation);

bool ov_is_openmp_flag(const char *flag);

/* What a variant changes in each call. */
typedef struct {
    const OvCompiler *compiler; /* NULL for the project's own */
    GStrv dropped;
    GStrv added;
    GStrv link_flags;
} OvOverride;

/* From the project's own flags to `wanted`. Its OpenMP flag is never touched. */
OvOverride ov_override_between(char *const *own, char *const *wanted);
void ov_override_clear(OvOverride *override);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvOverride, ov_override_clear)

bool ov_override_is_empty(const OvOverride *override);

/* The call that is made instead. Added flags come last, and so have the last word. */
OvInvocation *ov_override_apply(const OvOverride *override, const OvInvocation *invocation);

/* The flags that shape its code, sorted, each in the form that takes effect: two calls with equal
 * lists compile a source alike. */
GStrv ov_invocation_essence(const OvInvocation *invocation);
