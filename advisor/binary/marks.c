#include "binary/marks.h"

#include "binary/elf_file.h"

#include <string.h>

static char *joined_strings(const Elf_Data *data)
{
    char *text = g_malloc0(data->d_size + 1);
    for (size_t i = 0; i < data->d_size; i++) {
        char byte = ((const char *)data->d_buf)[i];
        text[i] = (char)(byte ? byte : ' ');
    }
    return text;
}

/* The entry points of libgomp, and of LLVM's, Intel's and NVIDIA's runtimes. */
static bool names_openmp(const Elf_Data *names)
{
    return memmem(names->d_buf, names->d_size, "GOMP_", strlen("GOMP_")) ||
           memmem(names->d_buf, names->d_size, "__kmpc_", strlen("__kmpc_"));
}

static bool has_interpreter(Elf *elf)
{
    GElf_Phdr segment;
    for (int i = 0; gelf_getphdr(elf, i, &segment); i++) {
        if (segment.p_type == PT_INTERP) {
            return true;
        }
    }
    return false;
}

/* A position-independent program is a shared object too. */
static bool has_pie_flag(Elf *elf)
{
    Elf_Data *data = elf_getdata(ov_elf_section(elf, SHT_DYNAMIC), NULL);
    GElf_Dyn entry;
    for (int i = 0; data && gelf_getdyn(data, i, &entry); i++) {
        if (entry.d_tag == DT_FLAGS_1 && (entry.d_un.d_val & DF_1_PIE)) {
            return true;
        }
    }
    return false;
}

static void read_marks(Elf *elf, const GElf_Ehdr *file, OvMarks *marks)
{
    size_t section_names = 0;
    elf_getshdrstrndx(elf, &section_names);
    marks->is_dynamic = has_interpreter(elf);
    marks->is_program = marks->is_dynamic || file->e_type == ET_EXEC || has_pie_flag(elf);
    for (Elf_Scn *section = NULL; (section = elf_nextscn(elf, section));) {
        GElf_Shdr header;
        if (!gelf_getshdr(section, &header)) {
            continue;
        }
        const char *name = elf_strptr(elf, section_names, header.sh_name);
        bool is_record = g_strcmp0(name, ".GCC.command.line") == 0 && !marks->command_lines;
        const Elf_Data *data =
            is_record || header.sh_type == SHT_STRTAB ? elf_getdata(section, NULL) : NULL;
        if (data && data->d_buf && is_record) {
            marks->command_lines = joined_strings(data);
        } else if (data && data->d_buf) {
            marks->uses_openmp |= names_openmp(data);
        }
    }
    marks->is_library = file->e_type == ET_DYN && !marks->is_program;
}

OvMarks ov_marks_of(const char *path)
{
    OvMarks marks = {0};
    g_autoptr(Elf) elf = ov_elf_open(path, NULL);
    GElf_Ehdr file;
    if (elf && gelf_getehdr(elf, &file) && file.e_type != ET_REL) {
        read_marks(elf, &file, &marks);
    }
    return marks;
}

void ov_marks_clear(OvMarks *marks)
{
    g_clear_pointer(&marks->command_lines, g_free);
}
