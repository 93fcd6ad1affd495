#include "machine/load.h"

#include <math.h>
#include <string.h>
#include <unistd.h>

enum {
    COLUMN_IDLE = 3,
    COLUMN_IO_WAIT = 4,
    COLUMN_COUNT = 8, /* the guest columns after these are already in the first two */
};

static bool is_ours(const OvTopology *topology, long pu)
{
    for (guint i = 0; i < topology->places->len; i++) {
        if (g_array_index(topology->places, OvPlace, i).pu == pu) {
            return true;
        }
    }
    return false;
}

double ov_busy_seconds_parse(const OvTopology *topology, const char *stat, long ticks_per_second)
{
    double ticks = 0;
    for (const char *line = stat; (line = strstr(line, "\ncpu"));) {
        line += strlen("\ncpu");
        char *next = NULL;
        if (!is_ours(topology, g_ascii_strtoll(line, &next, 10))) {
            continue;
        }
        for (int column = 0; column < COLUMN_COUNT; column++) {
            double spent = (double)g_ascii_strtoull(next, &next, 10);
            ticks += column == COLUMN_IDLE || column == COLUMN_IO_WAIT ? 0 : spent;
        }
    }
    return ticks > 0 ? ticks / (double)ticks_per_second : NAN;
}

double ov_busy_seconds(const OvTopology *topology)
{
    g_autofree char *stat = NULL;
    return g_file_get_contents("/proc/stat", &stat, NULL, NULL)
               ? ov_busy_seconds_parse(topology, stat, sysconf(_SC_CLK_TCK))
               : NAN;
}
