# Drives the real window on an X server of its own. The window's title tells what state it is in.
set -eu
mkfifo display
Xvfb -displayfd 3 -screen 0 1280x800x24 -nolisten tcp -noreset 3>display 2>/dev/null &
server=$!
trap 'kill $server' EXIT
read -r number <display
export DISPLAY=":$number" SDL_VIDEODRIVER=x11 SDL_FRAMEBUFFER_ACCELERATION=0 SDL_VIDEO_X11_XRANDR=0
export DBUS_SESSION_BUS_ADDRESS=disabled: DBUS_SYSTEM_BUS_ADDRESS=disabled:

expect() {
  for _ in $(seq 1500); do
    title=$(xdotool getwindowname "$window")
    if echo "$title" | grep -Eq "$1"; then return; fi
    sleep 0.02
  done
  echo "the title is '$title', which does not match '$1'"
  exit 1
}
click() { xdotool mousemove --window "$window" "$1" "$2" click 1; }

# A run that is still being computed.
"$TILESIM" view "$SOURCE/tests/viz/endless.mlir" --max-cycles 100000000000 2>said &
viewer=$!
window=$(timeout 60 xdotool search --sync --onlyvisible --name 'cycle 0 of .* so far')
xdotool windowfocus --sync "$window"
xdotool key End
expect 'cycle [1-9][0-9]* of .* so far'
kill $viewer # which closes the window
wait $viewer || grep -q 'interrupted after' said

"$TILESIM" view "$SOURCE/examples/add_one/design.mlir" --size 1200x760 &
viewer=$!
window=$(timeout 60 xdotool search --sync --onlyvisible --name 'cycle 0 of')
xdotool windowfocus --sync "$window"
last=$(xdotool getwindowname "$window" | sed -E 's/.* of ([0-9]+).*/\1/')
xdotool key Right Right Right Left
expect 'cycle 2 of'
xdotool key End
expect "cycle $last of"
xdotool key Home space
expect 'cycle [1-9][0-9]* of.*playing'
xdotool key space Home
expect 'cycle 0 of [0-9]+ - '

click 200 100 # the core
expect 'tile \(0, 2\)'
xdotool key j j # it waits for its DMA, which waits for the shim
expect 'tile \(0, 0\)'
xdotool key period
expect 'cycle [1-9]'
xdotool key Escape
expect 'of [0-9]+ - '

xdotool mousemove --window "$window" 500 680 mousedown 1 mousemove --window "$window" 1100 680 mouseup 1 # the timeline
expect "cycle $last of"

xdotool windowsize --sync "$window" 1000 600
xdotool key Home
expect 'cycle 0 of'
click 200 340 # the shim, which has moved up
expect 'tile \(0, 0\)'

xdotool keydown q # the window may be gone before the key comes up
wait $viewer
