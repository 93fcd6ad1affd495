#include "binary/symbols.h"

#include <string.h>

static const char *read_symbol(Elf *elf, Elf_Scn *table, int index, GElf_Sym *symbol)
{
    GElf_Shdr header;
    if (!gelf_getshdr(table, &header) || !gelf_getsym(elf_getdata(table, NULL), index, symbol)) {
        return NULL;
    }
    const char *name = elf_strptr(elf, header.sh_link, symbol->st_name);
    return name ? name : "";
}

static void add_functions(GArray *symbols, Elf *elf, GElf_Word table_type)
{
    Elf_Scn *table = ov_elf_section(elf, table_type);
    GElf_Sym entry;
    const char *name;
    for (int i = 0; table && (name = read_symbol(elf, table, i, &entry)); i++) {
        int type = GELF_ST_TYPE(entry.st_info);
        if ((type == STT_FUNC || type == STT_GNU_IFUNC) && entry.st_shndx != SHN_UNDEF &&
            entry.st_size > 0 && *name) {
            OvSymbol symbol = {name, entry.st_value, entry.st_value + entry.st_size,
                               GELF_ST_BIND(entry.st_info), false};
            g_array_append_val(symbols, symbol);
        }
    }
}

GStrv ov_symbols_undefined(Elf *elf, bool thread_local)
{
    GPtrArray *names = g_ptr_array_new();
    Elf_Scn *table = ov_elf_section(elf, SHT_SYMTAB);
    GElf_Sym entry;
    const char *name;
    for (int i = 0; table && (name = read_symbol(elf, table, i, &entry)); i++) {
        if (entry.st_shndx == SHN_UNDEF && *name &&
            (GELF_ST_TYPE(entry.st_info) == STT_TLS) == thread_local) {
            g_ptr_array_add(names, g_strdup(name));
        }
    }
    g_ptr_array_add(names, NULL);
    return (GStrv)g_ptr_array_free(names, false);
}

/* From the address of each GOT slot to the name of the function that the loader puts there. */
static GHashTable *read_slot_names(Elf *elf)
{
    GHashTable *names = g_hash_table_new(NULL, NULL);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header) || header.sh_type != SHT_RELA) {
            continue;
        }
        Elf_Data *data = elf_getdata(section, NULL);
        GElf_Rela relocation;
        for (int i = 0; gelf_getrela(data, i, &relocation); i++) {
            GElf_Sym symbol;
            int index = (int)GELF_R_SYM(relocation.r_info);
            const char *name =
                index ? read_symbol(elf, elf_getscn(elf, header.sh_link), index, &symbol) : NULL;
            if (name) {
                g_hash_table_insert(names, GSIZE_TO_POINTER(relocation.r_offset), (char *)name);
            }
        }
    }
    return names;
}

/* The GOT slot that a stub jumps through, or 0. */
static uint64_t stub_slot(int machine, const uint8_t *code, size_t size, uint64_t address)
{
    for (size_t i = 0; machine == EM_X86_64 && i + 6 <= size; i++) {
        if (code[i] == 0xff && code[i + 1] == 0x25) { /* jmp *offset(%rip) */
            int32_t offset;
            memcpy(&offset, code + i + 2, sizeof offset);
            return address + i + 6 + offset;
        }
    }
    for (size_t i = 0; machine == EM_AARCH64 && i + 8 <= size; i += 4) {
        uint32_t words[2];
        memcpy(words, code + i, sizeof words);
        if ((words[0] & 0x9f00001f) == 0x90000010) { /* adrp x16, page; ldr x17, [x16, offset] */
            uint64_t pages = ((words[0] >> 3) & 0x1ffffc) | ((words[0] >> 29) & 3);
            return ((address + i) & ~0xfffULL) + (pages << 12) + ((words[1] >> 10) & 0xfff) * 8;
        }
    }
    return 0;
}

static void add_stubs(GArray *symbols, Elf *elf, GStringChunk *strings)
{
    GElf_Ehdr file;
    size_t section_names;
    if (!gelf_getehdr(elf, &file) || elf_getshdrstrndx(elf, &section_names) != 0) {
        return;
    }
    g_autoptr(GHashTable) slot_names = read_slot_names(elf);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        const char *name =
            gelf_getshdr(section, &header) ? elf_strptr(elf, section_names, header.sh_name) : NULL;
        Elf_Data *data = name && g_str_has_prefix(name, ".plt") ? elf_rawdata(section, NULL) : NULL;
        if (!data || !data->d_buf) {
            continue;
        }
        size_t size = header.sh_entsize == 8 ? 8 : 16;
        for (size_t at = 0; at + size <= data->d_size; at += size) {
            uint64_t start = header.sh_addr + at;
            uint64_t slot = stub_slot(file.e_machine, (uint8_t *)data->d_buf + at, size, start);
            const char *target = g_hash_table_lookup(slot_names, GSIZE_TO_POINTER(slot));
            g_autofree char *stub = g_strconcat(target ? target : "stub", "@plt", NULL);
            OvSymbol symbol = {g_string_chunk_insert(strings, stub), start, start + size, STB_LOCAL,
                               true};
            g_array_append_val(symbols, symbol);
        }
    }
}

/* Among aliases, the name that a programmer would call comes first: `malloc`, not `__libc_malloc`.
 */
static int compare_symbols(const void *left, const void *right)
{
    const OvSymbol *a = left, *b = right;
    if (a->start != b->start) {
        return a->start < b->start ? -1 : 1;
    }
    int order = (a->binding == STB_LOCAL) - (b->binding == STB_LOCAL);
    order = order ? order : (int)strspn(a->name, "_") - (int)strspn(b->name, "_");
    order = order ? order : (int)strlen(a->name) - (int)strlen(b->name);
    return order ? order : strcmp(a->name, b->name);
}

GArray *ov_symbols_read(Elf *elf, Elf *debug_elf, GStringChunk *strings)
{
    GArray *symbols = g_array_new(false, false, sizeof(OvSymbol));
    add_functions(symbols, ov_elf_section(elf, SHT_SYMTAB) ? elf : debug_elf, SHT_SYMTAB);
    add_functions(symbols, elf, SHT_DYNSYM);
    add_stubs(symbols, elf, strings);
    g_array_sort(symbols, compare_symbols);
    return symbols;
}

const OvSymbol *ov_symbols_find(const GArray *symbols, uint64_t address)
{
    const OvSymbol *all = (const OvSymbol *)symbols->data;
    guint low = 0, high = symbols->len;
    while (low < high) {
        guint middle = (low + high) / 2;
        if (all[middle].start <= address) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    while (low > 1 && all[low - 2].start == all[low - 1].start) {
        low--;
    }
    return low > 0 && address < all[low - 1].end ? &all[low - 1] : NULL;
}
