#include "probe/openmp/journal.h"

#include "probe/openmp/clock.h"
#include "probe/openmp/loaded.h"
#include "probe/rank.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

enum {
    GROWTH_BYTES = 32 << 10,
    MAX_MODULES = 256,
};

typedef struct {
    uintptr_t start;
    OvEntryType type;
    uint64_t offset;
} Module;

static pthread_once_t started = PTHREAD_ONCE_INIT;
static char directory[PATH_MAX - 32];

/* Sizes are kept here, since the program can overwrite what is mapped. */
static struct {
    pthread_mutex_t lock;
    OvJournalHeader *header;
    OvJournalHeader unread;
    uint64_t start_ns;
    size_t used_bytes, file_bytes;
    Module modules[MAX_MODULES];
    size_t module_count;
    char path[PATH_MAX];
    char module_path[PATH_MAX]; /* not on the stack, which may be a small one */
} journal = {.lock = PTHREAD_MUTEX_INITIALIZER};

static void leave_parents_journal(void)
{
    pthread_mutex_init(&journal.lock, NULL);
    journal.header = NULL;
    journal.module_count = 0;
    journal.start_ns = ov_now_ns();
}

static void announce_program(void)
{
    snprintf(journal.path, sizeof journal.path, "%s/" OV_JOURNAL_PROGRAMS, directory);
    int fd = open(journal.path, O_WRONLY | O_APPEND | O_CREAT | O_CLOEXEC, 0600);
    if (fd < 0) {
        return;
    }
    if (realpath("/proc/self/exe", journal.module_path)) {
        dprintf(fd, "%s%c", journal.module_path, 0);
    }
    close(fd);
}

static void start(void)
{
    const char *wanted = getenv(OV_JOURNAL_VARIABLE);
    if (wanted && strlen(wanted) < sizeof directory) {
        memcpy(directory, wanted, strlen(wanted) + 1);
        announce_program();
    }
    pthread_atfork(NULL, NULL, leave_parents_journal);
    journal.start_ns = ov_now_ns();
}

__attribute__((constructor)) static void on_load(void)
{
    int saved_errno = errno;
    pthread_once(&started, start);
    errno = saved_errno;
}

__attribute__((destructor)) static void on_unload(void)
{
    if (journal.header) {
        journal.header->exit_ns = ov_now_ns();
    }
}

/* Blocks are reserved before use: a full disk must not become a SIGBUS. The file is opened anew,
 * since programs close descriptors that are not theirs. */
static bool reserve(size_t bytes)
{
    if (bytes <= journal.file_bytes) {
        return true;
    }
    size_t rounded = (bytes + GROWTH_BYTES - 1) / GROWTH_BYTES * GROWTH_BYTES;
    int fd = rounded <= OV_JOURNAL_MAX_BYTES ? open(journal.path, O_RDWR | O_CLOEXEC) : -1;
    if (fd < 0) {
        return false;
    }
    if (posix_fallocate(fd, 0, (off_t)rounded) == 0) {
        journal.file_bytes = rounded;
    }
    close(fd);
    return bytes <= journal.file_bytes;
}

static OvJournalHeader *create(void)
{
    ov_clock_calibrate();
    snprintf(journal.path, sizeof journal.path, "%s/" OV_JOURNAL_PREFIX "XXXXXX", directory);
    int fd = directory[0] ? mkostemp(journal.path, O_CLOEXEC) : -1;
    if (fd < 0) {
        return &journal.unread;
    }
    journal.file_bytes = 0;
    journal.used_bytes = sizeof(OvJournalHeader);
    OvJournalHeader *header = MAP_FAILED;
    if (reserve(journal.used_bytes)) {
        header = mmap(NULL, OV_JOURNAL_MAX_BYTES, PROT_READ | PROT_WRITE, MAP_SHARED, fd, 0);
    }
    close(fd);
    if (header == MAP_FAILED) {
        return &journal.unread;
    }
    const char *rank = getenv(OV_RANK_VARIABLE);
    *header = (OvJournalHeader){.magic = OV_JOURNAL_MAGIC,
                                .used_bytes = journal.used_bytes,
                                .start_ns = journal.start_ns,
                                .latest_ns = journal.start_ns,
                                .rank = rank ? strtol(rank, NULL, 10) : -1};
    return header;
}

