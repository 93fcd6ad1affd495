/* Has no OpenMP itself. Loads each plug-in that it is given, and prints what it counts. */
#include <dlfcn.h>
#include <stdio.h>

int main(int argc, char **argv)
{
    for (int i = 1; i < argc; i++) {
        void *plugin = dlopen(argv[i], RTLD_NOW | RTLD_LOCAL);
        int (*count_threads)(void) = plugin ? (int (*)(void))dlsym(plugin, "count_threads") : NULL;
        if (!count_threads) {
            return 1;
        }
        printf("%d\n", count_threads());
    }
    return 0;
}
