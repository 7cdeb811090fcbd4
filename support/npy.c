#include "support/npy.h"

#include <errno.h>
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

static const char MAGIC[] = "\x93NUMPY";
enum { MAGIC_BYTES = 6, PREFIX_BYTES = 10, HIGHEST_RANK = 64 };
static const uint64_t LARGEST_ARRAY = UINT64_C(1) << 35;
static const char TOO_LARGE[] =
    "it is larger than the memory, or than the limit of 32 GiB (1 GiB for raw bytes from a pipe)";

typedef struct layout {
  bool swapped, fortran;
} layout;

const char *ts_element_name(ts_arena *arena, ts_element element) {
  static const char *const prefixes[] = {"i", "u", "f", "bf"};
  return ts_format(arena, "%s%u", prefixes[element.kind], 8 * element.bytes);
}

static bool named_npy(const char *path) { return ts_has_suffix(path, ".npy"); }

// Any bytes would pass for raw data, so only its name gives such a file away.
bool ts_check_array_name(const char *path, ts_diags *diags) {
  static const char *const others[] = {".csv", ".tsv",         ".txt", ".json", ".npz",  ".pt", ".pth",
                                       ".pkl", ".safetensors", ".mat", ".h5",   ".xlsx", ".gz", ".zip"};
  for (size_t i = 0; i < TS_COUNT(others); i++)
    if (ts_has_suffix(path, others[i]))
      return ts_error(
          diags, TS_NOWHERE,
          "'%s': arrays are .npy files or raw bytes, not %s; use numpy.save and numpy.load, or name raw bytes .bin",
          path, others[i]);
  return true;
}

// The header is a Python dict. This gives the text of a key's value.
static const char *value_of(const char *header, const char *key) {
  const char *at = strstr(header, key);
  at = at ? strchr(at, ':') : NULL;
  return at ? at + 1 + strspn(at + 1, " ") : "";
}

static const char *parse_header(ts_arena *arena, const char *header, ts_shape *shape, layout *order) {
  char endian, kind;
  const char *descr = value_of(header, "descr");
  unsigned long bytes = strlen(descr) > 3 ? strtoul(descr + 3, NULL, 10) : 0;
  if (sscanf(descr, "%*1['\"]%c%c", &endian, &kind) != 2 || !strchr("biufV", kind) || !bytes || bytes > 8)
    return "its elements are not plain numbers";
  shape->element = ts_numpy_element(kind, bytes);
  *order = (layout){endian == '>', *value_of(header, "fortran_order") == 'T'};

  int64_t *sizes = TS_NEW_ARRAY(arena, int64_t, HIGHEST_RANK);
  shape->sizes = sizes;
  shape->bytes = bytes;
  char *at = (char *)value_of(header, "shape");
  if (*at++ != '(')
    return "its header has no shape";
  for (; *(at += strspn(at, " ,L")) != ')'; shape->rank++) {
    if (shape->rank == HIGHEST_RANK || *at < '0' || *at > '9')
      return "its shape is malformed";
    sizes[shape->rank] = strtoll(at, &at, 10);
    if (__builtin_mul_overflow(shape->bytes, sizes[shape->rank], &shape->bytes))
      return "its shape is malformed";
  }
  return NULL;
}

static const char *read_header(ts_arena *arena, FILE *file, const uint8_t *prefix, ts_shape *shape, layout *order) {
  uint32_t length = prefix[8] | prefix[9] << 8;
  uint16_t high = 0;
  if (prefix[MAGIC_BYTES] > 1 && fread(&high, sizeof high, 1, file) != 1)
    return "it is cut short";
  if (high)
    return "its header is too long";
  char *header = ts_alloc(arena, length + 1);
  return fread(header, 1, length, file) == length ? parse_header(arena, header, shape, order) : "it is cut short";
}

static void swap_bytes(ts_array_file *array) {
  uint32_t width = array->shape.element.bytes;
  for (uint8_t *element = array->pages.data; element < array->pages.data + array->shape.bytes; element += width)
    for (uint8_t *low = element, *high = element + width - 1; low < high; low++, high--) {
      uint8_t kept = *low;
      *low = *high, *high = kept;
    }
}

