/* What a linked file tells of how it was built. */
#pragma once

#include "base/error.h"

typedef struct {
    bool is_program;
    bool is_library;
    bool is_dynamic; /* a program that the dynamic loader starts */
    bool uses_openmp;
    char *command_lines; /* that the compilers recorded, joined by spaces; NULL if none */
} OvMarks;

/* All zero for a file that is not ELF. */
OvMarks ov_marks_of(const char *path);
void ov_marks_clear(OvMarks *marks);
G_DEFINE_AUTO_CLEANUP_CLEAR_FUNC(OvMarks, ov_marks_clear)
