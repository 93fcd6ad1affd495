#include "model/capability.h"

static const OvField CAPABILITY_FIELDS[] = {
    OV_FIELD(OvCapability, name, TEXT),
    OV_FIELD(OvCapability, available, FLAG),
    OV_FIELD(OvCapability, detail, TEXT),
};
OV_DEFINE_RECORD(OvCapability, ov_capability, CAPABILITY_FIELDS)

void ov_capability_add(GPtrArray *list, const char *name, bool available, const char *format, ...)
{
    OvCapability *capability = ov_capability_new();
    va_list arguments;
    va_start(arguments, format);
    *capability = (OvCapability){g_strdup(name), available, g_strdup_vprintf(format, arguments)};
    va_end(arguments);
    g_ptr_array_add(list, capability);
}
