#include "binary/instruction.h"

#include <elf.h>
#include <glib.h>
#include <string.h>

static bool find_word(const char *mnemonic, const char *words, bool whole)
{
    for (const char *word = words; *word;) {
        size_t length = 0;
        while (word[length] && word[length] != ' ' && word[length] == mnemonic[length]) {
            length++;
        }
        if ((!word[length] || word[length] == ' ') && (!whole || !mnemonic[length])) {
            return true;
        }
        word = strchrnul(word + length, ' ');
        word += *word == ' ';
    }
    return false;
}

bool ov_mnemonic_starts(const char *mnemonic, const char *stems)
{
    return find_word(mnemonic, stems, false);
}

bool ov_mnemonic_is(const char *mnemonic, const char *names)
{
    return find_word(mnemonic, names, true);
}

OvInstructionText ov_instruction_split(const char *text)
{
    OvInstructionText result = {.operands = text + strspn(text, " \t")};
    do {
        size_t length = strcspn(result.operands, " \t\n;");
        g_strlcpy(result.mnemonic, result.operands, MIN(length + 1, sizeof result.mnemonic));
        result.operands += length + strspn(result.operands + length, " \t\n;");
    } while (*result.operands &&
             ov_mnemonic_is(result.mnemonic, "lock rep repe repne repz notrack bnd data16 addr32 "
                                             "rex64 cs ds {vex} {evex}"));
    return result;
}

OvOperation ov_instruction_classify(int machine, const OvInstructionText *text)
{
    return machine == EM_AARCH64 ? ov_aarch64_classify(text) : ov_x86_classify(text);
}
