/* Opens an ELF file for libelf. */
#pragma once

#include "base/error.h"

#include <gelf.h>

G_DEFINE_AUTOPTR_CLEANUP_FUNC(Elf, elf_end)

/* Holds no descriptor, and never waits, as for a FIFO. */
Elf *ov_elf_open(const char *path, GError **error);

/* The first section of a type, or NULL; also for a NULL file. */
Elf_Scn *ov_elf_section(Elf *elf, GElf_Word type);
