// The model against measurements, and the machines that users describe.
#include "benchmarks/silicon/silicon.h"
#include "host/machine.h"

#include <criterion/criterion.h>

Test(silicon, is_matched_on_fitted_and_on_held_out_points) {
  double simulated[silicon_point_count];
  for (size_t i = 0; i < silicon_point_count; i++)
    simulated[i] = simulate_point(&silicon_points[i]);
  for (int held_out = 0; held_out < 2; held_out++) {
    accuracy found = accuracy_of(simulated, held_out);
    cr_assert(found.count >= 10 && found.median <= 5 && found.ninth_decile <= 15 && found.worst <= 30,
              "%zu points: %g, %g, %g", found.count, found.median, found.ninth_decile, found.worst);
  }
}

Test(silicon, every_machine_is_within_the_range_of_its_parameters) {
  for (size_t i = 0; ts_machine_at(i); i++) {
    ts_machine machine = *ts_machine_at(i);
    const ts_machine_parameter *parameter;
    for (size_t k = 0; (parameter = ts_machine_parameter_at(k)); k++) {
      double value = *ts_machine_value(&machine, parameter);
      cr_assert(value >= parameter->lowest && value <= parameter->highest, "%s of %s", parameter->name, machine.name);
    }
  }
}
