#include "model/warning.h"

static const OvField WARNING_FIELDS[] = {
    OV_FIELD(OvWarning, code, TEXT),
    OV_FIELD(OvWarning, message, TEXT),
};
OV_DEFINE_RECORD(OvWarning, ov_warning, WARNING_FIELDS)

void ov_warn(GPtrArray *warnings, const char *code, const char *format, ...)
{
    g_autoptr(OvWarning) warning = ov_warning_new();
    va_list arguments;
    va_start(arguments, format);
    warning->code = g_strdup(code);
    warning->message = g_strdup_vprintf(format, arguments);
    va_end(arguments);
    for (guint i = 0; i < warnings->len; i++) {
        const OvWarning *known = warnings->pdata[i];
        if (g_str_equal(known->message, warning->message)) {
            return;
        }
    }
    g_ptr_array_add(warnings, g_steal_pointer(&warning));
}

bool ov_warned(const GPtrArray *warnings, const char *code)
{
    for (guint i = 0; i < warnings->len; i++) {
        const OvWarning *warning = warnings->pdata[i];
        if (g_str_equal(warning->code, code)) {
            return true;
        }
    }
    return false;
}
