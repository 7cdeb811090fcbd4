// Every op of the standard dialects, except arithmetic, which the test writes from the op table.
!row = memref<8xi32, strided<[1], offset: ?>>
#tiled = affine_map<(d0)[s0] -> (d0 * 2 - s0 floordiv 4, -(d0 + 1) mod 3 ceildiv 2)>
module @sample attributes {note.text = "tab\t quote\" é", note.mixed = [1, 2.5, unit, @f, {k = i8}, array<i1: true>]} {
  memref.global "private" constant @table : memref<2x2xbf16> = dense<[[1.5, -0.0], [0x7F80, 3.0e-39]]>
  memref.global @scratch : memref<4xi8> = uninitialized {alignment = 32}
  memref.global @raw : memref<2xi16> = dense<"0x0100FFFF">
  func.func private @kernel(memref<?xi32>, (i8) -> i8) -> (f32, i1) attributes {link_with = "k.o"}
  func.func @memory(%i : index, %n : i32, %m : memref<4x8xi32>, %bytes : memref<64xi8>) -> i32 {
    %heap = memref.alloc(%i) : memref<?xi32>
    %stack = memref.alloca() {alignment = 64} : memref<4x8xi32>
    %global = memref.get_global @raw : memref<2xi16>
    memref.copy %m, %stack : memref<4x8xi32> to memref<4x8xi32>
    %row = memref.subview %m[%i, 0] [1, 8] [1, 1] : memref<4x8xi32> to !row
    %any = memref.cast %m : memref<4x8xi32> to memref<?x?xi32>
    %far = memref.memory_space_cast %m : memref<4x8xi32> to memref<4x8xi32, 2>
    %flat = memref.collapse_shape %m [[0, 1]] : memref<4x8xi32> into memref<32xi32>
    %cube = memref.expand_shape %m [[0], [1, 2]] output_shape [4, 2, 4] : memref<4x8xi32> into memref<4x2x4xi32>
    %odd = memref.reinterpret_cast %m to offset: [1], sizes: [16], strides: [2]
        : memref<4x8xi32> to memref<16xi32, strided<[2], offset: 1>>
    %words = memref.view %bytes[%i][] : memref<64xi8> to memref<4xi32>
    %size = memref.dim %any, %i : memref<?x?xi32>
    %aligned = memref.assume_alignment %m, 32 : memref<4x8xi32>
    %x = memref.load %aligned[%i, %size] : memref<4x8xi32>
    memref.store %n, %row[%i] : !row
    memref.dealloc %heap : memref<?xi32>
    return %x : i32
  }
  func.func @control(%i : index, %n : i32, %c : i1, %m : memref<4x8xi32>, %bytes : memref<64xi8>) {
    %sum:2 = scf.for %k = %n to %n step %n iter_args(%a = %i, %b = %c) -> (index, i1) : i32 {
      scf.yield %a, %b : index, i1
    }
    scf.if %sum#1 {
      cf.assert %c, "never"
    }
    %either = scf.if %c -> i32 {
      scf.yield %n : i32
    } else {
      %called = func.call @memory(%i, %n, %m, %bytes) : (index, i32, memref<4x8xi32>, memref<64xi8>) -> i32
      scf.yield %called : i32
    }
    %last = scf.while (%a = %n) : (i32) -> index {
      scf.condition(%c) %i : index
    } do {
    ^body(%b : index):
      scf.yield %n : i32
    }
    %picked = scf.index_switch %i -> i32 case 3 { scf.yield %n : i32 } default { scf.yield %either : i32 }
    scf.execute_region { scf.yield }
    affine.for %j = max #tiled(%i)[%i] to %i step 2 {
      affine.if affine_set<(d0) : (d0 - 1 >= 0, d0 mod 2 == 0)>(%j) {
        %x = affine.load %m[%j + 1, symbol(%i) * 2] : memref<4x8xi32>
        affine.store %x, %m[0, %j] : memref<4x8xi32>
      } else {
        %v = affine.vector_load %m[0, %j] : memref<4x8xi32>, vector<4xi32>
        affine.vector_store %v, %m[1, %j] : memref<4x8xi32>, vector<4xi32>
      }
    }
    %total = affine.for %j = 0 to 4 iter_args(%a = %i) -> index {
      %least = affine.min #tiled(%j)[%i]
      %most = affine.max #tiled(%j)[%i]
      %next = affine.apply affine_map<(d0) -> (d0 + 1)>(%j)
      affine.yield %next : index
    }
    cf.cond_br %c, ^use(%n : i32), ^define
  ^use(%passed : i32):
    return
  ^define:
    %poison = ub.poison : i32
    %cast = builtin.unrealized_conversion_cast %n : i32 to f32
    cf.switch %n : i32, [default: ^use(%poison : i32), -1: ^leave, 7: ^use(%n : i32)]
  ^leave:
    cf.br ^use(%poison : i32)
  }
  func.func @numbers(%n : i32, %x : f32, %c : i1, %i : index, %v : vector<4xi32>, %mask : vector<4xi1>) {
    %big = arith.constant -9223372036854775808 : i64
    %tenth = arith.constant 0.1 : f32
    %lanes = arith.constant dense<[1, -2, 3, 4]> : vector<4xi32>
    %wrapping = arith.addi %n, %n overflow<nsw, nuw> : i32
    %fast = arith.mulf %x, %x fastmath<fast> : f32
    %less = arith.cmpi ult, %v, %v : vector<4xi32>
    %unordered = arith.cmpf uno, %x, %x : f32
    %one = arith.select %c, %n, %n : i32
    %each = arith.select %mask, %v, %v : vector<4xi1>, vector<4xi32>
    %low, %high = arith.mulsi_extended %n, %n : i32
    %halves:2 = arith.mului_extended %n, %n : i32
    %added, %carry = arith.addui_extended %n, %n : i32, i1
    %power = math.fpowi %x, %n : f32, i32
    %fused = math.fma %x, %x, %x : f32
    %0 = arith.extsi %n : i32 to i64
    %1 = arith.extui %c : i1 to i8
    %2 = arith.trunci %n : i32 to i8
    %3 = arith.extf %x : f32 to f64
    %4 = arith.truncf %x toward_zero : f32 to bf16
    %5 = arith.sitofp %n : i32 to f16
    %6 = arith.uitofp %n : i32 to f32
    %7 = arith.fptosi %x : f32 to i32
    %8 = arith.fptoui %x : f32 to i16
    %9 = arith.index_cast %i : index to i32
    %10 = arith.index_castui %n : i32 to index
    %11 = arith.bitcast %x : f32 to i32
    return
  }
  func.func @vectors(%i : index, %n : i32, %m : memref<4x8xi32>, %y : vector<4xf32>) {
    %mask = vector.create_mask %i : vector<4xi1>
    %fixed = vector.constant_mask [3] : vector<4xi1>
    %v = vector.transfer_read %m[%i, %i], %n, %mask {in_bounds = [false], permutation_map = affine_map<(d0, d1) -> (d0)>}
        : memref<4x8xi32>, vector<4xi32>
    vector.transfer_write %v, %m[%i, %i] {in_bounds = [true], permutation_map = affine_map<(d0, d1) -> (d0)>}
        : vector<4xi32>, memref<4x8xi32>
    %loaded = vector.load %m[%i, %i] : memref<4x8xi32>, vector<4xi32>
    vector.store %v, %m[%i, %i] : memref<4x8xi32>, vector<4xi32>
    %w = vector.broadcast %v : vector<4xi32> to vector<2x4xi32>
    %flat = vector.shape_cast %w : vector<2x4xi32> to vector<8xi32>
    %bytes = vector.bitcast %v : vector<4xi32> to vector<16xi8>
    %lane = vector.extract %w[1, %i] : i32 from vector<2x4xi32>
    %put = vector.insert %v, %w[0] : vector<4xi32> into vector<2x4xi32>
    %half = vector.extract_strided_slice %v {offsets = [2], sizes = [2], strides = [1]} : vector<4xi32> to vector<2xi32>
    %back = vector.insert_strided_slice %half, %w {offsets = [1, 2], strides = [1]} : vector<2xi32> into vector<2x4xi32>
    %turned = vector.transpose %w, [1, 0] : vector<2x4xi32> to vector<4x2xi32>
    %mixed = vector.shuffle %v, %half [5, 0, 1] : vector<4xi32>, vector<2xi32>
    %pair = vector.from_elements %n, %lane : vector<2xi32>
    %steps = vector.step : vector<4xindex>
    %fused = vector.fma %y, %y, %y : vector<4xf32>
    %most = vector.reduction <maxsi>, %v, %n : vector<4xi32> into i32
    %rows = vector.multi_reduction <add>, %w, %pair [1] : vector<2x4xi32> to vector<2xi32>
    %product = vector.contract {indexing_maps = [affine_map<(d0, d1) -> (d0, d1)>, affine_map<(d0, d1) -> (d1)>,
                                                 affine_map<(d0, d1) -> (d0)>],
                                iterator_types = ["parallel", "reduction"], kind = #vector.kind<add>}
        %w, %v, %pair : vector<2x4xi32>, vector<4xi32> into vector<2xi32>
    return
  }
}
