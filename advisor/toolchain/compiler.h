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
    char *pgo_tool;     /* the path of the tool in pgo_merge, once found */
    GHashTable *probed; /* flags -> whether they work */
} OvCompiler;

/* The compiler that `driver` belongs to, whichever language that driver is for. Fails, with
 * OV_ERROR_SYSTEM and the reason, unless it links an OpenMP program in `language`. */
OvCompiler *ov_compiler_open(OvHost *host, const char *driver, OvLanguage language, GError **error);
void ov_compiler_free(OvCompiler *compiler);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvCompiler, ov_compiler_free)

/* The driver that links. */
const char *ov_compiler_driver(const OvCompiler *compiler);

/* Whether a small OpenMP program builds under these flags with no warning. Remembers. */
bool ov_compiler_accepts(OvHost *host, OvCompiler *compiler, char *const *flags);

/* A key of its family in rules/compilers.ini, or NULL. */
char *ov_compiler_setting(const OvCompiler *compiler, const char *key);

/* The file behind a driver's name, through the PATH and links; NULL if there is none. */
char *ov_driver_file(const char *driver);