// The file is contiguous along the first dimension and the result along the last, so those go in bands that fit a
// cache.
static bool undo_fortran_order(ts_array_file *array) {
  enum { BAND = 8 };
  const ts_shape *shape = &array->shape;
  if (shape->rank < 2 || !shape->bytes)
    return true;
  uint64_t width = shape->element.bytes, rows = shape->sizes[0], columns = shape->sizes[shape->rank - 1];
  uint64_t planes = shape->bytes / width / rows / columns;
  ts_pages result = ts_pages_map(shape->bytes, true);
  for (uint64_t plane = 0; result.data && plane < planes; plane++) {
    uint64_t turned = 0;
    for (uint64_t d = shape->rank - 2, rest = plane; d > 0; rest /= shape->sizes[d--])
      turned = turned * shape->sizes[d] + rest % shape->sizes[d];
    for (uint64_t first = 0; first < rows; first += BAND)
      for (uint64_t column = 0; column < columns; column++)
        for (uint64_t row = first; row < TS_MIN(first + BAND, rows); row++)
          memcpy(result.data + ((row * planes + plane) * columns + column) * width,
                 array->pages.data + ((column * planes + turned) * rows + row) * width, width);
  }
  ts_pages_unmap(&array->pages);
  return (array->pages = result).data;
}

static const char *read_contents(ts_arena *arena, FILE *file, const char *path, ts_array_file *array) {
  struct stat status;
  uint8_t prefix[PREFIX_BYTES];
  size_t have = fread(prefix, 1, sizeof prefix, file);
  if (ferror(file) || fstat(fileno(file), &status))
    return strerror(errno);
  bool npy = have == sizeof prefix && memcmp(prefix, MAGIC, MAGIC_BYTES) == 0, regular = S_ISREG(status.st_mode);
  if (!npy && named_npy(path))
    return "it is named .npy, but is not a NumPy array file";
  layout order = {0};
  const char *problem = npy ? read_header(arena, file, prefix, &array->shape, &order) : NULL;
  if (problem)
    return problem;
  uint64_t wanted = npy ? array->shape.bytes : regular ? (uint64_t)status.st_size : TS_LARGEST_DESIGN_FILE;
  if (regular && wanted > (uint64_t)status.st_size)
    return "it is cut short";
  if (wanted > LARGEST_ARRAY || !(array->pages = ts_pages_map(wanted, npy || regular)).data)
    return TOO_LARGE;
  have = npy ? 0 : TS_MIN(have, wanted);
  memcpy(array->pages.data, prefix, have);
  array->shape.bytes = have + fread(array->pages.data + have, 1, wanted - have, file);
  if (ferror(file))
    return strerror(errno);
  if (npy ? array->shape.bytes < wanted : fgetc(file) != EOF)
    return npy ? "it is cut short" : TOO_LARGE;
  if (order.swapped)
    swap_bytes(array);
  return order.fortran && !undo_fortran_order(array) ? TOO_LARGE : NULL;
}

bool ts_read_array(ts_arena *arena, const char *path, ts_array_file *array, ts_diags *diags) {
  *array = (ts_array_file){0};
  if (!ts_check_array_name(path, diags))
    return false;
  FILE *file = fopen(path, "rbe");
  const char *problem = file ? read_contents(arena, file, path, array) : strerror(errno);
  if (file)
    fclose(file);
  if (problem)
    ts_pages_unmap(&array->pages);
  return !problem ||
         (problem == TOO_LARGE ? ts_limit : ts_error)(diags, TS_NOWHERE, "cannot read '%s': %s", path, problem);
}

static ts_bytes npy_header(ts_arena *arena, ts_shape shape) {
  static const char kinds[] = {'i', 'u', 'f', 'u'}; // NumPy has no bfloat16
  ts_text text = {arena};
  ts_put_bytes(&text, "\x93NUMPY\1\0\0", PREFIX_BYTES);
  ts_putf(&text, "{'descr': '<%c%u', 'fortran_order': False, 'shape': (", kinds[shape.element.kind],
          shape.element.bytes);
  for (uint32_t d = 0; d < shape.rank; d++)
    ts_putf(&text, "%" PRId64 ", ", shape.sizes[d]);
  ts_put(&text, "), }");
  ts_putf(&text, "%*s\n", (int)(ts_align_up(text.count + 1, 64) - text.count - 1), "");
  uint16_t length = text.count - PREFIX_BYTES;
  memcpy(text.items + PREFIX_BYTES - sizeof length, &length, sizeof length);
  return (ts_bytes){text.items, text.count};
}

bool ts_stage_array(ts_outputs *outputs, const char *path, const void *data, ts_shape shape, ts_diags *diags) {
  if (!shape.element.bytes || shape.bytes % shape.element.bytes)
    shape.element = (ts_element){TS_ELEMENT_UINT, 1};
  int64_t count = (int64_t)(shape.bytes / shape.element.bytes), shaped = 1;
  for (uint32_t d = 0; d < shape.rank; d++)
    shaped *= shape.sizes[d];
  if (shaped != count) {
    shape.rank = 1;
    shape.sizes = &count;
  }
  ts_bytes parts[] = {named_npy(path) ? npy_header(outputs->arena, shape) : (ts_bytes){0}, {data, shape.bytes}};
  return ts_stage_file(outputs, path, parts, TS_COUNT(parts), diags);
}
