// Files as people save and name them, names as they write them, and outputs that cannot be written.
#include "tests/common/program.h"
#include "tests/common/trial.h"

#include <criterion/criterion.h>

static scratch place;

#define SHELL(command) cr_assert_eq(scratch_shell(&place, command), 0, "%s%s", place.out, place.err)
// What is written is read with other parsers than ours.
#define PYTHON(program) "/usr/bin/python3 - <<'END'\n" program "END\n"

static void set_up(void) {
  place = scratch_create();
  SHELL("cp \"$SOURCE/examples/add_one/design.mlir\" d.mlir");
  int32_t x[1024], y[1024];
  for (int i = 0; i < 1024; i++)
    y[i] = (x[i] = 1000 * i - 77) + 1;
  scratch_write(&place, "x.bin", x, sizeof x);
  scratch_write(&place, "y.bin", y, sizeof y);
}

static void tear_down(void) { scratch_remove(&place); }

TestSuite(files, .init = set_up, .fini = tear_down);

Test(files, a_design_runs_the_same_however_it_was_saved) {
  static const char *const ways[] = {
      "sed 's/$/\\r/'",
      "tr '\\n' '\\r'",
      "sed '1s/^/\\xef\\xbb\\xbf/'",
      "sed 's/  */\\t/g'",
      "sed 's|$| // gr\\xc3\\xb6\\xc3\\x9fe, and in Latin-1 gr\\xf6\\xdfe|'",
      "sed '/arith\\./s|$| loc(\"\\xe8\\xa8\\xad\\xe8\\xa8\\x88.py\":3:1)|'",
      "head -c -1",
  };
  SHELL("\"$TILESIM\" run d.mlir --in x=x.bin --expect y=y.bin >clean.txt");
  for (size_t i = 0; i < TS_COUNT(ways); i++)
    SHELL(ts_format(&place.arena,
                    "%s <d.mlir >saved.mlir && ! cmp -s d.mlir saved.mlir && for name in saved.mlir -; do "
                    "cat saved.mlir | \"$TILESIM\" run $name --in x=x.bin --expect y=y.bin 2>&1 | cmp - clean.txt "
                    "|| exit 1; done",
                    ways[i]));
}

// As `aie-opt --mlir-print-op-generic` writes the ops of the aie dialect.
Test(files, a_design_runs_the_same_in_generic_form) {
  scratch_write_text(
      &place, "generic.sed",
      "s|aie.device(npu1_1col) {|\"aie.device\"() <{device = 5 : i32}> ({|\n"
      "s|^}|\"aie.end\"() : () -> () }) : () -> ()|\n"
      "s|aie.tile(\\(.\\), \\(.\\))|\"aie.tile\"() <{col = \\1 : i32, row = \\2 : i32}> : () -> index|\n"
      "s|aie.objectfifo @\\(\\w*\\)(\\(.*\\), {\\(.*\\)}, 2 : i32) : \\(.*\\)|\"aie.objectfifo\"(\\2, \\3) "
      "<{elemNumber = 2 : i32, elemType = \\4, sym_name = \"\\1\"}> : (index, index) -> ()|\n"
      "s|aie.objectfifo.release @\\(\\w*\\)(\\(.*\\), 1)|\"aie.objectfifo.release\"() "
      "<{objFifo_name = @\\1, port = \\2 : i32, size = 1 : i32}> : () -> ()|\n"
      "s|port = Produce|port = 0|; s|port = Consume|port = 1|\n"
      "s|aiex.npu.dma_wait {\\(.*\\)}|\"aiex.npu.dma_wait\"() <{\\1}> : () -> ()|\n");
  SHELL("\"$TILESIM\" run d.mlir >clean.txt && sed -f generic.sed d.mlir >g.mlir && test $(grep -c '\"aie' g.mlir) = 9 "
        "&& "
        "\"$TILESIM\" run g.mlir --in x=x.bin --expect y=y.bin | grep -v checked | cmp - clean.txt");
}

Test(files, variants_share_a_piped_design_and_refuse_piped_data) {
  static const char *const commands[] = {"run --explain", "sweep --set in.depth=1,2",
                                         "view --versus in.depth=1 --size 640x480 --save v.png"};
  for (size_t i = 0; i < TS_COUNT(commands); i++) {
    SHELL(ts_format(&place.arena, "cat d.mlir | \"$TILESIM\" %s -", commands[i]));
    cr_assert_eq(scratch_shell(&place, ts_format(&place.arena, "cat x.bin | \"$TILESIM\" %s d.mlir --in x=/dev/stdin",
                                                 commands[i])),
                 TS_REJECTED);
    assert_says(place.err, "is a pipe");
  }
}

