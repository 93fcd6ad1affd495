#include "base/error.h"

#include <errno.h>

bool ov_fail(GError **error, OvErrorCode code, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    g_propagate_error(error, g_error_new_valist(OV_ERROR, code, format, arguments));
    va_end(arguments);
    return false;
}

bool ov_fail_errno(GError **error, const char *format, ...)
{
    OvErrorCode code = errno == ENOENT                      ? OV_ERROR_MISSING
                       : errno == ENOSPC || errno == EDQUOT ? OV_ERROR_FULL
                                                            : OV_ERROR_SYSTEM;
    const char *reason = g_strerror(errno);
    va_list arguments;
    va_start(arguments, format);
    g_autofree char *action = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    return ov_fail(error, code, "%s: %s", action, reason);
}
