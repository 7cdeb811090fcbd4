#include "host/cli/cli.h"
#include "host/machine.h"

#include <stdio.h>

static int print_machine(ts_command_line *line) {
  ts_diags diags = {0};
  const ts_machine *machine = ts_choose_machine(&line->arena, &line->request, ts_device_named("npu2"), &diags);
  if (machine)
    puts(ts_machine_text(&line->arena, machine));
  int status = ts_print_diags(&diags);
  ts_diags_free(&diags);
  return status;
}

int ts_command_devices(ts_command_line *line) {
  if (line->request.machine)
    return print_machine(line);
  printf("%-10s %-6s %7s %5s %12s  %-14s %s\n", "device", "arch", "columns", "cores", "memory tiles", "machine",
         "product");
  for (size_t i = 0; i < ts_device_count(); i++) {
    const ts_device *device = ts_device_at(i);
    printf("%-10s %-6s %7d %5d %12d  %-14s %s\n", device->name, device->model->name, device->columns,
           device->columns * (device->rows - 1 - device->mem_rows), device->columns * device->mem_rows,
           ts_default_machine(device)->name, device->product);
  }
  printf("\n%-22s %5s %14s  %s\n", "machine", "MHz", "DDR read GB/s", "what it is");
  const ts_machine *machine;
  for (size_t i = 0; (machine = ts_machine_at(i)); i++)
    printf("%-22s %5.0f %14.1f  %s\n", machine->name, machine->clock_mhz, machine->ddr.direction_gbs[TS_MM2S],
           machine->description);
  return TS_OK;
}