Test(files, exec_anchors_paths_and_nothing_else) {
  SHELL("mkdir inc && \"$TILESIM\" exec --device npu1 -I inc -DNAME=x.bin --kernel k.c --machine krackan -- env | grep "
        "^TILESIM");
  const char *here = strrchr(place.folder, '/');
  assert_says(place.out, ts_format(&place.arena, "%s/inc", here));
  assert_says(place.out, ts_format(&place.arena, "%s/k.c", here));
  assert_says(place.out, "-DNAME=x.bin");
  assert_says(place.out, "--machine=krackan");
}

Test(files, a_message_shows_its_line_whatever_ends_it) {
  SHELL("sed 's/addi/addj/' d.mlir >lf && sed 's/$/\\r/' lf >crlf && tr '\\n' '\\r' <lf >cr");
  static const char *const names[] = {"lf", "crlf", "cr"};
  for (size_t i = 0; i < TS_COUNT(names); i++) {
    cr_assert_eq(scratch_tilesim(&place, ts_format(&place.arena, "run %s", names[i])), TS_REJECTED);
    assert_says(place.err, ":21:16: error: there is no op `arith.addj`");
    assert_says(place.err, "\n    %sum = arith.addj %value, %one : i32\n           ^\n");
  }
}

Test(files, arrays_are_read_as_numpy_writes_them) {
  SHELL(PYTHON("import itertools, numpy\n"
               "x = numpy.fromfile('x.bin', '<i4')\n"
               "ways = itertools.product([1, 2, 3], '<>', 'CF', [(1024,), (4, 2, 1, 8, 16)])\n"
               "for number, (version, endian, order, shape) in enumerate(ways):\n"
               "    with open(f'{number}.npy', 'wb') as file:\n"
               "        array = numpy.array(x.reshape(shape), endian + 'i4', order=order)\n"
               "        numpy.lib.format.write_array(file, array, (version, 0))\n"));
  SHELL("for n in $(seq 0 23); do \"$TILESIM\" run d.mlir --in x=$n.npy --expect y=y.bin --out y=y.npy || exit; done");
  SHELL(PYTHON("import numpy\nassert (numpy.load('y.npy') == numpy.fromfile('y.bin', '<i4')).all()\n"));
}

Test(files, paths_may_hold_anything) {
  scratch_write_text(&place, "k.c", "#include \"step.h\"\nvoid step(int *word) { *word += STEP; }\n");
  scratch_write_text(&place, "k.mlir",
                     "aie.device(npu1) { %t = aie.tile(0, 2) %b = aie.buffer(%t) {sym_name = \"b\"} : memref<1xi32>\n"
                     "func.func private @step(memref<1xi32>)\n"
                     "aie.core(%t) { func.call @step(%b) : (memref<1xi32>) -> () aie.end } }");
  scratch_write(&place, "odd", "-a b'c\"d$(touch ran)`touch ran`;*=%s,\\\xc3\xa9\xff", 41);
  scratch_write(&place, "five.bin", (int32_t[]){5}, 4);
  SHELL("set -e; odd=./$(cat odd); mkdir \"$odd\"; p=$odd/${odd#./}; export TMPDIR=\"$PWD/$odd\"\n"
        "cp k.c \"$p.c\"; cp k.mlir \"$p.mlir\"; echo '#define STEP 5' >\"$odd/step.h\"; echo {} >\"$p.m.json\"\n"
        "echo 'import sys; print(open(sys.argv[1]).read())' >\"$p.py\"\n"
        "\"$TILESIM\" run \"$p.mlir\" --kernel \"$p.c\" -I \"$odd\" --machine \"$p.m.json\" --out b=\"$p.bin\" "
        "--report \"$p.json\" --trace \"$p.vcd\"\n"
        "cmp \"$p.bin\" five.bin; cp \"$p.json\" r.json; test -s \"$p.vcd\"\n"
        "\"$TILESIM\" run \"$p.py\" --kernel \"$p.c\" --expect b=\"$p.bin\" -- \"$p.mlir\"\n"
        "\"$TILESIM\" sweep \"$p.mlir\" k.mlir --kernel \"$p.c\" --expect b=\"$p.bin\" --csv \"$p.csv\"\n"
        "\"$TILESIM\" exec --device npu1 --kernel \"$p.c\" -- cmp \"$p.bin\" five.bin\n"
        "test ! -e ran; test ! -e \"$odd/ran\"");
  SHELL(PYTHON("import json\nassert json.load(open('r.json'))['status'] == 0\n"));
}

