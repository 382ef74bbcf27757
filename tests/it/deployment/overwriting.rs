//! No command writes to a file that it reads.

use std::fs::{self, File};

use super::commands::fitted;

#[test]
fn an_input_is_safe_under_any_name_or_redirection() {
    let sandbox = fitted("x,y\n0,a\n1,a\n5,b\n6,b\n", "target = 'y', features = ['x']", "k = 1");
    let table = sandbox.write("in.csv", "x,y\n2,a\n");
    let model = sandbox.path("out/model.ksweep");
    let part = sandbox.write("parts/0.parquet", "");
    fs::hard_link(&table, sandbox.path("link.csv")).unwrap();
    let contents = || [&table, &model, &part].map(|path| fs::read(path).unwrap());
    let before = contents();
    let refused = |mut command: std::process::Command| {
        let output = command.output().unwrap();
        let message = String::from_utf8_lossy(&output.stderr);
        assert!(output.status.code() == Some(2) && message.contains("would be overwritten"), "{command:?}: {message}");
        assert!(contents() == before, "{command:?}");
    };

    for name in ["predict", "neighbors", "transform", "refit"] {
        let mut redirected = sandbox.command(&[name, "out", "-", "--out", "in.csv"]);
        redirected.stdin(File::open(&table).unwrap());
        refused(redirected);
        for (data, out) in [("in.csv", "link.csv"), ("in.csv", "out/model.ksweep"), ("parts", "parts/0.parquet")] {
            refused(sandbox.command(&[name, "out", data, "--out", out]));
        }
    }
    for (arguments, input) in [
        (&["predict", "out", "in.csv"][..], &table),
        (&["evaluate", "out", "in.csv"], &table),
        (&["export", "out", "--to", "csv"], &model),
    ] {
        let mut appending = sandbox.command(arguments);
        appending.stdout(File::options().append(true).open(input).unwrap());
        refused(appending);
    }
}
