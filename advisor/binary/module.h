/* An executable or shared library: its functions and source lines. Reads only what is asked for.
 *
 * Addresses are the file's own, as objdump shows them. All that is returned lives as long as the
 * module. One thread at a time may use a module. */
#pragma once

#include "base/error.h"

#include <stdint.h>

typedef struct OvModule OvModule;

/* NULL and 0 where unknown. Paths are absolute if the compiler recorded its directory. */
typedef struct {
    const char *file;
    int line;
} OvSourceLine;

/* One symbol. Clones, cold parts and debug twins are separate functions with the same name. */
typedef struct {
    const char *symbol;
    const char *name;   /* "Grid::step", "solver::sweep", "sin@plt", "main (omp region, line 41)" */
    const char *parent; /* for an outlined OpenMP body, the function it was written in, if known */
    bool is_stub;       /* an entry of the procedure linkage table */
    uint64_t start, end;
    OvSourceLine source; /* of the definition; for an outlined body, of the pragma */
    const char *options; /* compiler, version and flags as recorded in DWARF, or NULL */
} OvFunction;

/* Where an instruction came from. The two differ only in inlined code. */
typedef struct {
    OvSourceLine user;      /* the innermost that is not in a system header, else the outermost */
    OvSourceLine outermost; /* in the function that holds the instruction */
} OvCodePlace;

/* Also reads a separate debug file, if one with the same build id is on this machine. */
OvModule *ov_module_open(const char *path, GError **error);
void ov_module_free(OvModule *module);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvModule, ov_module_free)

/* False for a stripped file, of which only the exported functions are known. */
bool ov_module_has_symbols(const OvModule *module);
bool ov_module_has_debug_info(OvModule *module);

/* Of an object file: the names that it leaves to others, the thread-local ones or the rest. */
GStrv ov_module_undefined_symbols(const OvModule *module, bool thread_local);

/* The EM_ constant of the ELF header. */
int ov_module_machine(const OvModule *module);

/* The address of a file offset; false if no segment loads it. */
bool ov_module_address(const OvModule *module, uint64_t file_offset, uint64_t *address);

/* NULL outside every symbol. The same function is always the same pointer. */
const OvFunction *ov_module_function(OvModule *module, uint64_t address);

/* Only `symbol`, `is_stub` and the range, which need no debug information. */
bool ov_module_symbol(OvModule *module, uint64_t address, OvFunction *function);

/* The OvFunction with this symbol or alias, by address: static functions may share a name. The
 * caller frees the array. */
GPtrArray *ov_module_functions_named(OvModule *module, const char *symbol);

/* Every symbol of a function, aliases too, as OvSymbol by address. */
const GArray *ov_module_symbols(OvModule *module);

/* For a return address, ask for the byte before it. */
OvCodePlace ov_module_place(OvModule *module, uint64_t address);

/* The OvSourceLine of an instruction in each function that it is inlined into, outermost first.
 * Empty without debug information. The caller frees the array. */
GArray *ov_module_inline_chain(OvModule *module, uint64_t address);

/* Whether a path is a header of the system or of a compiler. */
bool ov_is_system_header(const char *path);

/* NULL unless the file holds all `size` bytes. */
const uint8_t *ov_module_bytes(const OvModule *module, uint64_t address, uint64_t size);
