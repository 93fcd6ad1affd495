/* All that the search asks of the outside world. The real one is in local_lab.h; tests put
 * scripted times and a virtual clock in its place. */
#pragma once

#include "engine/contender.h"

typedef struct OvLab OvLab;
struct OvLab {
    bool (*accepts)(OvLab *lab, OvCompiler *compiler, char *const *flags);

    /* The flags that use a recorded profile; NULL if the compiler cannot. */
    GStrv (*pgo_flags)(OvLab *lab, OvCompiler *compiler);

    /* Gives each contender a binary and a code hash, or a failed trial, or nothing if time is up.
     */
    bool (*build)(OvLab *lab, GPtrArray *contenders, double timeout_s, GError **error);

    OvRun *(*run)(OvLab *lab, const OvContender *contender, OvPurpose purpose, long round,
                  double timeout_s, GError **error);

    /* Seconds since the study began. */
    double (*elapsed_s)(OvLab *lab);

    /* Called before each step that takes time. */
    void (*announce)(OvLab *lab, const char *activity);
};
