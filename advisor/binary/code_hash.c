#include "binary/code_hash.h"

#include "binary/elf_file.h"

static char *hash_loaded_sections(Elf *elf)
{
    g_autoptr(GChecksum) checksum = g_checksum_new(G_CHECKSUM_SHA256);
    bool any = false;
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || !(header.sh_flags & SHF_ALLOC) ||
            header.sh_type == SHT_NOTE) {
            continue;
        }
        any = true;
        g_checksum_update(checksum, (const guchar *)&header.sh_size, sizeof header.sh_size);
        Elf_Data *data = elf_rawdata(section, NULL);
        if (data && data->d_buf) {
            g_checksum_update(checksum, data->d_buf, (gssize)data->d_size);
        }
    }
    return any ? g_strdup(g_checksum_get_string(checksum)) : NULL;
}

char *ov_code_hash(const char *path, GError **error)
{
    g_autoptr(Elf) elf = ov_elf_open(path, error);
    char *hash = elf ? hash_loaded_sections(elf) : NULL;
    if (elf && !hash) {
        ov_fail(error, OV_ERROR_DATA, "%s is not an ELF executable", path);
    }
    return hash;
}
