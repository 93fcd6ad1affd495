/* What this machine offers a study, what it lacks, and how to get it. */
#pragma once

#include "base/host.h"

/* OvCapability items. Creates neither the database nor the cache. */
GPtrArray *ov_doctor(OvHost *host, const char *database, GError **error);
