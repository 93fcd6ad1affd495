#include "base/home.h"

#include <glib.h>
#include <pwd.h>
#include <unistd.h>

/* GLib's own functions would print warnings, and then choose the root directory. */
char *ov_user_path(const char *variable, const char *usual, const char *name)
{
    const char *chosen = g_getenv(variable);
    if (chosen && *chosen) {
        return g_build_filename(chosen, name, NULL);
    }
    const char *home = g_getenv("HOME");
    if (!home || !*home) {
        const struct passwd *user = getpwuid(getuid());
        home = user ? user->pw_dir : NULL;
    }
    return home && *home ? g_build_filename(home, usual, name, NULL) : NULL;
}
