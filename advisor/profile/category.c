#include "profile/category.h"

#include "base/embedded.h"

/* NULL where a category has no pattern. */
typedef GRegex *Patterns[OV_CATEGORY_COUNT];

struct OvCategorizer {
    Patterns modules;
    Patterns symbols;
    Patterns reserved;
};

static GRegex *load_pattern(GKeyFile *keys, const char *group, const char *key)
{
    g_auto(GStrv) choices = g_key_file_get_string_list(keys, group, key, NULL, NULL);
    if (!choices) {
        return NULL;
    }
    g_autofree char *joined = g_strjoinv("|", choices);
    g_autofree char *pattern = g_strdup_printf("^(?:%s)", joined);
    return g_regex_new(pattern, G_REGEX_RAW, 0, NULL);
}

OvCategorizer *ov_categorizer_new(void)
{
    g_autoptr(GKeyFile) keys = ov_embedded_key_file("rules/categories.ini");
    OvCategorizer *categorizer = g_new0(OvCategorizer, 1);
    for (int i = 0; i < OV_CATEGORY_COUNT; i++) {
        categorizer->modules[i] = load_pattern(keys, ov_category_names[i], "modules");
        categorizer->symbols[i] = load_pattern(keys, ov_category_names[i], "symbols");
        categorizer->reserved[i] = load_pattern(keys, ov_category_names[i], "reserved");
    }
    return categorizer;
}

void ov_categorizer_free(OvCategorizer *categorizer)
{
    for (int i = 0; categorizer && i < OV_CATEGORY_COUNT; i++) {
        g_clear_pointer(&categorizer->modules[i], g_regex_unref);
        g_clear_pointer(&categorizer->symbols[i], g_regex_unref);
        g_clear_pointer(&categorizer->reserved[i], g_regex_unref);
    }
    g_free(categorizer);
}

static OvCategory first_match(const Patterns patterns, const char *name, OvCategory otherwise)
{
    for (int i = 0; name && i < OV_CATEGORY_COUNT; i++) {
        if (patterns[i] && g_regex_match(patterns[i], name, 0, NULL)) {
            return i;
        }
    }
    return otherwise;
}

OvCategory ov_categorize(const OvCategorizer *categorizer, const char *module, bool is_program,
                         const char *symbol)
{
    if (is_program) {
        return first_match(categorizer->reserved, symbol, OV_CATEGORY_EXE);
    }
    OvCategory category = first_match(categorizer->modules, module, OV_CATEGORY_OTHERS);
    if (category != OV_CATEGORY_SYSTEM) {
        return category;
    }
    category = first_match(categorizer->symbols, symbol, category);
    return first_match(categorizer->reserved, symbol, category);
}
