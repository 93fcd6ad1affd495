#include "support/shell.h"

char *run_line(Fixture *fixture, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *line = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return run_tool(fixture, OV_WORDS("sh", "-c", line));
}
