#include "vectorization/reuse.h"

#include "base/words.h"
#include "toolchain/build_inputs.h"
#include "toolchain/cache.h"

#include <stdio.h>

static GStrv all_flags(const OvCompilation *compilation)
{
    GStrv flags = g_strdupv(OV_WORDS(compilation->compiler->openmp_flag));
    ov_words_extend(&flags, compilation->unit->flags);
    ov_words_extend(&flags, compilation->flags);
    return flags;
}

char *ov_compilation_key(const OvCompilation *compilation, char *driver)
{
    const OvUnit *unit = compilation->unit;
    if (!compilation->cache || ov_language_of(unit->source) == OV_LANGUAGE_FORTRAN) {
        return NULL;
    }
    g_auto(GStrv) words = all_flags(compilation);
    ov_words_extend(&words, OV_WORDS(driver, unit->source, "remarks", OV_VERSION));
    g_autofree char *command = ov_words_quote(words);
    return ov_command_key(compilation->compiler, command, unit->directory);
}

bool ov_compilation_recall(const OvCompilation *compilation, const char *key, char *const *names)
{
    if (!*names) {
        return true;
    }
    g_autofree char *own_key = g_strjoin("-", key, *names, NULL);
    g_autofree char *path = g_build_filename(compilation->directory, *names, NULL);
    bool recalled = ov_cache_fetch(compilation->cache, own_key, path) &&
                    ov_compilation_recall(compilation, key, names + 1);
    if (!recalled) {
        remove(path); /* gcc would append to it */
    }
    return recalled;
}

void ov_compilation_keep(const OvCompilation *compilation, const char *key, char *driver,
                         char *const *names, gint64 started_us)
{
    const char *working_directory = compilation->unit->directory;
    g_autofree char *rule = g_build_filename(compilation->directory, OV_COMPILATION_RULE, NULL);
    g_auto(GStrv) inputs = ov_make_rule_files(rule, working_directory);
    if (!inputs) {
        return;
    }
    g_auto(GStrv) flags = all_flags(compilation);
    g_auto(GStrv) named = ov_files_named_by(flags, working_directory);
    g_autofree char *program = g_find_program_in_path(driver);
    ov_words_extend(&inputs, named);
    ov_words_extend(&inputs, OV_WORDS(program));
    for (; *names; names++) {
        g_autofree char *own_key = g_strjoin("-", key, *names, NULL);
        g_autofree char *path = g_build_filename(compilation->directory, *names, NULL);
        if (!g_file_test(path, G_FILE_TEST_EXISTS)) { /* the compiler had nothing to say */
            g_file_set_contents_full(path, "", 0, G_FILE_SET_CONTENTS_NONE, 0600, NULL);
        }
        ov_cache_store(compilation->cache, own_key, inputs, started_us, path);
    }
}
