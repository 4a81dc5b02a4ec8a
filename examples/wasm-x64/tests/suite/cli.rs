//! The command, as a user runs it.

use std::process::{Command, Stdio};

fn command(line: &str) -> Command {
    let mut command = Command::new(env!("CARGO_BIN_EXE_wasm-x64"));
    command.current_dir(env!("CARGO_MANIFEST_DIR"));
    command.args(line.split(' ').map(|word| word.replace("TMP", env!("CARGO_TARGET_TMPDIR"))));
    command
}

fn output(line: &str) -> String {
    let output = command(line).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty(), "{line}: {output:?}");
    String::from_utf8(output.stdout).unwrap()
}

#[track_caller]
fn assert_refused(line: &str, cause: &str) {
    let output = command(line).output().unwrap();
    let message = String::from_utf8(output.stderr).unwrap();
    assert!(output.status.code() == Some(1) && message.contains(cause), "{line}: {message}");
}

fn write(name: &str, contents: impl AsRef<[u8]>) {
    std::fs::write(format!("{}/{name}", env!("CARGO_TARGET_TMPDIR")), contents).unwrap();
}

#[test]
fn the_sample_runs_in_every_mode() {
    for mode in ["", " --single-node", " --cheapest", " --cpu baseline"] {
        assert_eq!(output(&format!("run primes.wat --invoke primes 1000000{mode}")), "78498\n");
    }
    assert_refused("run primes.wat --invoke primes 2000000", "trap: out of bounds memory access");
}

#[test]
fn arguments_are_read_as_in_the_text_format() {
    write(
        "same.wat",
        "\u{feff}(func (export \"é\") (param i32 i64 f32 f64)\r\n\t(result i32 i64 f32 f64) local.get 0 local.get 1 local.get 2 local.get 3)",
    );
    assert_eq!(output("run TMP/same.wat --invoke é 0xffffffff -5 -2.5 inf"), "-1\n-5\n-2.5\ninf\n");
    assert_refused("run TMP/same.wat --invoke é 4294967296 0 0 0", "\"4294967296\" is not an i32");
    assert_refused("run TMP/same.wat --invoke é 1", "takes (i32 i64 f32 f64)");
    assert_refused("run TMP/same.wat --invoke e", "no function is exported as \"e\"");
}

#[test]
fn stats_count_the_lines_of_the_listing() {
    let stats: serde_json::Value =
        serde_json::from_str(&output("select primes.wat --stats")).unwrap();
    assert_eq!(stats["functions"], 1);
    assert_eq!(
        stats["instructions"],
        output("select primes.wat").lines().filter(|line| line.starts_with("    ")).count()
    );
}

#[test]
fn reports_show_rules_and_reasons() {
    assert!(output("compile primes.wat").contains("mov byte ptr [r15+"));
    assert!(output("rules").contains("(Store at (Alu=op (Load=load at) y))"));
    assert!(output("select primes.wat --coverage").contains("test_memory"));
    assert!(
        output("select tests/listings/memory.wat --explain store-in-the-way:2").contains("Store")
    );
    assert_refused("select primes.wat --explain primes:999", "has no node 999");
    assert_refused("select primes.wat --explain primes:0", "%0 is a block parameter");
    assert_refused("select primes.wat --explain 7:1", "defines no function \"7\"");
    assert_refused("select primes.wat --explain primes", "expected FUNCTION:NODE");
}

#[test]
fn graphs_print_as_text_that_parses_and_as_one_picture() {
    let names = |line| -> Vec<String> {
        let graphs = graph_ir::Graph::parse_all(&output(line)).unwrap();
        graphs
            .iter()
            .inspect(|graph| graph.verify().unwrap())
            .map(|graph| graph.name().to_owned())
            .collect()
    };
    assert_eq!(names("graph tests/listings/control.wat").len(), 7);
    assert_eq!(names("graph tests/listings/control.wat --function twice"), ["twice"]);
    let picture = output("graph tests/listings/control.wat --dot");
    assert!(picture.matches("digraph").count() == 1 && picture.contains("call_direct"));
}

#[test]
fn wast_ends_with_its_counts_and_fails_on_a_failure() {
    assert_eq!(output("wast tests/scripts/folding.wast"), "9 passed, 0 failed, 0 skipped\n");
    let failed = command("wast tests/scripts/folding.wast absent.wast").output().unwrap();
    assert!(
        !failed.status.success() && failed.stdout.ends_with(b"9 passed, 1 failed, 0 skipped\n")
    );
}

