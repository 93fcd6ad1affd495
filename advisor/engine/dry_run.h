/* The stages of the search as a plan. */
#pragma once

#include "engine/session.h"

OvPlan *ov_search_plan(OvSession *session);
