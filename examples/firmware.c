/* Prices a policy as a microcontroller would: in float, with no heap and no library but the mathematical one.
 * docs/service.md makes risk.h. */

#include "risk.h"

/* These stand for a device's sensors and its display. */
static volatile float age = 22, value = 9000, points = 4;
static void show(long price);

int main(void) {
  const risk_input policy = {.age = age, .value = value, .points = points, .area = risk_area_Urban, .job = risk_job_Student};
  const float price = risk_predict(&policy);
  if (isnan(price)) return 1; /* a reading was out of the model's range */
  show(lroundf(price));
  return 0;
}

#ifdef __arm__
static volatile long display;
static void show(long price) { display = price; }
#else
#include <stdio.h>
static void show(long price) { printf("Student: %ld\n", price); }
#endif