#[test]
fn bad_modules_are_refused_with_their_cause() {
    let whole = wat::parse_file(crate::in_crate("primes.wat")).unwrap();
    let cases: [(&[u8], _); 8] = [
        (b"", "empty"),
        (&whole[..2], "unexpected end"),
        (&whole[..whole.len() / 2], "unexpected end"),
        (b"(module\n  (func i32.konst 1))", "bad.wat:2:9"),
        (b"(func (result i32))", "type mismatch"),
        (b"(func (param v128))", "SIMD"),
        (b"(func return_call 0)", "tail calls"),
        (b"\0asm\x0d\0\x01\0", "a component, not a core module"),
    ];
    for (contents, cause) in cases {
        write("bad.wat", contents);
        assert_refused("select TMP/bad.wat", cause);
    }
    assert_refused("select absent.wasm", "cannot read absent.wasm");
}

#[test]
fn an_error_in_text_names_its_function_and_line_and_no_offset() {
    let start =
        "(module (import \"a\" \"b\" (func)) (func (export \"ok\")) (global i32 (i32.const 0))\r\n";
    let cases = [
        (
            "(func $\"é\" (result i32)\n (;é;) (i32.add (i32.const 1)\n (i64.const 2)))",
            "in function f2 \"é\", at line 3, column 9)",
        ),
        (
            "(func (export \"e\") (if (i32.const 1) (then) (else))\n\n drop)",
            "f2 \"e\", at line 4, column 2)",
        ),
        ("(func (result i32)\n nop)", "(in function f2, at line 2, column 2)"),
        ("(func\n return_call 0)", "(in function f2, at line 3, column 2)"),
        ("(func (local v128))", "(in function f2, at line 2, column 2)"),
        ("(global i32 (i64.const 0))", "(at line 2, column 2)"),
        ("(memory 1)\n(data (i64.const 0))", "(at line 3, column 2)"),
        ("(memory 2 1)", "(at line 2, column 2)"),
        ("(export \"ok\" (func 0))", "(at line 2, column 2)"),
        ("(func $f (param i32))\n(start $f)", "(at line 3, column 8)"),
    ];
    for (fields, place) in cases {
        write("typed.wat", format!("{start}{fields})"));
        assert_refused("select TMP/typed.wat", place);
    }
    write("typed.wasm", wat::parse_str("(func $f drop)").unwrap());
    assert_refused("select TMP/typed.wasm", "(in function f0 \"f\", at offset 0x17)");
    write("typed.wast", "(module (func $f drop))");
    let report = command("wast TMP/typed.wast").output().unwrap().stdout;
    assert!(String::from_utf8(report).unwrap().contains("(in function f0 \"f\")"));
}

#[test]
fn an_unknown_import_is_given_with_its_kind_and_the_remedy() {
    for (kind, ty) in [("memory", "1"), ("table", "1 funcref"), ("global", "i32")] {
        write("needy.wat", format!(r#"(import "env" "it" ({kind} {ty})) (func (export "f"))"#));
        let cause = format!(r#"unknown import "env" "it", a {kind}: define it in the module"#);
        assert_refused("run TMP/needy.wat --invoke f", &cause);
    }
}

#[test]
fn stats_hold_one_graph_at_a_time() {
    let step = "local.get 0 i32.add i32.load ".repeat(600);
    let function = format!("(func (param i32) (result i32) local.get 0 {step})");
    write("long.wasm", wat::parse_str(format!("(memory 1) {}", function.repeat(120))).unwrap());
    // All the graphs together take twice this.
    let limited = "ulimit -d 12000 && exec \"$0\" select long.wasm --stats";
    let mut shell = Command::new("sh");
    shell.args(["-c", limited, env!("CARGO_BIN_EXE_wasm-x64")]);
    let output = shell.current_dir(env!("CARGO_TARGET_TMPDIR")).output().unwrap();
    assert!(String::from_utf8_lossy(&output.stdout).contains("\"functions\":120"), "{output:?}");
}

#[test]
fn a_closed_pipe_ends_it_quietly() {
    for line in ["select primes.wat", "rules"] {
        let (_, closed) = std::io::pipe().map(|(reader, writer)| (drop(reader), writer)).unwrap();
        let output = command(line).stdout(closed).stderr(Stdio::piped()).output().unwrap();
        assert!(output.status.success() && output.stderr.is_empty(), "{output:?}");
    }
}
