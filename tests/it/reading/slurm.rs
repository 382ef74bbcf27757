//! What `scripts/ksweep-slurm` asks of `sbatch` and of ksweep. `tests/slurm/run` tries it on a real Slurm.

use std::{fs, os::unix::fs::PermissionsExt, process::Command};

use crate::common::{Sandbox, in_repository};

/// Runs the script beside a Slurm that only records its calls. Gives the exit status, and all that was printed and recorded.
fn script(args: &str) -> (Option<i32>, String) {
    let sandbox = Sandbox::new();
    for (name, body) in [("sbatch", "echo \"$@\" >> calls; echo 77"), ("scontrol", "echo 'MaxArraySize = 11'")] {
        fs::set_permissions(sandbox.write(name, format!("#!/bin/sh\n{body}\n")), fs::Permissions::from_mode(0o755))
            .unwrap();
    }
    sandbox.write("calls", "");
    let path = format!("{}:{}", sandbox.path("").display(), std::env::var("PATH").unwrap());
    let mut command = Command::new("bash");
    command.arg(in_repository("scripts/ksweep-slurm")).args(args.split(' ')).current_dir(sandbox.path(""));
    let output = command.envs([("PATH", &*path), ("KSWEEP", "sh"), ("SLURM_CPUS_PER_TASK", "8")]).output().unwrap();
    (output.status.code(), sandbox.read("calls") + &String::from_utf8([output.stdout, output.stderr].concat()).unwrap())
}

#[test]
fn the_user_s_threads_replace_the_node_s() {
    assert_eq!(script("--on-node 0 echo e.toml").1, "e.toml --threads 8\n");
    assert_eq!(script("--on-node 0 echo e.toml --threads 2").1, "e.toml --threads 2\n");
    assert_eq!(script("--on-node 0 echo --threads=2").1, "--threads=2\n");
}

#[test]
fn the_user_s_dependency_holds_the_array_and_the_array_holds_the_finishing_job() {
    for option in ["--dependency=afterok:5", "--dependency afterok:5", "-d afterok:5", "-dafterok:5"] {
        let (_, text) = script(&format!("10 work {option} --mem=1G -- e.toml"));
        let has = |job: usize| {
            ["afterok:5", "afterany:77", "--mem=1G"].map(|word| text.lines().nth(job).unwrap().contains(word))
        };
        assert_eq!([has(0), has(1)], [[true, false, true], [false, true, true]], "{text}");
    }
}

#[test]
fn more_parts_than_an_array_may_have_are_refused() {
    let (status, text) = script("11 work -- e.toml");
    assert!(status == Some(2) && text.starts_with("PARTS is 11") && text.contains("at most 10"), "{text}");
}
