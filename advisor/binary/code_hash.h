/* Tells builds with the same code apart from builds that only have the same flags. */
#pragma once

#include "base/error.h"

/* A digest of what an ELF file loads, code and constants, without notes or debug data. */
char *ov_code_hash(const char *path, GError **error);
