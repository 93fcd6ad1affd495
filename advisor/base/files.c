#include "base/files.h"

#include <elf.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/sendfile.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    LOG_WINDOW_BYTES = 8192,
    LAST_WORDS_WIDTH = 500, /* a flood may have no line breaks */
    SEND_BYTES = 1 << 30,
};

static bool send_all(int source, int target)
{
    struct stat status;
    if (fstat(source, &status) != 0) {
        return false;
    }
    ssize_t sent = 0;
    off_t left = status.st_size; /* a log may grow as fast as it is copied */
    do {
        sent = sendfile(target, source, NULL, SEND_BYTES);
        left -= sent;
    } while (sent > 0 && left > 0);
    const struct timespec times[] = {status.st_atim, status.st_mtim};
    return sent >= 0 && fchmod(target, status.st_mode & 0777) == 0 && futimens(target, times) == 0;
}

bool ov_file_copy(const char *from, const char *to, GError **error)
{
    int source = open(from, O_RDONLY | O_CLOEXEC);
    if (source < 0) {
        return ov_fail_errno(error, "cannot read %s", from);
    }
    unlink(to);
    int target = open(to, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0600);
    bool copied = (target >= 0 && send_all(source, target)) ||
                  ov_fail_errno(error, "cannot copy %s to %s", from, to);
    close(source);
    /* A network file system may tell of a full disk only now. */
    if (target >= 0 && close(target) != 0 && copied) {
        return ov_fail_errno(error, "cannot copy %s to %s", from, to);
    }
    return copied;
}

char *ov_file_digest(const char *path, GChecksumType type, GError **error)
{
    FILE *file = fopen(path, "re");
    g_autoptr(GChecksum) checksum = g_checksum_new(type);
    guchar block[1 << 16];
    while (file && !feof(file) && !ferror(file)) {
        g_checksum_update(checksum, block, (gssize)fread(block, 1, sizeof block, file));
    }
    bool whole = (file && !ferror(file)) || ov_fail_errno(error, "cannot read %s", path);
    if (file) {
        fclose(file);
    }
    return whole ? g_strdup(g_checksum_get_string(checksum)) : NULL;
}

bool ov_file_is_elf(const char *path)
{
    char magic[SELFMAG];
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK); /* it may be a pipe */
    if (fd < 0) {
        return false;
    }
    bool is_elf = pread(fd, magic, SELFMAG, 0) == SELFMAG && memcmp(magic, ELFMAG, SELFMAG) == 0;
    close(fd);
    return is_elf;
}

bool ov_directory_make(const char *path, GError **error)
{
    return g_mkdir_with_parents(path, 0700) == 0 ||
           ov_fail_errno(error, "cannot create the directory %s", path);
}

void ov_tree_remove(const char *path)
{
    struct stat status;
    if (lstat(path, &status) == 0 && S_ISDIR(status.st_mode)) {
        chmod(path, 0700); /* a program may leave a read-only directory behind */
        g_autoptr(GDir) directory = g_dir_open(path, 0, NULL);
        for (const char *name; directory && (name = g_dir_read_name(directory));) {
            g_autofree char *child = g_build_filename(path, name, NULL);
            ov_tree_remove(child);
        }
    }
    remove(path);
}

static char *log_excerpt(const char *path, int max_lines, bool from_end)
{
    char window[LOG_WINDOW_BYTES];
    ssize_t length = 0;
    int fd = open(path, O_RDONLY | O_CLOEXEC);
    if (fd >= 0) {
        off_t size = lseek(fd, 0, SEEK_END);
        length = pread(fd, window, sizeof window, from_end ? MAX(0, size - LOG_WINDOW_BYTES) : 0);
        close(fd);
    }
    g_autofree char *text = g_utf8_make_valid(length > 0 ? window : "", MAX(length, 0));
    g_auto(GStrv) lines = g_strsplit(g_strchomp(text), "\n", -1);
    int count = (int)g_strv_length(lines);
    int first = from_end ? MAX(0, count - max_lines) : 0;
    GString *excerpt = g_string_new(NULL);
    for (int i = first; i < MIN(count, first + max_lines); i++) {
        bool is_cut = from_end && g_utf8_strlen(lines[i], -1) > LAST_WORDS_WIDTH;
        if (is_cut) {
            *g_utf8_offset_to_pointer(lines[i], LAST_WORDS_WIDTH) = '\0';
        }
        g_string_append_printf(excerpt, "%s%s%s", i > first ? "\n" : "", lines[i],
                               is_cut ? "..." : "");
    }
    return g_string_free(excerpt, FALSE);
}

char *ov_log_head(const char *path, int max_lines)
{
    return log_excerpt(path, max_lines, false);
}

char *ov_log_tail(const char *path, int max_lines)
{
    return log_excerpt(path, max_lines, true);
}
