#include "engine/project/wrap.h"

#include "engine/project/director.h"

bool ov_wrap_build(OvHost *host, char *const *argv, const char *driver, OvOverride changes,
                   OvExit *ending, GError **error)
{
    OvLanguage language = driver ? ov_driver_language(driver) : OV_LANGUAGE_COUNT;
    g_autoptr(OvCompiler) compiler =
        driver ? ov_compiler_open(host, driver, language % OV_LANGUAGE_COUNT, error) : NULL;
    if (driver && !compiler) {
        g_prefix_error(
            error, "--with %s cannot be used; `ovadvise doctor` lists those that can: ", driver);
        return false;
    }
    OvBuildPlan plan = {changes};
    plan.override.compiler = compiler;
    OvCommand command = {.argv = argv, .stdout_path = "", .stderr_path = ""};
    g_autoptr(GPtrArray) calls = ov_direct_build(host, &command, &plan, ending, error);
    bool has_compiled = false;
    for (guint i = 0; calls && i < calls->len; i++) {
        const OvInvocation *call = calls->pdata[i];
        has_compiled |= call->sources && ov_invocation_builds(call);
    }
    return calls &&
           (has_compiled || ending->code != 0 ||
            ov_fail(error, OV_ERROR_PROGRAM,
                    "the build compiled nothing, so the program is as it was; clean first"));
}
