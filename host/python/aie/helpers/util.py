from ..builder.types import (as_type, np_ndarray_type_get_dtype, np_ndarray_type_get_shape, numpy_type, v8bfp16ebs8,
                             v16bfp16ebs16)

np_dtype_to_mlir_type = np_ndarray_type_to_memref_type = try_convert_np_type_to_mlir_type = as_type
mlir_type_to_np_dtype = numpy_type
