#include "model/workload.h"

#include "base/words.h"

#include <string.h>

static const OvField WORKLOAD_FIELDS[] = {
    OV_FIELD(OvWorkload, name, TEXT),       OV_FIELD(OvWorkload, executable, TEXT),
    OV_FIELD(OvWorkload, build, TEXT),      OV_FIELD(OvWorkload, run, TEXT),
    OV_FIELD(OvWorkload, directory, TEXT),  OV_FIELD(OvWorkload, root, TEXT),
    OV_FIELD(OvWorkload, sources, WORDS),   OV_FIELD(OvWorkload, source_hash, TEXT),
    OV_FIELD(OvWorkload, cflags, WORDS),    OV_FIELD(OvWorkload, ldflags, WORDS),
    OV_FIELD(OvWorkload, arguments, WORDS), OV_FIELD(OvWorkload, inputs, WORDS),
    OV_FIELD(OvWorkload, stdin_file, TEXT), OV_FIELD(OvWorkload, stack_limit, TEXT),
    OV_FIELD(OvWorkload, tolerance, REAL),  OV_FIELD(OvWorkload, ignore, WORDS),
    OV_FIELD(OvWorkload, check, TEXT),      OV_FIELD(OvWorkload, expect_exit, COUNT),
    OV_FIELD(OvWorkload, launcher, WORDS),
};
OV_DEFINE_RECORD(OvWorkload, ov_workload, WORKLOAD_FIELDS)

static const struct {
    const char *name;
    const char *endings;
} LANGUAGES[] = {
    [OV_LANGUAGE_C] = {"C", ".c"},
    [OV_LANGUAGE_CXX] = {"C++", ".cpp .cc .cxx .c++ .cp .C .CPP"},
    [OV_LANGUAGE_FORTRAN] = {"Fortran", ".f .for .ftn .f90 .f95 .f03 .f08 .F .FOR .FTN .fpp .F90"
                                        " .F95 .F03 .F08"},
};

OvLanguage ov_language_of(const char *path)
{
    const char *dot = strrchr(path, '.');
    OvLanguage language = OV_LANGUAGE_C;
    while (language < OV_LANGUAGE_COUNT &&
           !(dot && ov_word_among(dot, LANGUAGES[language].endings))) {
        language++;
    }
    return language;
}

const char *ov_language_name(OvLanguage language)
{
    return LANGUAGES[language].name;
}

bool ov_workload_uses(const OvWorkload *workload, OvLanguage language)
{
    for (char **source = workload->sources; source && *source; source++) {
        if (ov_language_of(*source) == language) {
            return true;
        }
    }
    return false;
}

OvLanguage ov_workload_link_language(const OvWorkload *workload)
{
    OvLanguage language = OV_LANGUAGE_FORTRAN;
    while (language > OV_LANGUAGE_C && !ov_workload_uses(workload, language)) {
        language--;
    }
    return language;
}

static void fill(GString *word, const char *placeholder, long count)
{
    g_autofree char *digits = g_strdup_printf("%ld", count);
    g_string_replace(word, placeholder, digits, 0);
}

GStrv ov_words_for_split(char *const *words, long ranks, long threads)
{
    GStrv filled = NULL;
    for (; words && *words; words++) {
        g_autoptr(GString) word = g_string_new(*words);
        fill(word, "{ranks}", MAX(1, ranks));
        fill(word, "{threads}", threads);
        ov_words_add(&filled, word->str);
    }
    return filled;
}

bool ov_words_mention(char *const *words, const char *placeholder)
{
    while (words && *words && !strstr(*words, placeholder)) {
        words++;
    }
    return words && *words;
}

bool ov_workload_splits(const OvWorkload *workload)
{
    return ov_words_mention(workload->launcher, "{ranks}");
}

char *ov_workload_relative(const OvWorkload *workload, const char *path)
{
    g_autofree char *home = g_strconcat(workload->directory, "/", NULL);
    return g_strdup(home && g_str_has_prefix(path, home) ? path + strlen(home) : path);
}

const char *ov_patch_directory(const OvWorkload *workload)
{
    return workload->root ? workload->root : workload->directory;
}
