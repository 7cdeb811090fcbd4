#include "sim/load/load.h"

#include "sim/load/formats.h"

static bool is_lfs_pointer(const ts_source *file) {
  static const char start[] = "version https://git-lfs";
  return !strncmp(file->text, start, strlen(start));
}

bool ts_is_compiled_design(const ts_source *file) {
  return ts_is_configuration(ts_span_of(file)) || ts_is_elf(file) || is_lfs_pointer(file);
}

static bool refuse_pointer(const ts_source *file, ts_diags *diags) {
  return file && is_lfs_pointer(file) &&
         !ts_error(diags, (ts_loc){file}, "this is a Git LFS pointer and not the file itself; run `git lfs pull`");
}

static bool read_instructions(const ts_loader *loader, ts_txn *txn, const ts_device **device) {
  return ts_is_elf(loader->file) ? ts_read_wrapped_stream(loader, txn, device)
                                 : ts_read_stream(loader, ts_span_of(loader->file), txn, device);
}

bool ts_design_suits(const ts_device *implied, const ts_device *device, ts_loc loc, ts_diags *diags) {
  return !device || !implied || device->arch == implied->arch ||
         ts_error(diags, loc, "this design is for %s, not for %s", implied->name, device->name);
}

bool ts_load_stream(ts_arena *arena, const ts_source *insts, const ts_device *device, ts_txn *txn, ts_diags *diags) {
  const ts_device *implied = NULL;
  return read_instructions(&(ts_loader){arena, diags, insts}, txn, &implied) &&
         ts_design_suits(implied, device, (ts_loc){insts}, diags);
}

static bool load_pair(ts_loader *loader, const ts_source *insts, ts_image *image, const ts_device **device,
                      int *columns) {
  if (!ts_is_configuration(ts_span_of(loader->file)))
    return ts_error(loader->diags, (ts_loc){loader->file}, "this is not an xclbin, a PDI, a CDO or a full ELF");
  ts_config config = {"main", {loader->file}};
  if (!ts_read_configuration(loader, ts_span_of(loader->file), &config.writes, columns))
    return false;
  TS_PUSH(loader->arena, &image->configs, config);
  if (!insts)
    return true;
  loader->file = insts;
  ts_sequence sequence = {"sequence", {insts}};
  bool read = read_instructions(loader, &sequence.txn, device);
  TS_PUSH(loader->arena, &image->sequences, sequence);
  return read;
}

bool ts_load(ts_arena *arena, const ts_source *file, const ts_source *insts, const ts_device *device, ts_image *image,
             ts_diags *diags) {
  *image = (ts_image){arena};
  ts_loader loader = {arena, diags, file};
  ts_loc loc = {file};
  const ts_device *implied = NULL;
  int columns = 0;
  if (refuse_pointer(file, diags) || refuse_pointer(insts, diags))
    return false;
  if (!(ts_is_elf(file) ? ts_read_full_elf(&loader, image, &implied)
                        : load_pair(&loader, insts, image, &implied, &columns)))
    return false;
  if (ts_is_elf(file) && insts)
    return ts_error(diags, loc, "a full ELF holds its own instruction streams; leave out --insts");
  if (!device && !implied)
    return ts_error(diags, loc,
                    "this design needs its instruction stream: pass --insts FILE, or --device NAME to go without");
  if (!ts_design_suits(implied, device, loc, diags))
    return false;
  device = device ? device : implied;
  // The first NPU had a fifth column, without a shim DMA, that its early xclbins count.
  if (columns > device->columns + (device->arch == TS_AIE2))
    return ts_error(diags, loc, "this design asks for %d columns, and %s has %d", columns, device->name,
                    device->columns);
  TS_EACH(config, &image->configs)
    config->device = device;
  return true;
}
