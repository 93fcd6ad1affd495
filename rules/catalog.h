/* The tweaks and stages of flags.ini. */
#pragma once

#include <glib.h>
#include <stdbool.h>
#include <stdint.h>

/* Bit N is tweak N. */
typedef uint64_t OvTweakSet;
#define OV_TWEAK(index) ((OvTweakSet)1 << (index))

typedef struct {
    char *name;
    GStrv env; /* NULL for a tweak to the build */
    bool pgo;
    char *slot;
    char *when;
    OvTweakSet needs;
} OvTweak;

typedef struct {
    GKeyFile *keys;
    OvTweak *tweaks;
    size_t count;
    OvTweakSet run_time; /* those that need no new build */
} OvCatalog;

OvCatalog *ov_catalog_load(void);
void ov_catalog_free(OvCatalog *catalog);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvCatalog, ov_catalog_free)

/* The set for names separated by spaces. */
OvTweakSet ov_catalog_set(const OvCatalog *catalog, const char *names);

/* A stage's OvTweakSet items. */
GArray *ov_catalog_stage(const OvCatalog *catalog, const char *stage);

/* The flags that may decide what a program computes: all but those known only to tune it. */
GStrv ov_catalog_defining_flags(const OvCatalog *catalog, char *const *flags);

/* Ways to write a tweak, each one or more flags; NULL if it has none for this compiler. */
GStrv ov_catalog_spellings(const OvCatalog *catalog, size_t tweak, const char *family,
                           const char *architecture);

/* `added` brings what it needs, and pushes out what shares a slot with it. */
OvTweakSet ov_catalog_combine(const OvCatalog *catalog, OvTweakSet set, OvTweakSet added);
