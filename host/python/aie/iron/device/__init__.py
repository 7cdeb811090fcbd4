from ...builder.enums import AIEDevice
from .device import Device, device_class
from .tile import AnyComputeTile, AnyMemTile, AnyShimTile, PlacementTile, Tile

NPU1, NPU2 = device_class(AIEDevice.npu1), device_class(AIEDevice.npu2)
NPU1Col1, NPU1Col2, NPU1Col3, NPU1Col4 = (device_class(AIEDevice[f"npu1_{n}col"]) for n in range(1, 5))
NPU2Col1, NPU2Col2, NPU2Col3, NPU2Col4, NPU2Col5, NPU2Col6, NPU2Col7 = (
    device_class(AIEDevice[f"npu2_{n}col"]) for n in range(1, 8))
XCVC1902 = device_class(AIEDevice.xcvc1902)
