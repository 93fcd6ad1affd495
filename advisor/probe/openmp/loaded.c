#include "probe/openmp/loaded.h"

#include <errno.h>
#include <link.h>
#include <sys/mman.h>

typedef struct {
    uintptr_t address; /* 0: go by index */
    size_t to_skip;
    OvLoaded *found;
} Search;

static int visit(struct dl_phdr_info *info, size_t size, void *data)
{
    (void)size;
    Search *search = data;
    OvLoaded loaded = {.name = info->dlpi_name, .bias = info->dlpi_addr, .start = UINTPTR_MAX};
    for (int i = 0; i < info->dlpi_phnum; i++) {
        if (info->dlpi_phdr[i].p_type == PT_LOAD) {
            uintptr_t start = loaded.bias + info->dlpi_phdr[i].p_vaddr;
            loaded.start = start < loaded.start ? start : loaded.start;
            loaded.end = start + info->dlpi_phdr[i].p_memsz;
        }
    }
    *search->found = loaded;
    return search->address ? search->address >= loaded.start && search->address < loaded.end
                           : search->to_skip-- == 0;
}

bool ov_loaded_at(const void *address, OvLoaded *loaded)
{
    return address && dl_iterate_phdr(visit, &(Search){(uintptr_t)address, 0, loaded});
}

bool ov_loaded_nth(size_t index, OvLoaded *loaded)
{
    return dl_iterate_phdr(visit, &(Search){0, index, loaded});
}

void *ov_pages_new(size_t bytes)
{
    int saved_errno = errno;
    void *pages = mmap(NULL, bytes, PROT_READ | PROT_WRITE,
                       MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
    if (pages != MAP_FAILED) {
        madvise(pages, bytes, MADV_NOHUGEPAGE); /* most of it is never touched */
    }
    errno = saved_errno;
    return pages == MAP_FAILED ? NULL : pages;
}
