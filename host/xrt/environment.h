// How `tilesim exec` talks to the XRT library in the processes that it starts.
#pragma once

#define TS_DEVICE_VARIABLE "TILESIM_NPU"      // the name that XRT gives the device
#define TS_OPTIONS_VARIABLE "TILESIM_OPTIONS" // words for ts_session_open, each ended by the separator
#define TS_OPTION_SEPARATOR "\x1f"
#define TS_LOG_VARIABLE "TILESIM_LAUNCHES" // a file that gets a line for each: status, cycles, time_us, host_us, design
