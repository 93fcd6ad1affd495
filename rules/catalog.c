#include "rules/catalog.h"

#include "base/embedded.h"
#include "base/words.h"

OvCatalog *ov_catalog_load(void)
{
    OvCatalog *catalog = g_new0(OvCatalog, 1);
    GKeyFile *keys = catalog->keys = ov_embedded_key_file("rules/flags.ini");
    gsize group_count = 0;
    g_auto(GStrv) groups = g_key_file_get_groups(keys, &group_count);
    g_assert(group_count <= 64);
    catalog->tweaks = g_new0(OvTweak, group_count);
    for (char **group = groups; *group; group++) {
        if (g_str_equal(*group, "search")) {
            continue;
        }
        g_autofree char *needs = g_key_file_get_string(keys, *group, "needs", NULL);
        OvTweak tweak = {
            .name = g_strdup(*group),
            .env = g_key_file_get_string_list(keys, *group, "env", NULL, NULL),
            .pgo = g_key_file_get_boolean(keys, *group, "pgo", NULL),
            .slot = g_key_file_get_string(keys, *group, "slot", NULL),
            .when = g_key_file_get_string(keys, *group, "when", NULL),
            .needs = needs ? ov_catalog_set(catalog, needs) : 0,
        };
        catalog->run_time |= tweak.env ? OV_TWEAK(catalog->count) : 0;
        catalog->tweaks[catalog->count++] = tweak;
    }
    return catalog;
}

void ov_catalog_free(OvCatalog *catalog)
{
    if (!catalog) {
        return;
    }
    for (OvTweak *tweak = catalog->tweaks; tweak < catalog->tweaks + catalog->count; tweak++) {
        g_free(tweak->name);
        g_strfreev(tweak->env);
        g_free(tweak->slot);
        g_free(tweak->when);
    }
    g_free(catalog->tweaks);
    g_key_file_unref(catalog->keys);
    g_free(catalog);
}

static OvTweakSet tweak_named(const OvCatalog *catalog, const char *name)
{
    for (size_t i = 0; i < catalog->count; i++) {
        if (g_str_equal(catalog->tweaks[i].name, name)) {
            return OV_TWEAK(i);
        }
    }
    g_error("rules/flags.ini has no tweak %s", name);
}

OvTweakSet ov_catalog_set(const OvCatalog *catalog, const char *names)
{
    g_auto(GStrv) list = g_strsplit(names, " ", -1);
    OvTweakSet set = 0;
    for (char **name = list; *name; name++) {
        set |= g_str_equal(*name, "none") ? 0 : tweak_named(catalog, *name);
    }
    return set;
}

GArray *ov_catalog_stage(const OvCatalog *catalog, const char *stage)
{
    g_auto(GStrv) lines = g_key_file_get_string_list(catalog->keys, "search", stage, NULL, NULL);
    GArray *sets = g_array_new(FALSE, FALSE, sizeof(OvTweakSet));
    for (char **names = lines; *names; names++) {
        OvTweakSet set = ov_catalog_set(catalog, *names);
        g_array_append_val(sets, set);
    }
    return sets;
}

GStrv ov_catalog_defining_flags(const OvCatalog *catalog, char *const *flags)
{
    g_autofree char *tuning = g_key_file_get_string(catalog->keys, "search", "tuning", NULL);
    GStrv defining = NULL;
    for (; flags && *flags; flags++) {
        if (!g_regex_match_simple(tuning, *flags, G_REGEX_RAW, 0)) {
            ov_words_add(&defining, *flags);
        }
    }
    return defining;
}

GStrv ov_catalog_spellings(const OvCatalog *catalog, size_t tweak, const char *family,
                           const char *architecture)
{
    g_autofree char *list = g_strdup_printf("flags.%s.%s flags.%s flags.%s flags", family,
                                            architecture, family, architecture);
    g_auto(GStrv) keys = g_strsplit(list, " ", -1);
    GStrv spellings = NULL;
    for (char **key = keys; *key && !spellings; key++) {
        spellings = g_key_file_get_string_list(catalog->keys, catalog->tweaks[tweak].name, *key,
                                               NULL, NULL);
    }
    return spellings;
}

OvTweakSet ov_catalog_combine(const OvCatalog *catalog, OvTweakSet set, OvTweakSet added)
{
    for (size_t i = 0; i < catalog->count; i++) {
        const OvTweak *incoming = &catalog->tweaks[i];
        if (!(added & OV_TWEAK(i))) {
            continue;
        }
        set |= incoming->needs;
        for (size_t k = 0; incoming->slot && k < catalog->count; k++) {
            if (g_strcmp0(incoming->slot, catalog->tweaks[k].slot) == 0) {
                set &= ~OV_TWEAK(k);
            }
        }
    }
    return set | added;
}
