/* Which instruction of a function can follow which. */
#pragma once

#include "binary/decoder.h"

/* The OvEdge between indices into `instructions`. The caller frees the array. */
GArray *ov_control_flow_edges(OvModule *module, OvDecoder *decoder, const GArray *instructions);
