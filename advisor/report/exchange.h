/* What export, import and forget print. */
#pragma once

#include "model/parcel.h"
#include "report/report.h"

/* One JSON document with a line for each study, and every digit of its figures. */
GString *ov_export_start(void);
void ov_export_add(GString *text, const OvParcel *parcel);
char *ov_export_finish(GString *text);

/* `arrivals` are OvArrival items. The `last` one's study is shown whole if it is the only one,
 * and always in JSON, whose shape must not depend on their number. */
char *ov_report_arrivals(const GPtrArray *arrivals, const OvStudy *last, OvStyle style);
char *ov_arrival_sentence(const OvArrival *arrival);

/* `ids` are `long`. */
char *ov_report_forgotten(const GArray *ids, OvStyle style);