OvJournalHeader *ov_journal(void)
{
    OvJournalHeader *header = __atomic_load_n(&journal.header, __ATOMIC_ACQUIRE);
    if (header) {
        return header;
    }
    int saved_errno = errno;
    pthread_once(&started, start); /* another library's constructor may run before ours */
    pthread_mutex_lock(&journal.lock);
    header = journal.header ? journal.header : create();
    __atomic_store_n(&journal.header, header, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&journal.lock);
    errno = saved_errno;
    return header;
}

void ov_journal_overflow(void)
{
    __atomic_store_n(&ov_journal()->overflowed, 1, __ATOMIC_RELAXED);
}

/* The entry counts once unlock_and_publish has run. */
static void *append(OvEntryType type, size_t bytes)
{
    bytes = (bytes + OV_JOURNAL_ALIGNMENT - 1) / OV_JOURNAL_ALIGNMENT * OV_JOURNAL_ALIGNMENT;
    if (journal.header == &journal.unread || !reserve(journal.used_bytes + bytes)) {
        ov_journal_overflow();
        return NULL;
    }
    OvJournalEntry *entry = (void *)((char *)journal.header + journal.used_bytes);
    *entry = (OvJournalEntry){type, bytes};
    journal.used_bytes += bytes;
    return entry;
}

static int lock(void)
{
    ov_journal();
    pthread_mutex_lock(&journal.lock);
    return errno;
}

static void unlock_and_publish(int saved_errno)
{
    __atomic_store_n(&journal.header->used_bytes, journal.used_bytes, __ATOMIC_RELEASE);
    pthread_mutex_unlock(&journal.lock);
    errno = saved_errno;
}

/* The offset of the module's entry, or 0. */
static uint64_t add_module(const OvLoaded *loaded, OvEntryType type)
{
    for (size_t i = 0; i < journal.module_count; i++) {
        if (journal.modules[i].start == loaded->start && journal.modules[i].type == type) {
            return journal.modules[i].offset;
        }
    }
    const char *name = loaded->name[0] ? loaded->name : "/proc/self/exe";
    const char *path = realpath(name, journal.module_path) ? journal.module_path : loaded->name;
    uint64_t offset = journal.used_bytes;
    OvJournalEntry *entry = append(type, sizeof *entry + strlen(path) + 1);
    if (!entry) {
        return 0;
    }
    memcpy(entry + 1, path, strlen(path) + 1);
    if (journal.module_count < MAX_MODULES) {
        journal.modules[journal.module_count++] = (Module){loaded->start, type, offset};
    }
    return offset;
}

static OvJournalPlace add_place(const void *address)
{
    OvLoaded loaded;
    if (!ov_loaded_at(address, &loaded)) {
        return (OvJournalPlace){.address = (uintptr_t)address};
    }
    if ((uintptr_t)&journal >= loaded.start && (uintptr_t)&journal < loaded.end) {
        return (OvJournalPlace){0}; /* a tail call, which returns to our own caller of the body */
    }
    return (OvJournalPlace){(uintptr_t)address - loaded.bias, add_module(&loaded, OV_ENTRY_MODULE)};
}

void ov_journal_add_runtime(const void *address)
{
    int saved_errno = lock();
    OvLoaded loaded;
    if (ov_loaded_at(address, &loaded)) {
        add_module(&loaded, OV_ENTRY_RUNTIME);
    }
    unlock_and_publish(saved_errno);
}

OvJournalSite *ov_journal_add_site(const void *region, const void *barrier, OvSiteKind kind,
                                   unsigned threads, const OvJournalSite *previous)
{
    int saved_errno = lock();
    OvJournalPlace region_place = add_place(region);
    OvJournalPlace barrier_place = add_place(barrier);
    OvJournalSite *site = append(OV_ENTRY_SITE, sizeof *site + threads * sizeof site->times[0]);
    if (site) {
        site->region = region_place;
        site->barrier = barrier_place;
        site->previous = previous ? (const char *)previous - (const char *)journal.header : 0;
        site->kind = kind;
        site->threads = threads;
    }
    unlock_and_publish(saved_errno);
    return site;
}
