#include "profile/flops/flops.h"

#include "base/embedded.h"
#include "probe/flop_runtime.h"

static char *write_embedded(const char *directory, const char *name, GError **error)
{
    g_autofree char *embedded = g_strconcat("advisor/probe/", name, NULL);
    g_autofree char *path = g_build_filename(directory, name, NULL);
    return g_file_set_contents(path, ov_embedded_file(embedded)->start, -1, error)
               ? g_steal_pointer(&path)
               : NULL;
}

char *ov_flops_write_runtime(const char *directory, GError **error)
{
    g_autofree char *header = write_embedded(directory, "flop_runtime.h", error);
    return header ? write_embedded(directory, "flop_runtime.c", error) : NULL;
}

char *ov_flops_environment(const char *directory)
{
    return g_strconcat(OV_FLOPS_DIRECTORY_VARIABLE "=", directory, NULL);
}
