# Runs a page's commands ($1) among the examples and the files that a reader would bring.
set -e
cp -r "$SOURCE/examples" .
cp examples/add_one/design.mlir .
cat >model.mlir <<'END'
func.func @main(%x : tensor<1024xi32>) -> tensor<1024xi32> {
  %y = tosa.add %x, %x : (tensor<1024xi32>, tensor<1024xi32>) -> tensor<1024xi32>
  return %y : tensor<1024xi32>
}
END
"$TILESIM" run design.mlir --out y=x.npy >/dev/null

# There is no display, so a view is saved; no cluster, so Slurm's tasks run here; and ./dev is what runs this.
mkdir build
cat >build/tilesim <<'END'
#!/bin/sh
case "$*" in
view*--save*) ;;
view*) set -- "$@" --save shown.png ;;
esac
exec "$TILESIM" "$@"
END
cat >build/sbatch <<'END'
#!/bin/sh -e
for id in $(seq $(echo "${1#--array=}" | tr - ' ')); do SLURM_ARRAY_TASK_ID=$id sh -c "$3"; done
END
cat >dev <<'END'
#!/bin/sh
"$SOURCE/dev" help | grep -q "^  $1 "
END
chmod +x build/* dev
PATH=$PWD/build:/usr/bin:$PATH
. "./$1"
