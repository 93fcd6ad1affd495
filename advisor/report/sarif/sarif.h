/* A study's findings as a SARIF 2.1.0 log. docs/formats.md says what goes where. */
#pragma once

#include "model/study.h"

char *ov_sarif_study(const OvStudy *study);
