#include "engine/project/invocation.h"

#include "base/words.h"
#include "toolchain/family.h"

#include <stdlib.h>
#include <string.h>

static char *const *const TAKE_NEXT_WORD = OV_WORDS(
    "-o", "-I", "-D", "-U", "-L", "-l", "-x", "-include", "-include-pch", "-imacros", "-isystem",
    "-iquote", "-idirafter", "-isysroot", "--sysroot", "-MF", "-MT", "-MQ", "-MJ", "-J", "-module",
    "-Xlinker", "-Xassembler", "-Xpreprocessor", "-Xclang", "-mllvm", "--param", "-u", "-T", "-z",
    "-e", "-B", "-target", "-rpath", "-aux-info", "-dumpbase", "-dumpdir", "-wrapper", "-fp-model");

static bool matches(const char *pattern, const char *text)
{
    return g_regex_match_simple(pattern, text, G_REGEX_RAW, 0);
}

OvLanguage ov_driver_language(const char *path)
{
    g_auto(GStrv) siblings = ov_family_siblings(path);
    for (OvLanguage language = 0; language < ov_words_count(siblings); language++) {
        if (g_str_equal(siblings[language], path)) {
            return language;
        }
    }
    return OV_LANGUAGE_COUNT;
}

char *const *ov_next_argument(char *const *argument)
{
    return argument + 1 + (argument[1] && ov_words_contain(TAKE_NEXT_WORD, *argument));
}

const char *ov_invocation_value(const OvInvocation *invocation, const char *option)
{
    const char *value = NULL;
    for (char *const *word = invocation->argv + 1; *word; word = ov_next_argument(word)) {
        if (g_str_has_prefix(*word, option)) {
            value = (*word)[strlen(option)] ? *word + strlen(option) : word[1];
        }
    }
    return value;
}

static GStrv with_response_files(const char *directory, char *const *argv)
{
    GStrv words = NULL;
    for (; *argv; argv++) {
        g_autofree char *path =
            **argv == '@' ? g_canonicalize_filename(*argv + 1, directory) : NULL;
        g_autofree char *text = NULL;
        if (!path || !g_file_get_contents(path, &text, NULL, NULL) ||
            !ov_words_parse(&words, text, NULL)) {
            ov_words_add(&words, *argv);
        }
    }
    return words;
}

/* Where the compiler puts it when -o does not say. */
static char *default_output(const OvInvocation *invocation)
{
    if (invocation->purpose == OV_INVOKED_TO_LINK) {
        return g_build_filename(invocation->directory, "a.out", NULL);
    }
    if (ov_words_count(invocation->sources) != 1 || !ov_words_contain(invocation->argv, "-c")) {
        return NULL;
    }
    const char *name = strrchr(invocation->sources[0], '/');
    return g_strdup_printf("%s%.*s.o", invocation->directory, (int)(strrchr(name, '.') - name),
                           name);
}

OvInvocation *ov_invocation_new(const char *executable, const char *directory, char *const *argv)
{
    OvInvocation *invocation = g_new0(OvInvocation, 1);
    invocation->executable = g_strdup(executable);
    invocation->directory = g_strdup(directory);
    invocation->argv = with_response_files(directory, argv);
    /* clang and clang++ are one file. */
    invocation->language = ov_driver_language(argv[0]);
    if (invocation->language == OV_LANGUAGE_COUNT) {
        invocation->language = ov_driver_language(executable);
    }
    bool asks = false;
    bool links = true;
    for (char *const *word = invocation->argv + 1; *word; word = ov_next_argument(word)) {
        asks |= ov_words_contain(OV_WORDS("-E", "-M", "-MM", "-fsyntax-only", "-###"), *word);
        links &= !ov_words_contain(OV_WORDS("-c", "-S"), *word);
        if (**word != '-') {
            g_autofree char *path = g_canonicalize_filename(*word, directory);
            ov_words_add(ov_language_of(path) == OV_LANGUAGE_COUNT ? &invocation->other_inputs
                                                                   : &invocation->sources,
                         path);
        }
    }
    asks |= !invocation->sources && !invocation->other_inputs;
    const char *output = ov_invocation_value(invocation, "-o");
    links &= !output || !matches("\\.[gp]ch$", output); /* a precompiled header needs no -c */
    invocation->purpose = asks    ? OV_INVOKED_TO_ASK
                          : links ? OV_INVOKED_TO_LINK
                                  : OV_INVOKED_TO_COMPILE;
    invocation->output =
        output ? g_canonicalize_filename(output, directory) : default_output(invocation);
    return invocation;
}

void ov_invocation_free(OvInvocation *invocation)
{
    if (invocation) {
        g_free(invocation->executable);
        g_free(invocation->directory);
        g_strfreev(invocation->argv);
        g_strfreev(invocation->sources);
        g_strfreev(invocation->other_inputs);
        g_free(invocation->output);
        ov_invocation_free(invocation->preprocessing);
        g_free(invocation);
    }
}

char *ov_invocation_origin(const OvInvocation *invocation, char *source)
{
    return invocation->preprocessing ? *invocation->preprocessing->sources : source;
}

bool ov_invocation_is_probe(const OvInvocation *invocation)
{
    return matches("/CMakeFiles/", invocation->directory) ||
           (invocation->sources && matches("/conftest\\.\\w+$", *invocation->sources)) ||
           (invocation->output &&
            matches("/(conftest[^/]*|meson-private/.*)$|^/dev/null$", invocation->output));
}