Test(files, names_from_a_design_stay_text) {
  scratch_write_text(&place, "name.sed", "s|@in\\b|@\"=a\\\\\",<b>\\&$end %s\\\\\\\\ \\\\0A\\\\1B[2J\xc3\xa9\"|g");
  SHELL("set -e; sed -f name.sed d.mlir >n.mlir; sed 's/constant 16 :/constant 15 :/' n.mlir >'=<&\".mlir'\n"
        "\"$TILESIM\" run n.mlir --in x=x.bin --expect y=y.bin --explain --report r.json --trace t.json >out.txt\n"
        "\"$TILESIM\" run n.mlir --trace t.vcd >>out.txt\n"
        "\"$TILESIM\" run n.mlir --set '*.depth=1' --explain --report r1.json >>out.txt\n"
        "\"$TILESIM\" diff r.json r1.json >>out.txt\n"
        "\"$TILESIM\" compile n.mlir --emit physical | \"$TILESIM\" run - --in 0=x.bin --expect 1=y.bin\n"
        "\"$TILESIM\" sweep n.mlir =*.mlir --csv s.csv --plot s.svg --report s.json >>out.txt");
  SHELL(PYTHON("import csv, json, re, xml.dom.minidom\n"
               "name = '=a\",<b>&$end %s\\\\ \\n\\x1b[2J\\xe9'\n"
               "assert name in [each['name'] for each in json.load(open('r.json'))['channels']]\n"
               "assert any(name in each['name'] for each in json.load(open('t.json'))['traceEvents'])\n"
               "assert json.load(open('s.json'))['variants'][1]['variant'] == '=<&\".mlir'\n"
               "rows = list(csv.DictReader(open('s.csv')))\n"
               "assert [row['variant'] for row in rows] == ['n.mlir', '\\'=<&\".mlir']\n"
               "texts = xml.dom.minidom.parse('s.svg').getElementsByTagName('text')\n"
               "assert '=<&\".mlir' in [text.firstChild.data for text in texts]\n"
               "signals = [line for line in open('t.vcd') if '$var' in line]\n"
               "assert signals and all(re.fullmatch(r'\\$var \\w+ \\d+ \\w+ \\w+ \\$end\\n', s) for s in signals)\n"
               "assert '[2J' in open('out.txt').read() and '\\x1b' not in open('out.txt').read()\n"));
}

// Past `ulimit -f` a write fails as on a full disk, or, unless the signal is ignored, ends the process in mid-write.
Test(files, an_output_is_whole_or_is_the_old_one) {
  static const char *const commands[][2] = {
      {"run d.mlir --out y=", "old.npy"},
      {"run d.mlir --report ", "old.json"},
      {"run d.mlir --trace ", "old.json"},
      {"run d.mlir --trace ", "old.vcd"},
      {"compile d.mlir --emit physical -o ", "old.mlir"},
      {"disasm \"$SOURCE/examples/machine_code/kernel.s\" --device npu1 -o ", "old.s"},
      {"sweep d.mlir --set in.depth=1,2,3,4 --set out.depth=1,2,3,4 --csv ", "old.csv"},
      {"sweep d.mlir --set in.depth=1,2 --plot ", "old.svg"},
      {"view d.mlir --size 640x480 --save ", "old.png"},
  };
  for (size_t i = 0; i < 2 * TS_COUNT(commands); i++) {
    const char *const *command = commands[i / 2];
    SHELL(ts_format(&place.arena, "rm -rf to && mkdir to && echo precious >to/%s", command[1]));
    int status = scratch_shell(
        &place, ts_format(&place.arena, "(ulimit -c 0; ulimit -f 1; %s \"$TILESIM\" %sto/%s >/dev/null; exit $?)",
                          i % 2 ? "" : "trap '' XFSZ;", command[0], command[1]));
    cr_expect(i % 2 ? status > TS_LIMIT : status == TS_REJECTED && strstr(place.err, "cannot write"), "%s: %d, %s",
              command[0], status, place.err);
    SHELL("cat $(find to -type f)");
    cr_expect_str_eq(place.out, "precious\n", "%s", command[0]);
  }
}

Test(files, an_output_keeps_its_link_and_mode_and_a_log_is_added_to) {
  SHELL("set -e; echo old >real; chmod 640 real; ln -s real link; \"$TILESIM\" run d.mlir --in x=x.bin --out y=link\n"
        "test -L link; cmp real y.bin; test $(stat -c %a real) = 640\n"
        "echo first >log; \"$TILESIM\" run d.mlir --report /dev/stdout >>log\n"
        "test $(head -1 log) = first; grep -q '\"cycles\"' log; grep -q busiest log");
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir --out x=link --out y=./real"), TS_REJECTED);
  assert_says(place.err, "two outputs");
  cr_assert_eq(scratch_tilesim(&place, "run d.mlir >/dev/full"), TS_REJECTED);
  assert_says(place.err, "standard output");
}
