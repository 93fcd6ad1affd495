#include "source/units.h"

#include "base/encoding.h"
#include "base/words.h"
#include "model/record_json.h"
#include "source/reader/arguments.h"
#include "toolchain/commands.h"

#include <string.h>

static const char DATABASE_NAME[] = "compile_commands.json";
static const char REMEDY[] = "Let the build write it again, or move it away and pass -I and -D";

GPtrArray *ov_units_of(const OvWorkload *program, char *const *more_flags)
{
    GPtrArray *units = g_ptr_array_new_with_free_func(ov_unit_type.free);
    g_auto(GStrv) flags = g_strdupv(program->cflags);
    ov_words_extend(&flags, more_flags);
    for (char **source = program->sources; *source; source++) {
        OvUnit *unit = ov_unit_new();
        unit->source = g_path_is_absolute(*source)
                           ? g_strdup(*source)
                           : g_build_filename(program->directory, *source, NULL);
        unit->directory = g_strdup(program->directory);
        unit->flags = ov_flags_for_language(program, flags, ov_language_of(*source));
        g_ptr_array_add(units, unit);
    }
    return units;
}

static char *database_in(const char *directory)
{
    static const char *const places[] = {"", "build"};
    for (size_t i = 0; i < G_N_ELEMENTS(places); i++) {
        g_autofree char *path = g_build_filename(directory, places[i], DATABASE_NAME, NULL);
        if (g_file_test(path, G_FILE_TEST_IS_REGULAR)) {
            return g_steal_pointer(&path);
        }
    }
    return NULL;
}

char *ov_compile_commands_find(const char *path)
{
    g_autofree char *place = g_canonicalize_filename(path, NULL);
    if (g_str_has_suffix(place, ".json")) {
        return g_steal_pointer(&place);
    }
    char *found = database_in(place);
    while (!found && ov_language_of(path) != OV_LANGUAGE_COUNT && !g_str_equal(place, "/")) {
        g_autofree char *below = place;
        place = g_path_get_dirname(below);
        found = database_in(place);
    }
    return found;
}

static void add_word(GStrv *words, const char *word, const char *directory)
{
    g_autofree char *path = *word == '@' ? g_canonicalize_filename(word + 1, directory) : NULL;
    g_autofree char *text = NULL;
    if (path && g_file_get_contents(path, &text, NULL, NULL)) {
        ov_words_parse(words, g_strdelimit(text, "\r", ' '), NULL);
    } else if (!g_str_equal(word, "-Xclang") && !g_str_equal(word, "-include-pch")) {
        /* Modules are read where the build put them, and never written there. */
        ov_words_addf(words, "%s%s", g_str_has_prefix(word, "-J") ? "-I" : "",
                      word + (g_str_has_prefix(word, "-J") ? 2 : 0));
    }
}

/* NULL if the entry lacks a part. */
static OvUnit *unit_of(json_t *entry, const char *home)
{
    const char *file = NULL;
    const char *directory = ".";
    const char *command = NULL;
    json_t *arguments = NULL;
    g_auto(GStrv) words = NULL;
    if (json_unpack(entry, "{ss s?s s?s s?o}", "file", &file, "directory", &directory, "command",
                    &command, "arguments", &arguments) != 0 ||
        (!json_is_array(arguments) && !(command && ov_words_parse(&words, command, NULL)))) {
        return NULL;
    }
    for (size_t i = 0; i < json_array_size(arguments); i++) {
        const char *word = json_string_value(json_array_get(arguments, i));
        ov_words_add(&words, word ? word : "");
    }
    OvUnit *unit = ov_unit_new();
    unit->directory = g_canonicalize_filename(directory, home);
    unit->source = g_canonicalize_filename(file, unit->directory);
    for (char **word = words; word && *word; word++) {
        add_word(&unit->flags, *word, unit->directory);
    }
    g_auto(GStrv) all = unit->flags;
    unit->flags = ov_meaningful_flags(unit);
    if (!g_file_test(unit->directory, G_FILE_TEST_IS_DIR)) {
        g_free(unit->directory); /* a build directory that has been removed */
        unit->directory = g_strdup(home);
    }
    return unit;
}

GPtrArray *ov_compile_commands_read(const char *path, GError **error)
{
    g_autofree char *text = NULL;
    g_autoptr(GError) cause = NULL;
    if (!g_file_get_contents(path, &text, NULL, &cause)) {
        ov_fail(error, OV_ERROR_USAGE,
                "%s. Check the name; CMake writes one with -DCMAKE_EXPORT_COMPILE_COMMANDS=ON",
                cause->message);
        return NULL;
    }
    json_error_t complaint;
    g_autoptr(json_t) entries = json_loads(text + ov_byte_order_mark_length(text), 0, &complaint);
    if (!json_is_array(entries)) {
        ov_fail(error, OV_ERROR_DATA, "%s:%d: %s. %s", path, entries ? 1 : MAX(1, complaint.line),
                entries ? "it is no list of compile commands" : complaint.text, REMEDY);
        return NULL;
    }
    g_autofree char *home = g_path_get_dirname(path);
    g_autoptr(GPtrArray) units = g_ptr_array_new_with_free_func(ov_unit_type.free);
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t i = 0; i < json_array_size(entries); i++) {
        g_autoptr(OvUnit) unit = unit_of(json_array_get(entries, i), home);
        if (!unit) {
            ov_fail(error, OV_ERROR_DATA, "entry %zu of %s lacks a file or a whole command. %s",
                    i + 1, path, REMEDY);
            return NULL;
        }
        if (ov_language_of(unit->source) != OV_LANGUAGE_COUNT &&
            !g_hash_table_contains(seen, unit->source)) {
            g_hash_table_add(seen, unit->source);
            g_ptr_array_add(units, g_steal_pointer(&unit));
        }
    }
    return g_steal_pointer(&units);
}