bool ov_invocation_builds(const OvInvocation *invocation)
{
    return invocation->purpose != OV_INVOKED_TO_ASK && !ov_invocation_is_probe(invocation);
}

bool ov_is_openmp_flag(const char *flag)
{
    return matches("^-(f?i?openmp|qopenmp|mp)(=.*)?$", flag);
}

/* Of flags with the same key only the last counts. NULL for one that leaves the code alone. */
static char *key_of(const char *flag, const char *value)
{
    if (matches("^([^-]|-(W|w$|g|M[A-Z]{0,2}$|M[FTQ]|o|c$|pipe$|fdiagnostics|fcolor))", flag)) {
        return NULL;
    }
    if (ov_is_openmp_flag(flag)) {
        return g_strdup("-fopenmp");
    }
    if (g_str_has_prefix(flag, "-O")) {
        return g_strdup("-O");
    }
    if (!value && matches("^-(f|m(?!llvm))", flag)) {
        const char *name = flag + 2 + (g_str_has_prefix(flag + 2, "no-") ? strlen("no-") : 0);
        return g_strdup_printf("%.2s%.*s", flag, (int)strcspn(name, "="), name);
    }
    return g_strconcat(flag, value, NULL);
}

OvOverride ov_override_between(char *const *own, char *const *wanted)
{
    OvOverride override = {0};
    for (char *const *flag = own; flag && *flag; flag++) {
        if (!ov_words_contain(wanted, *flag)) {
            ov_words_add(&override.dropped, *flag);
        }
    }
    g_auto(GStrv) keys = NULL;
    for (char *const *flag = wanted; flag && *flag; flag++) {
        g_autofree char *key = key_of(*flag, NULL);
        /* An own flag is said again where an added one would else overrule it. */
        if ((!ov_words_contain(own, *flag) || (key && ov_words_contain(keys, key))) &&
            !ov_is_openmp_flag(*flag)) {
            ov_words_add(&override.added, *flag);
            ov_words_extend(&keys, OV_WORDS(key));
        }
    }
    return override;
}

void ov_override_clear(OvOverride *override)
{
    g_clear_pointer(&override->dropped, g_strfreev);
    g_clear_pointer(&override->added, g_strfreev);
    g_clear_pointer(&override->link_flags, g_strfreev);
}

bool ov_override_is_empty(const OvOverride *override)
{
    return !override->compiler && !override->dropped && !override->added && !override->link_flags;
}

/* CMake and libtool link the runtime by name, and it is the wrong one for another compiler. */
static bool is_openmp_runtime(const char *word)
{
    return matches("(^-l|(^|/)lib)(gomp|omp|iomp5|nvomp)(\\.so[.\\d]*|\\.a)?$", word);
}

OvInvocation *ov_override_apply(const OvOverride *override, const OvInvocation *invocation)
{
    const OvCompiler *compiler = override->compiler;
    char *driver = compiler ? compiler->drivers[invocation->language] : NULL;
    g_autofree char *path = driver ? g_find_program_in_path(driver) : NULL;
    g_autofree char *executable = path ? realpath(path, NULL) : NULL;
    g_auto(GStrv) argv = g_strdupv(OV_WORDS(executable ? path : invocation->argv[0]));
    for (char *const *word = invocation->argv + 1; *word;) {
        char *const *next = ov_next_argument(word);
        if (executable && (ov_is_openmp_flag(*word) || is_openmp_runtime(*word))) {
            ov_words_add(&argv, compiler->openmp_flag);
        } else if (!ov_words_contain(override->dropped, *word)) {
            ov_words_add(&argv, word[0]);
            if (next == word + 2) {
                ov_words_add(&argv, word[1]);
            }
        }
        word = next;
    }
    if (invocation->sources || invocation->other_inputs) {
        ov_words_extend(&argv, override->added);
    }
    if (invocation->purpose == OV_INVOKED_TO_LINK) {
        ov_words_extend(&argv, override->link_flags);
    }
    return ov_invocation_new(executable ? executable : invocation->executable,
                             invocation->directory, argv);
}

static int compare_words(const void *left, const void *right)
{
    return strcmp(*(char *const *)left, *(char *const *)right);
}

GStrv ov_invocation_essence(const OvInvocation *invocation)
{
    g_autoptr(GHashTable) last = g_hash_table_new_full(g_str_hash, g_str_equal, g_free, g_free);
    for (char *const *word = invocation->argv + 1; *word; word = ov_next_argument(word)) {
        const char *value = ov_next_argument(word) == word + 2 ? word[1] : NULL;
        char *key = key_of(*word, value);
        if (key) {
            g_hash_table_insert(last, key,
                                ov_is_openmp_flag(*word) ? g_strdup(key)
                                                         : g_strconcat(*word, value, NULL));
        }
    }
    GStrv essence = g_new0(char *, 1);
    GHashTableIter iterator;
    g_hash_table_iter_init(&iterator, last);
    for (void *flag; g_hash_table_iter_next(&iterator, NULL, &flag);) {
        if (!g_str_equal(flag, "-O0")) {
            ov_words_add(&essence, flag);
        }
    }
    qsort((void *)essence, g_strv_length(essence), sizeof *essence, compare_words);
    return essence;
}
