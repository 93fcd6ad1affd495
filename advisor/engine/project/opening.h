/* Where a project meets a study. */
#pragma once

#include "engine/project/project.h"
#include "engine/workspace.h"

/* Sets the workspace's project and runner, by copying the project and building it as it is. */
bool ov_open_project(OvWorkspace *workspace, GError **error);

/* Once there are a toolchain and a contest: introduces them to the project. */
void ov_enter_project(OvWorkspace *workspace);

/* Turns the copy's paths into those of the sources as they were read. Either may be NULL. */
void ov_profile_leave_project(const OvProject *project, OvProfile *profile);

/* Names generated sources, throughout the study, by where the user's own build puts them. */
void ov_leave_project(OvWorkspace *workspace);
