// Every op of the tosa, tensor and linalg dialects.
!t0 = tensor<i32>
!t1 = tensor<1xi32>
!t2 = tensor<1x1xi32>
!t3 = tensor<1x1x1xi32>
!t4 = tensor<1x1x1x1xi32>
!t5 = tensor<1x1x1x1x1xi32>
!t6 = tensor<1x1x1x1x1x1xi32>
!f = tensor<2x3xf32>
!image = tensor<1x5x5x2xf32>
!zero = tensor<1xf32>
#mk = affine_map<(m, n, k) -> (m, k)>
#kn = affine_map<(m, n, k) -> (k, n)>
#mn = affine_map<(m, n, k) -> (m, n)>
func.func @tosa(%f : !f, %image : !image, %c : tensor<i1>, %i : tensor<2xi32>) {
  %zero = "tosa.const"() <{values = dense<0.0> : !zero}> : () -> !zero
  %none = "tosa.const"() <{values = dense<0> : tensor<1xi8>}> : () -> tensor<1xi8>
  %word = "tosa.const"() <{values = dense<0> : tensor<1xi32>}> : () -> tensor<1xi32>
  %shape = tosa.const_shape {values = dense<[1, 2, 3]> : tensor<3xindex>} : () -> !tosa.shape<3>
  %add = tosa.add %f, %f : (!f, !f) -> !f
  %sub = tosa.sub %f, %f : (!f, !f) -> !f
  %maximum = tosa.maximum %f, %f : (!f, !f) -> !f
  %equal = tosa.equal %f, %f : (!f, !f) -> tensor<2x3xi1>
  %greater = tosa.greater %f, %f : (!f, !f) -> tensor<2x3xi1>
  %greater_equal = tosa.greater_equal %f, %f : (!f, !f) -> tensor<2x3xi1>
  %abs = tosa.abs %f : (!f) -> !f
  %sin = tosa.sin %f : (!f) -> !f
  %cos = tosa.cos %f : (!f) -> !f
  %exp = tosa.exp %f : (!f) -> !f
  %log = tosa.log %f : (!f) -> !f
  %tanh = tosa.tanh %f : (!f) -> !f
  %rsqrt = tosa.rsqrt %f : (!f) -> !f
  %reciprocal = tosa.reciprocal %f : (!f) -> !f
  %minimum = tosa.minimum %f, %f {nan_mode = IGNORE} : (!f, !f) -> !f
  %mul = tosa.mul %f, %f, %none : (!f, !f, tensor<1xi8>) -> !f
  %select = tosa.select %equal, %f, %add : (tensor<2x3xi1>, !f, !f) -> !f
  %clamp = tosa.clamp %f {min_val = 0.0 : f32, max_val = 6.0 : f32} : (!f) -> !f
  %rescale = tosa.rescale %i, %word, %none, %word, %none {scale32 = true, rounding_mode = DOUBLE_ROUND, per_channel = false,
      input_unsigned = false, output_unsigned = false}
      : (tensor<2xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi8>) -> tensor<2xi8>
  %a = tosa.reshape %f, %shape : (!f, !tosa.shape<3>) -> tensor<1x2x3xf32>
  %b = tosa.transpose %a {perms = array<i32: 0, 2, 1>} : (tensor<1x2x3xf32>) -> tensor<1x3x2xf32>
  %matmul = tosa.matmul %a, %b, %zero, %zero : (tensor<1x2x3xf32>, tensor<1x3x2xf32>, !zero, !zero) -> tensor<1x2x2xf32>
  %conv = tosa.conv2d %image, %image, %zero, %zero, %zero
      {pad = array<i64: 0, 0, 1, 1>, stride = array<i64: 1, 2>, dilation = array<i64: 1, 1>, acc_type = f32}
      : (!image, !image, !zero, !zero, !zero) -> tensor<1x1x2x1xf32>
  %filter = tensor.empty() : tensor<3x3x2x2xf32>
  %depthwise = tosa.depthwise_conv2d %image, %filter, %zero, %zero, %zero
      {pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, dilation = array<i64: 2, 1>, acc_type = f32}
      : (!image, tensor<3x3x2x2xf32>, !zero, !zero, !zero) -> tensor<1x1x3x4xf32>
  %max = tosa.max_pool2d %image {kernel = array<i64: 3, 3>, stride = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>}
      : (!image) -> !image
  %mean = tosa.avg_pool2d %image, %zero, %zero
      {kernel = array<i64: 3, 3>, stride = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, acc_type = f32}
      : (!image, !zero, !zero) -> !image
  %concat = tosa.concat %f, %add {axis = 1 : i32} : (!f, !f) -> tensor<2x6xf32>
  %plain = tosa.cond_if %c : tensor<i1> -> !f {
    tosa.yield %f : !f
  } else {
    tosa.yield %add : !f
  }
  %passed = tosa.cond_if %c (%x = %f) : tensor<i1> (!f) -> !f {
  ^bb0(%x : !f):
    tosa.yield %x : !f
  } else {
  ^bb0(%x : !f):
    tosa.yield %x : !f
  }
  %flat = tensor.collapse_shape %f [[0, 1]] : !f into tensor<6xf32>
  %tall = tensor.expand_shape %flat [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
  return
}
func.func @linalg(%z : i32, %t0 : !t0, %t1 : !t1, %t2 : !t2, %t3 : !t3, %t4 : !t4, %t5 : !t5, %t6 : !t6) {
  %fill = linalg.fill ins(%z : i32) outs(%t2 : !t2) -> !t2
  %generic = linalg.generic {indexing_maps = [#mk, #kn, #mn], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%t2, %t2 : !t2, !t2) outs(%t2 : !t2) {
  ^bb0(%a : i32, %b : i32, %sum : i32):
    %k = linalg.index 2 : index
    linalg.yield %a : i32
  } -> !t2
  %dot = linalg.dot ins(%t1, %t1 : !t1, !t1) outs(%t0 : !t0) -> !t0
  %matvec = linalg.matvec ins(%t2, %t1 : !t2, !t1) outs(%t1 : !t1) -> !t1
  %vecmat = linalg.vecmat ins(%t1, %t2 : !t1, !t2) outs(%t1 : !t1) -> !t1
  %matmul = linalg.matmul ins(%t2, %t2 : !t2, !t2) outs(%t2 : !t2) -> !t2
  %contract = linalg.contract indexing_maps = [#mk, #kn, #mn] ins(%t2, %t2 : !t2, !t2) outs(%t2 : !t2) -> !t2
  %batch_matvec = linalg.batch_matvec ins(%t3, %t2 : !t3, !t2) outs(%t2 : !t2) -> !t2
  %batch_vecmat = linalg.batch_vecmat ins(%t2, %t3 : !t2, !t3) outs(%t2 : !t2) -> !t2
  %batch_matmul = linalg.batch_matmul ins(%t3, %t3 : !t3, !t3) outs(%t3 : !t3) -> !t3
  %batch_reduce_matmul = linalg.batch_reduce_matmul ins(%t3, %t3 : !t3, !t3) outs(%t2 : !t2) -> !t2
  %mmt4d = linalg.mmt4d ins(%t4, %t4 : !t4, !t4) outs(%t4 : !t4) -> !t4
  %batch_mmt4d = linalg.batch_mmt4d ins(%t5, %t5 : !t5, !t5) outs(%t5 : !t5) -> !t5
  %quantized_matmul = linalg.quantized_matmul ins(%t2, %t2, %z, %z : !t2, !t2, i32, i32) outs(%t2 : !t2) -> !t2
  %quantized_batch_matmul = linalg.quantized_batch_matmul ins(%t3, %t3, %z, %z : !t3, !t3, i32, i32) outs(%t3 : !t3) -> !t3
  %conv_1d = linalg.conv_1d ins(%t1, %t1 : !t1, !t1) outs(%t1 : !t1) -> !t1
  %conv_2d = linalg.conv_2d ins(%t2, %t2 : !t2, !t2) outs(%t2 : !t2) -> !t2
  %conv_3d = linalg.conv_3d ins(%t3, %t3 : !t3, !t3) outs(%t3 : !t3) -> !t3
  %conv_1d_nwc_wcf = linalg.conv_1d_nwc_wcf ins(%t3, %t3 : !t3, !t3) outs(%t3 : !t3) -> !t3
  %conv_1d_ncw_fcw = linalg.conv_1d_ncw_fcw ins(%t3, %t3 : !t3, !t3) outs(%t3 : !t3) -> !t3
  %conv_2d_nhwc_hwcf = linalg.conv_2d_nhwc_hwcf ins(%t4, %t4 : !t4, !t4) outs(%t4 : !t4) -> !t4
  %conv_2d_nhwc_hwcf_q = linalg.conv_2d_nhwc_hwcf_q ins(%t4, %t4, %z, %z : !t4, !t4, i32, i32) outs(%t4 : !t4) -> !t4
  %conv_2d_nhwc_fhwc = linalg.conv_2d_nhwc_fhwc ins(%t4, %t4 : !t4, !t4) outs(%t4 : !t4) -> !t4
  %conv_2d_nhwc_fhwc_q = linalg.conv_2d_nhwc_fhwc_q ins(%t4, %t4, %z, %z : !t4, !t4, i32, i32) outs(%t4 : !t4) -> !t4
  %conv_2d_nchw_fchw = linalg.conv_2d_nchw_fchw ins(%t4, %t4 : !t4, !t4) outs(%t4 : !t4) -> !t4
  %conv_2d_nchw_fchw_q = linalg.conv_2d_nchw_fchw_q ins(%t4, %t4, %z, %z : !t4, !t4, i32, i32) outs(%t4 : !t4) -> !t4
  %conv_2d_ngchw_fgchw = linalg.conv_2d_ngchw_fgchw ins(%t5, %t5 : !t5, !t5) outs(%t5 : !t5) -> !t5
  %conv_2d_ngchw_gfchw = linalg.conv_2d_ngchw_gfchw ins(%t5, %t5 : !t5, !t5) outs(%t5 : !t5) -> !t5
  %conv_2d_nhwgc_gfhwc = linalg.conv_2d_nhwgc_gfhwc ins(%t5, %t5 : !t5, !t5) outs(%t5 : !t5) -> !t5
  %conv_3d_ndhwc_dhwcf = linalg.conv_3d_ndhwc_dhwcf ins(%t5, %t5 : !t5, !t5) outs(%t5 : !t5) -> !t5
  %conv_3d_ncdhw_fcdhw = linalg.conv_3d_ncdhw_fcdhw ins(%t5, %t5 : !t5, !t5) outs(%t5 : !t5) -> !t5
  %depthwise_conv_1d_nwc_wc = linalg.depthwise_conv_1d_nwc_wc ins(%t3, %t2 : !t3, !t2) outs(%t3 : !t3) -> !t3
  %depthwise_conv_1d_ncw_cw = linalg.depthwise_conv_1d_ncw_cw ins(%t3, %t2 : !t3, !t2) outs(%t3 : !t3) -> !t3
  %depthwise_conv_1d_nwc_wcm = linalg.depthwise_conv_1d_nwc_wcm ins(%t3, %t3 : !t3, !t3) outs(%t4 : !t4) -> !t4
  %depthwise_conv_2d_nhwc_hwc = linalg.depthwise_conv_2d_nhwc_hwc ins(%t4, %t3 : !t4, !t3) outs(%t4 : !t4) -> !t4
  %depthwise_conv_2d_nhwc_hwc_q = linalg.depthwise_conv_2d_nhwc_hwc_q ins(%t4, %t3, %z, %z : !t4, !t3, i32, i32) outs(%t4 : !t4) -> !t4
  %depthwise_conv_2d_nchw_chw = linalg.depthwise_conv_2d_nchw_chw ins(%t4, %t3 : !t4, !t3) outs(%t4 : !t4) -> !t4
  %depthwise_conv_2d_nhwc_hwcm = linalg.depthwise_conv_2d_nhwc_hwcm ins(%t4, %t4 : !t4, !t4) outs(%t5 : !t5) -> !t5
  %depthwise_conv_2d_nhwc_hwcm_q = linalg.depthwise_conv_2d_nhwc_hwcm_q ins(%t4, %t4, %z, %z : !t4, !t4, i32, i32) outs(%t5 : !t5) -> !t5
  %depthwise_conv_3d_ndhwc_dhwc = linalg.depthwise_conv_3d_ndhwc_dhwc ins(%t5, %t4 : !t5, !t4) outs(%t5 : !t5) -> !t5
  %pooling_nhwc_sum = linalg.pooling_nhwc_sum ins(%t4, %t2 : !t4, !t2) outs(%t4 : !t4) -> !t4
  %pooling_nhwc_max = linalg.pooling_nhwc_max ins(%t4, %t2 : !t4, !t2) outs(%t4 : !t4) -> !t4
  %pooling_nhwc_min = linalg.pooling_nhwc_min ins(%t4, %t2 : !t4, !t2) outs(%t4 : !t4) -> !t4
  %pooling_nchw_sum = linalg.pooling_nchw_sum ins(%t4, %t2 : !t4, !t2) outs(%t4 : !t4) -> !t4
  %pooling_nchw_max = linalg.pooling_nchw_max ins(%t4, %t2 : !t4, !t2) outs(%t4 : !t4) -> !t4
  // MLIR 22 has dropped the rest.
  %matmul_transpose_a = linalg.matmul_transpose_a ins(%t2, %t2 : !t2, !t2) outs(%t2 : !t2) -> !t2
  %matmul_transpose_b = linalg.matmul_transpose_b ins(%t2, %t2 : !t2, !t2) outs(%t2 : !t2) -> !t2
  %batch_matmul_transpose_a = linalg.batch_matmul_transpose_a ins(%t3, %t3 : !t3, !t3) outs(%t3 : !t3) -> !t3
  %batch_matmul_transpose_b = linalg.batch_matmul_transpose_b ins(%t3, %t3 : !t3, !t3) outs(%t3 : !t3) -> !t3
  return
}
