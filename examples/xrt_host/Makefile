# tilesim exec --device npu1 -- make run
#
# On a device, aiecc would make an xclbin and its instructions. tilesim takes the MLIR in the xclbin's place.
DESIGN ?= ../findings/fifos.mlir
TILESIM ?= tilesim

run: host insts.bin
	./host $(DESIGN) insts.bin

run-python: insts.bin
	python3 host.py $(DESIGN) insts.bin

host: host.cpp
	$(CXX) -std=c++17 $< -I$(XILINX_XRT)/include -L$(XILINX_XRT)/lib -lxrt_coreutil -o $@

insts.bin: $(DESIGN)
	$(TILESIM) compile $< --emit insts -o $@

.PHONY: run run-python
