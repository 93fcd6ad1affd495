/* Machine code into instructions, for x86-64 and aarch64 on any host. */
#pragma once

#include "binary/instruction.h"
#include "binary/module.h"

typedef struct OvDecoder OvDecoder;

typedef struct {
    uint64_t address;
    uint64_t target; /* of a direct call, branch or jump */
    int size;
    OvOperation operation;
} OvInstruction;

/* Fails for another instruction set. The module must outlive the decoder. */
OvDecoder *ov_decoder_new(OvModule *module, GError **error);
void ov_decoder_free(OvDecoder *decoder);
G_DEFINE_AUTOPTR_CLEANUP_FUNC(OvDecoder, ov_decoder_free)

/* The OvInstruction of a function, in order of address; bytes that are no instruction end the flow.
 * The caller frees the array. */
GArray *ov_decoder_function(OvDecoder *decoder, const OvFunction *function);

/* An instruction's text, valid until the next call on the decoder. */
const char *ov_decoder_text(OvDecoder *decoder, const OvInstruction *instruction);

/* The index of the instruction that holds `address`, or -1. */
int ov_instructions_find(const GArray *instructions, uint64_t address);
