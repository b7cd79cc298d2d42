//! No run of a program loses a file, or leaves a process behind.

#![cfg(unix)]

mod support;

use std::fs::{self, Permissions};
use std::io::{BufRead, BufReader, Read};
use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
use std::path::{Path, PathBuf};
use std::process::{Command, Output};
use std::time::Duration;

use support::output_of;

const RULES: &str =
    "version 1\nrule same(%x: !T) {\n  %r = arith.ori %x, %x : !T\n=>\n  %r = %x\n}\n";

/// A folder with `in.mlir`, which is 7 kB long, and `my.rules`.
struct Folder(tempfile::TempDir);

impl Folder {
    fn new() -> Folder {
        let folder = Folder(tempfile::tempdir().unwrap());
        fs::write(folder.path("in.mlir"), input()).unwrap();
        fs::write(folder.path("my.rules"), RULES).unwrap();
        folder
    }

    fn path(&self, name: &str) -> PathBuf {
        self.0.path().join(name)
    }

    fn read(&self, name: &str) -> String {
        fs::read_to_string(self.path(name)).unwrap()
    }

    /// Runs a shell's `script` here, in which `$OPT` is `pebble-opt`.
    fn run(&self, script: &str) -> Output {
        let mut shell = Command::new("sh");
        shell.args(["-c", script]).env("OPT", env!("CARGO_BIN_EXE_pebble-opt"));
        shell.current_dir(&self.0).output().unwrap()
    }

    #[track_caller]
    fn succeed(&self, script: &str) {
        let output = self.run(script);
        assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    }
}

fn input() -> String {
    (0..300).map(|number| format!("func.func private @f{number}()\n")).collect()
}

fn printed() -> String {
    output_of("pebble-opt", &[], input())
}

#[test]
fn a_write_that_fails_or_is_killed_leaves_the_folder_as_it_was() {
    let limits = ["trap '' XFSZ; ulimit -f 1", "ulimit -c 0; ulimit -f 1"];
    let outputs = ["-o in.mlir", "-o link", "-o new", "--trace=html --trace-file=my.rules"];
    for (limit, output) in limits.iter().flat_map(|limit| outputs.map(|output| (limit, output))) {
        let folder = Folder::new();
        fs::hard_link(folder.path("in.mlir"), folder.path("link")).unwrap();
        assert!(!folder.run(&format!("{limit}; \"$OPT\" in.mlir {output}")).status.success());
        assert_eq!((folder.read("in.mlir"), &*folder.read("my.rules")), (input(), RULES));
        assert_eq!(fs::read_dir(&folder.0).unwrap().count(), 3, "{limit} {output}");
    }
}

#[test]
fn links_and_permissions_are_kept() {
    let folder = Folder::new();
    let mode = |name| fs::metadata(folder.path(name)).unwrap().mode() & 0o777;
    fs::create_dir(folder.path("sub")).unwrap();
    symlink("../target", folder.path("sub/link")).unwrap();
    folder.succeed("umask 027; \"$OPT\" in.mlir -o sub/link");
    assert_eq!((folder.read("target"), mode("target")), (printed(), 0o640));

    fs::set_permissions(folder.path("target"), Permissions::from_mode(0o705)).unwrap();
    folder.succeed("\"$OPT\" /dev/null -o sub/link");
    assert_eq!((&*folder.read("target"), mode("target")), ("module {\n}\n\n", 0o705));
    assert!(folder.path("sub/link").is_symlink());

    // A file with two names grows, and then shrinks.
    fs::hard_link(folder.path("target"), folder.path("twin")).unwrap();
    folder.succeed("\"$OPT\" in.mlir -o target");
    assert_eq!(folder.read("twin"), printed());
    folder.succeed("\"$OPT\" /dev/null -o target");
    assert_eq!(folder.read("twin"), "module {\n}\n\n");
}

#[test]
fn devices_and_pipes_are_written_directly() {
    let folder = Folder::new();
    assert_eq!(folder.run("\"$OPT\" in.mlir -o /dev/stdout").stdout, printed().as_bytes());
    folder.succeed("echo first >log; \"$OPT\" in.mlir -o /dev/stdout >>log");
    assert_eq!(folder.read("log"), format!("first\n{}", printed()));
    folder.succeed("mkfifo pipe; cat pipe >got & \"$OPT\" in.mlir -o pipe; wait; test -p pipe");
    assert_eq!(folder.read("got"), printed());
    folder.succeed("\"$OPT\" in.mlir -o /dev/null --trace --trace-file=/dev/null");
}

#[test]
fn an_output_may_not_name_another_file_of_the_run() {
    let cases = [
        ("in.mlir --trace --trace-file=./in.mlir", "the input"),
        ("in.mlir --trace=dot --trace-file=hard", "the input"),
        ("soft --trace --trace-file=in.mlir", "the input"),
        ("--trace --trace-file=in.mlir <in.mlir", "the input"),
        ("in.mlir --trace --trace-file=new -o ./new", "the output"),
        ("in.mlir --trace --trace-file=new >new", "the output"),
        ("in.mlir --canonicalize=rules=my.rules -o my.rules", "a file that a pass reads"),
        ("in.mlir --convert=rules=my.rules --trace --trace-file=my.rules", "a file that a pass"),
    ];
    for (arguments, victim) in cases {
        let folder = Folder::new();
        fs::hard_link(folder.path("in.mlir"), folder.path("hard")).unwrap();
        symlink("in.mlir", folder.path("soft")).unwrap();
        let output = folder.run(&format!("\"$OPT\" {arguments}"));
        let errors = String::from_utf8_lossy(&output.stderr);
        assert!(errors.contains(&format!("would overwrite {victim}")), "{arguments}: {errors}");
        assert_eq!(output.status.code(), Some(1));
        assert_eq!((folder.read("in.mlir"), &*folder.read("my.rules")), (input(), RULES));
    }
}

#[test]
fn a_solver_and_its_children_end_with_the_checker() {
    let folder = Folder::new();
    // A wrapper that never answers. The pipe stays open while it or its child lives.
    let script =
        "#!/bin/sh\n[ $1 = --version ] && exit\nexec 3>alive\necho started >&3\nsleep 60\n";
    fs::write(folder.path("text"), script).unwrap();
    // A file that this process wrote could still be open in a child of another test, and not run.
    folder.succeed("mkfifo alive; cp text solver; chmod +x solver");
    let pair = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/filetests/validate");
    let mut checker = support::command("pebble-check")
        .args(["modules", "--z3", "./solver"])
        .args([pair.join("solver-gives-up.mlir"), pair.join("inputs/xor.after")])
        .current_dir(&folder.0)
        .spawn()
        .unwrap();
    let (pipe, (sender, events)) = (folder.path("alive"), std::sync::mpsc::channel());
    std::thread::spawn(move || {
        let mut pipe = BufReader::new(fs::File::open(pipe).unwrap());
        sender.send(pipe.read_line(&mut String::new()).unwrap()).unwrap();
        sender.send(pipe.read_to_end(&mut Vec::new()).unwrap()).unwrap();
    });
    let started = events.recv_timeout(Duration::from_secs(30));
    checker.kill().and_then(|()| checker.wait()).unwrap();
    assert_eq!(started, Ok("started\n".len()));
    events.recv_timeout(Duration::from_secs(20)).expect("the solver has ended");
}
