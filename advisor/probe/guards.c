#include "probe/guards.h"

#include "probe/common.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <stdbool.h>
#include <stdlib.h>
#include <string.h>
#include <sys/param.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

enum {
    SMALL_BYTES = 64 << 10,
    QUOTA_PROBE_BYTES = 4 << 10,
    MOST_DISK_RESERVE_BYTES = 1 << 30,
    MOST_MEMORY_RESERVE_KIB = 512 << 10,
    RESERVE_DIVISOR = 20,
};

static const int STREAMS[] = {STDOUT_FILENO, STDERR_FILENO};

static int64_t free_disk_bytes(const char *path)
{
    struct statvfs disk;
    if (statvfs(path, &disk) != 0 || disk.f_blocks == 0) {
        return INT64_MAX; /* it does not tell, or has no size */
    }
    return disk.f_files > 0 && disk.f_favail == 0 ? 0 : (int64_t)(disk.f_bavail * disk.f_frsize);
}

static int64_t free_memory_kib(void)
{
    static const char label[] = "MemAvailable:";
    char text[256];
    ov_read_start("/proc/meminfo", text, sizeof text);
    const char *line = strstr(text, label);
    return line ? strtoll(line + strlen(label), NULL, 10) : INT64_MAX;
}

static int64_t size_of(int stream)
{
    struct stat status;
    return fstat(stream, &status) == 0 && S_ISREG(status.st_mode) ? status.st_size : 0;
}

static int64_t size_of_files(const char *directory)
{
    int64_t bytes = 0;
    DIR *listing = opendir(directory);
    if (!listing) {
        return 0;
    }
    int fd = dirfd(listing);
    for (const struct dirent *entry; fd >= 0 && (entry = readdir(listing));) {
        struct stat status;
        if (fstatat(fd, entry->d_name, &status, 0) == 0 && S_ISREG(status.st_mode)) {
            bytes += status.st_size;
        }
    }
    closedir(listing);
    return bytes;
}

OvGuards ov_guards_start(const char *scratch, const char *more_output, int64_t output_bytes)
{
    int64_t disk_bytes = free_disk_bytes(scratch) / RESERVE_DIVISOR;
    int64_t memory_kib = free_memory_kib() / RESERVE_DIVISOR;
    return (OvGuards){scratch, more_output, output_bytes,
                      MAX(SMALL_BYTES, MIN(disk_bytes, MOST_DISK_RESERVE_BYTES)),
                      MIN(memory_kib, MOST_MEMORY_RESERVE_KIB)};
}

static OvLimit check_files(const OvGuards *guards)
{
    if (MAX(size_of(STDOUT_FILENO), size_of(STDERR_FILENO)) > guards->output_bytes ||
        size_of_files(guards->more_output) > guards->output_bytes) {
        return OV_LIMIT_OUTPUT;
    }
    return free_disk_bytes(guards->scratch) < guards->disk_reserve_bytes ? OV_LIMIT_DISK
                                                                         : OV_LIMIT_NONE;
}

OvLimit ov_guards_check(const OvGuards *guards)
{
    return free_memory_kib() < guards->memory_reserve_kib ? OV_LIMIT_MEMORY : check_files(guards);
}

OvLimit ov_guards_check_after(const OvGuards *guards)
{
    /* Only asking for room shows a quota. */
    off_t end = size_of(STDOUT_FILENO);
    bool is_over_quota =
        fallocate(STDOUT_FILENO, FALLOC_FL_KEEP_SIZE, end, QUOTA_PROBE_BYTES) != 0 &&
        errno == EDQUOT;
    return is_over_quota ? OV_LIMIT_DISK : check_files(guards);
}

void ov_guards_cut_output(void)
{
    for (size_t i = 0; i < sizeof STREAMS / sizeof *STREAMS; i++) {
        if (size_of(STREAMS[i]) > SMALL_BYTES && ftruncate(STREAMS[i], SMALL_BYTES) != 0) {
            return;
        }
    }
}
