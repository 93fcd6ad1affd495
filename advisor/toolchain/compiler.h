/* One installed compiler: its drivers for each language, and what it accepts. */
#pragma once

#include "base/host.h"
#include "model/workload.h"

typedef struct {
    char *family;  /* a group of rules/compilers.ini */
    char *version; /* NULL if its banner has none */
    char *banner;
    char *drivers[OV_LANGUAGE_COUNT]; /* as the user would type them; NULL where it has none */
    OvLanguage language;              /* the one that links, and that probes are written in */
    char *openmp_flag;
    GStrv strict_flags; /* undo what it relaxes by default; NULL if it needs none */
    GStrv cross_flags;  /* make it compile for another architecture */
    bool compiles_only; /* it need not link, and its probes do not */
    char *pgo_tool;     /* the path of the tool in pgo_merge, once found */
    GStrv accepted;     /* flags that worked together; NULL until some were tried */
    GHashTable *probed; /* flags -> whether they work */
} OvCompiler;

/* The compiler that `driver` belongs to, whichever language that driver is for. Fails, with
 * OV_ERROR_SYSTEM and the reason, unless it links an OpenMP program in `language`. */
OvCompiler *ov_compiler_open(OvHost *host, const char *driver, OvLanguage language, GError **error);

/* The same for one that only has to compile. `flags` stay with it as cross_flags. */
OvCompiler *ov_compiler_open_to_compile(OvHost *host, const char *driver, OvLanguage language,
                                        char *const *flags, GError **error);
void ov_compiler_free(OvCompiler *compiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvCompiler, ov_compiler_free)

/* The driver that links. */
const char *ov_compiler_driver(const OvCompiler *compiler);

/* Whether they are one compiler, perhaps under two names. */
bool ov_compilers_are_same(const OvCompiler *a, const OvCompiler *b);

/* Whether a small OpenMP program builds under these flags with no warning, unless it warns of any
 * program. -mcpu=native counts only if the compiler knows this processor. Remembers. */
bool ov_compiler_accepts(OvHost *host, OvCompiler *compiler, char *const *flags);

/* One probe in place of many: if it accepts all of `flags` at once, it then accepts any of them
 * without another. If not, each question gets its own probe as before. */
void ov_compiler_try_together(OvHost *host, OvCompiler *compiler, char *const *flags);

/* A key of its family in rules/compilers.ini, or NULL. */
char *ov_compiler_setting(const OvCompiler *compiler, const char *key);

/* What to add to `flags` so that the compiler's defaults do not relax maths. NULL if they do not,
 * or if `flags` already choose how exact maths is. */
char *const *ov_compiler_strict_flags(const OvCompiler *compiler, char *const *flags);

/* `flags`, and the relaxed defaults that they leave in force, spelled as flags. It is these that
 * tell whether a build is strict. `compiler` may be NULL. */
GStrv ov_compiler_effective_flags(const OvCompiler *compiler, char *const *flags);

/* The family that a driver's banner shows, without trying the compiler; NULL if it cannot run. */
char *ov_driver_family(OvHost *host, const char *driver);

/* The file behind a driver's name, through the PATH and links; NULL if there is none. */
char *ov_driver_file(const char *driver);
