#include "profile/regions/unseen.h"

#include "binary/marks.h"
#include "model/warning.h"
#include "probe/openmp/format.h"

#include <string.h>

/* How libgomp begins its messages. Unlike a symbol, it outlasts stripping. */
static const char LIBGOMP_TEXT[] = "\nlibgomp: ";

static GMappedFile *map_file(const char *path)
{
    return g_file_test(path, G_FILE_TEST_IS_REGULAR) ? g_mapped_file_new(path, false, NULL) : NULL;
}

static bool is_static(const char *path)
{
    g_auto(OvMarks) marks = ov_marks_of(path);
    return marks.is_program && !marks.is_dynamic;
}

static bool warn_of_program(const char *path, bool was_preloaded, GPtrArray *warnings)
{
    g_autoptr(GMappedFile) file = map_file(path);
    const char *bytes = file ? g_mapped_file_get_contents(file) : NULL;
    if (!bytes) {
        return false;
    }
    size_t size = g_mapped_file_get_length(file);
    g_autofree char *name = g_filename_display_basename(path);
    if (!was_preloaded && is_static(path)) {
        ov_warn(warnings, "regions_static",
                "%s is linked statically, so its OpenMP regions and barriers cannot be timed; "
                "link it without -static",
                name);
        return true;
    }
    if (memmem(bytes, size, LIBGOMP_TEXT, sizeof LIBGOMP_TEXT)) {
        ov_warn(warnings, "regions_static",
                "%s has its own copy of libgomp, so its OpenMP regions and barriers cannot be "
                "timed; link it with -fopenmp in place of libgomp.a",
                name);
        return true;
    }
    return false;
}

bool ov_regions_warn_of_unseen(const char *directory, const char *executable, GPtrArray *warnings)
{
    bool found = executable && warn_of_program(executable, false, warnings);
    g_autofree char *path = g_build_filename(directory, OV_JOURNAL_PROGRAMS, NULL);
    g_autofree char *programs = NULL;
    size_t size = 0;
    if (!g_file_test(path, G_FILE_TEST_IS_REGULAR) ||
        !g_file_get_contents(path, &programs, &size, NULL)) {
        return found;
    }
    g_autoptr(GHashTable) seen = g_hash_table_new(g_str_hash, g_str_equal);
    for (size_t offset = 0; offset < size; offset += strlen(programs + offset) + 1) {
        if (g_hash_table_add(seen, programs + offset)) {
            found |= warn_of_program(programs + offset, true, warnings);
        }
    }
    return found;
}
