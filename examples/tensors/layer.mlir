// A quantized layer: a 3 by 3 convolution, a rescale and a ReLU, then a max pooling.
//
//   tilesim run examples/tensors/layer.mlir --device npu2 --in image=image.npy --in weights=weights.npy --out 3=out.npy
//   tilesim compile examples/tensors/layer.mlir --device npu2 --print-after map-tensors
!sums = tensor<1x56x56x64xi32>
!features = tensor<1x56x56x64xi8>
!byte = tensor<1xi8>
!word = tensor<1xi32>

func.func @main(%image : tensor<1x58x58x64xi8>, %weights : tensor<64x3x3x64xi8>, %bias : tensor<64xi32>)
    -> tensor<1x28x28x64xi8> {
  %zero = "tosa.const"() <{values = dense<0> : !byte}> : () -> !byte
  %sums = tosa.conv2d %image, %weights, %bias, %zero, %zero
      {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 1, 1>, acc_type = i32}
      : (tensor<1x58x58x64xi8>, tensor<64x3x3x64xi8>, tensor<64xi32>, !byte, !byte) -> !sums

  %multiplier = "tosa.const"() <{values = dense<1518500250> : !word}> : () -> !word
  %shift = "tosa.const"() <{values = dense<42> : !byte}> : () -> !byte
  %no_offset = "tosa.const"() <{values = dense<0> : !word}> : () -> !word
  %scaled = tosa.rescale %sums, %multiplier, %shift, %no_offset, %zero
      {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false}
      : (!sums, !word, !byte, !word, !byte) -> !features
  %active = tosa.clamp %scaled {min_val = 0 : i8, max_val = 127 : i8} : (!features) -> !features

  %pooled = tosa.max_pool2d %active {kernel = array<i64: 2, 2>, stride = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>}
      : (!features) -> tensor<1x28x28x64xi8>
  return %pooled : tensor<1x28x28x64xi8>
}
