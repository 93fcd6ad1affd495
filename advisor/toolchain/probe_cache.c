#include "toolchain/probe_cache.h"

#include "base/files.h"
#include "base/home.h"
#include "base/words.h"
#include "toolchain/build_inputs.h"
#include "toolchain/cache.h"

static const long MOST_BYTES = 16L << 20;
#define RULE "rule"

static char *cache_directory(void)
{
    return ov_user_path("XDG_CACHE_HOME", ".cache", "ovadvise/probes");
}

static bool lists_headers(const OvProbe *probe)
{
    return probe->compiler->language != OV_LANGUAGE_FORTRAN;
}

bool ov_probe_recall(OvProbe *probe, GStrv *argv)
{
    g_autofree char *cache = cache_directory();
    /* What a script does may hang on any variable or file. */
    if (!cache || probe->compiler->compiles_only || !ov_file_is_elf(**argv)) {
        return false;
    }
    g_autofree char *command = ov_words_quote(*argv);
    g_autofree char *key = ov_command_key(probe->compiler, command, OV_VERSION);
    g_autofree char *binary = g_build_filename(probe->directory, OV_PROBE_BINARY, NULL);
    if (ov_cache_fetch(cache, key, binary)) {
        return true;
    }
    probe->key = g_steal_pointer(&key);
    ov_words_add(argv, "-Wl,--trace");
    ov_words_extend(argv, lists_headers(probe) ? OV_WORDS("-MD", "-MF", RULE) : NULL);
    return false;
}

char *ov_probe_output_path(const OvProbe *probe)
{
    return g_build_filename(probe->directory, probe->key ? "linked" : "log", NULL);
}

/* NULL if the compiler did not list them. */
static GStrv inputs_of(const OvProbe *probe)
{
    g_auto(GStrv) inputs = ov_linked_files(probe->directory, probe->directory);
    g_autofree char *rule_path = g_build_filename(probe->directory, RULE, NULL);
    g_auto(GStrv) files = ov_make_rule_files(rule_path, probe->directory);
    if (!inputs || !*inputs || (lists_headers(probe) && !files)) {
        return NULL;
    }
    for (char **file = files; file && *file; file++) {
        ov_words_extend(&inputs,
                        g_str_has_prefix(*file, probe->directory) ? NULL : OV_WORDS(*file));
    }
    const char *tools[] = {ov_compiler_driver(probe->compiler), "as", "ld"};
    for (size_t i = 0; i < G_N_ELEMENTS(tools); i++) {
        g_autofree char *path = g_find_program_in_path(tools[i]);
        ov_words_extend(&inputs, OV_WORDS(path));
    }
    return g_steal_pointer(&inputs);
}

void ov_probe_keep(const OvProbe *probe)
{
    g_auto(GStrv) inputs = probe->key ? inputs_of(probe) : NULL;
    if (inputs) {
        g_autofree char *cache = cache_directory();
        g_autofree char *binary = g_build_filename(probe->directory, OV_PROBE_BINARY, NULL);
        ov_cache_store(cache, probe->key, inputs, probe->started_us, binary);
        ov_cache_trim(cache, MOST_BYTES);
    }
}
