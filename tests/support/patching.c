#include "support/patching.h"

#include "base/paths.h"

#include <string.h>

Change change_start(void)
{
    Change change = {g_ptr_array_new_with_free_func((GDestroyNotify)ov_file_free),
                     g_ptr_array_new_with_free_func((GDestroyNotify)ov_patch_free)};
    g_ptr_array_add(change.patches, ov_patch_new("first"));
    return change;
}

void change_clear(Change *change)
{
    g_ptr_array_unref(change->patches);
    g_ptr_array_unref(change->files);
}

OvFile *change_add_file(Change *change, const char *name, const char *text)
{
    write_file(name, text);
    g_autofree char *path = ov_real_path(".", name);
    OvFile *file = ov_file_new(path, text, strlen(text));
    g_ptr_array_add(change->files, file);
    return file;
}

OvSpan span_of(const OvFile *file, const char *part)
{
    assert_contains(file->text, part);
    guint begin = strstr(file->text, part) - file->text;
    return (OvSpan){file, begin, begin + strlen(part)};
}

void change_replace(Change *change, const OvFile *file, const char *part, const char *text)
{
    ov_patch_replace(change->patches->pdata[0], span_of(file, part), "%s", text);
}

void assert_file_holds(const char *path, const char *text)
{
    g_autofree char *found = read_file(path);
    assert_string_equal(found, text);
}
