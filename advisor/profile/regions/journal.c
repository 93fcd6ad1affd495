#include "profile/regions/journal.h"

#include <string.h>
#include <sys/stat.h>

static bool header_is_sound(const OvJournalHeader *header, size_t size, uint64_t run_ns)
{
    return size >= sizeof *header && header->magic == OV_JOURNAL_MAGIC &&
           header->used_bytes >= sizeof *header && header->used_bytes <= size &&
           header->used_bytes % OV_JOURNAL_ALIGNMENT == 0 &&
           header->latest_ns - header->start_ns <= run_ns && header->serial_ns <= run_ns &&
           (header->exit_ns == 0 || header->exit_ns - header->start_ns <= run_ns);
}

static bool site_is_sound(const OvJournalSite *site, uint64_t run_ns)
{
    /* A phase takes more than a nanosecond. */
    bool sound = site->entry.bytes >= sizeof *site && site->threads >= 1 &&
                 site->threads <= OV_JOURNAL_MAX_THREADS &&
                 site->entry.bytes >= sizeof *site + site->threads * sizeof site->times[0] &&
                 site->kind < OV_SITE_KINDS && site->phases <= run_ns &&
                 site->first_phases <= run_ns && site->elapsed_ns <= run_ns &&
                 site->longest_work_ns / site->threads <= run_ns;
    for (unsigned i = 0; sound && i < site->threads; i++) {
        sound = site->times[i].work_ns <= run_ns && site->times[i].wait_ns <= run_ns;
    }
    return sound;
}

static bool find_module(GHashTable *modules, OvJournalPlace place, const char **path)
{
    *path = g_hash_table_lookup(modules, GSIZE_TO_POINTER(place.module));
    return *path || place.module == 0;
}

static bool read_entry(OvJournal *journal, size_t offset, GHashTable *modules, uint64_t run_ns)
{
    OvJournalEntry *entry = (OvJournalEntry *)(journal->bytes + offset);
    if (entry->type == OV_ENTRY_SITE) {
        OvCheckedSite site = {.sums = (const OvJournalSite *)entry, .offset = offset};
        if (!site_is_sound(site.sums, run_ns) ||
            !find_module(modules, site.sums->region, &site.region_module) ||
            !find_module(modules, site.sums->barrier, &site.barrier_module)) {
            return false;
        }
        if (site.sums->phases > 0) { /* else the process ended while adding it */
            g_array_append_val(journal->sites, site);
        }
        return true;
    }
    char *path = (char *)(entry + 1);
    if (entry->type == OV_ENTRY_RUNTIME) {
        g_ptr_array_add(journal->runtimes, path);
    } else if (entry->type == OV_ENTRY_MODULE) {
        g_hash_table_insert(modules, GSIZE_TO_POINTER(offset), path);
    } else {
        return false;
    }
    return memchr(path, 0, entry->bytes - sizeof *entry);
}

OvJournal *ov_journal_read(const char *path, uint64_t run_ns)
{
    g_autoptr(OvJournal) journal = g_new0(OvJournal, 1);
    journal->runtimes = g_ptr_array_new();
    journal->sites = g_array_new(false, false, sizeof(OvCheckedSite));
    struct stat status;
    size_t size = 0;
    if (stat(path, &status) != 0 || !S_ISREG(status.st_mode) ||
        status.st_size > OV_JOURNAL_MAX_BYTES ||
        !g_file_get_contents(path, &journal->bytes, &size, NULL)) {
        return NULL;
    }
    journal->header = (const OvJournalHeader *)journal->bytes;
    if (!header_is_sound(journal->header, size, run_ns)) {
        return NULL;
    }
    g_autoptr(GHashTable) modules = g_hash_table_new(NULL, NULL);
    for (size_t offset = sizeof *journal->header; offset < journal->header->used_bytes;) {
        size_t bytes = ((const OvJournalEntry *)(journal->bytes + offset))->bytes;
        if (bytes == 0 || bytes % OV_JOURNAL_ALIGNMENT != 0 ||
            bytes > journal->header->used_bytes - offset ||
            !read_entry(journal, offset, modules, run_ns)) {
            return NULL;
        }
        offset += bytes;
    }
    return g_steal_pointer(&journal);
}

void ov_journal_free(OvJournal *journal)
{
    if (journal) {
        g_ptr_array_unref(journal->runtimes);
        g_array_unref(journal->sites);
        g_free(journal->bytes);
        g_free(journal);
    }
}
