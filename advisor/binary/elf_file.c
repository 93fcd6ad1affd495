#include "binary/elf_file.h"

#include <fcntl.h>
#include <unistd.h>

Elf *ov_elf_open(const char *path, GError **error)
{
    int fd = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (fd < 0) {
        ov_fail_errno(error, "cannot read %s", path);
        return NULL;
    }
    elf_version(EV_CURRENT);
    /* A private mapping, as libdw inflates compressed sections in place. */
    Elf *elf = elf_begin(fd, ELF_C_READ_MMAP_PRIVATE, NULL);
    if (elf_kind(elf) != ELF_K_ELF || elf_cntl(elf, ELF_C_FDREAD) != 0) {
        g_clear_pointer(&elf, elf_end);
        ov_fail(error, OV_ERROR_DATA, "%s is not an ELF executable or library", path);
    }
    close(fd);
    return elf;
}

Elf_Scn *ov_elf_section(Elf *elf, GElf_Word type)
{
    for (Elf_Scn *section = NULL; elf && (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (gelf_getshdr(section, &header) && header.sh_type == type) {
            return section;
        }
    }
    return NULL;
}
