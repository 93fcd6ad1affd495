/* The function symbols of an ELF file, and made-up ones for its PLT stubs. */
#pragma once

#include "binary/elf_file.h"

typedef struct {
    const char *name;
    uint64_t start, end;
    int binding;
    bool is_stub;
} OvSymbol;

/* OvSymbol by address, with aliases. `debug_elf` may be NULL. Names point into the files or into
 * `strings`. */
GArray *ov_symbols_read(Elf *elf, Elf *debug_elf, GStringChunk *strings);

/* The undefined names of the symbol table: those of thread-local data, or all the others. */
GStrv ov_symbols_undefined(Elf *elf, bool thread_local);

/* The symbol whose size covers the address, or NULL. */
const OvSymbol *ov_symbols_find(const GArray *symbols, uint64_t address);
