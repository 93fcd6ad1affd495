#include "binary/instruction.h"

#include "base/words.h"

#include <elf.h>
#include <glib.h>
#include <string.h>

OvInstructionText ov_instruction_split(const char *text)
{
    OvInstructionText result = {.operands = text + strspn(text, " \t")};
    do {
        size_t length = strcspn(result.operands, " \t\n;");
        g_strlcpy(result.mnemonic, result.operands, MIN(length + 1, sizeof result.mnemonic));
        result.operands += length + strspn(result.operands + length, " \t\n;");
    } while (*result.operands &&
             ov_word_among(result.mnemonic, "lock rep repe repne repz notrack bnd data16 addr32 "
                                            "rex64 cs ds {vex} {evex}"));
    return result;
}

OvOperation ov_instruction_classify(int machine, const OvInstructionText *text)
{
    return machine == EM_AARCH64 ? ov_aarch64_classify(text) : ov_x86_classify(text);
}
