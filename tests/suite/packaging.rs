//! What can be checked of the packaging without building it. `cargo xtask package` does the rest.

use std::{
    fs,
    process::{Command, Output},
};

use rig::project;
use tempfile::TempDir;

fn text_of(command: &mut Command) -> String {
    let Output { status, stdout, stderr } = command.output().unwrap();
    assert!(status.success(), "{}", String::from_utf8_lossy(&stderr));
    String::from_utf8(stdout).unwrap()
}

#[test]
fn bash_completes_commands_and_flags() {
    let script = text_of(project::deskhand().args(["completions", "Bash"]));
    let complete = |words: &str| {
        let ask = format!(
            "COMP_WORDS=({words}); COMP_CWORD=$((${{#COMP_WORDS[@]}} - 1))
             _deskhand deskhand ${{COMP_WORDS[-1]}} ${{COMP_WORDS[-2]}}; echo ${{COMPREPLY[@]}}"
        );
        text_of(project::bare("bash").args(["-c", &format!("{script}\n{ask}")]))
    };
    assert_eq!(complete("deskhand ser"), "serve\n");
    assert_eq!(complete("deskhand serve --idle"), "--idle-timeout\n");
}

#[test]
fn the_manual_has_every_flag_of_serve() {
    let folder = TempDir::new().unwrap();
    let pages = folder.path().join("man1");
    text_of(project::deskhand().arg("man").arg(&pages));
    let page = |name| fs::read_to_string(pages.join(name)).unwrap().replace("\\-", "-");
    assert!(page("deskhand.1").contains("deskhand-serve(1)"));

    let (help, page) =
        (text_of(project::deskhand().args(["serve", "-h"])), page("deskhand-serve.1"));
    let starts = help.lines().filter_map(|line| line.strip_prefix("      --")?.split(' ').next());
    let flags: Vec<_> = starts.collect();
    assert!(flags.contains(&"http"), "{help}");
    for flag in flags {
        assert!(page.contains(&format!("--{flag}")), "{flag}");
    }
}

#[test]
fn the_kubernetes_manifest_fits_the_schema() {
    let manifest = fs::read_to_string(project::root().join("packaging/kubernetes.yaml")).unwrap();
    let folder = TempDir::new().unwrap();
    let fits = |text: &str| {
        let file = folder.path().join("manifest.yaml");
        fs::write(&file, text).unwrap();
        let mut validate = project::bare(project::venv().join("bin/kubernetes-validate"));
        let output = validate.arg("--strict").arg(file).output().unwrap();
        (output.status.success(), String::from_utf8_lossy(&output.stdout).into_owned())
    };
    let (valid, said) = fits(&manifest);
    assert!(valid && said.matches("passed").count() == 3, "{said}");
    assert!(!fits(&manifest.replace("readOnlyRootFilesystem", "readOnlyRoot")).0);
}

#[test]
fn every_crate_carries_both_licences() {
    for folder in fs::read_dir(project::root().join("crates")).unwrap() {
        let folder = folder.unwrap().path();
        for licence in ["LICENSE-APACHE", "LICENSE-MIT"] {
            assert!(
                folder.join(licence).is_file(),
                "{} needs a link to {licence}",
                folder.display()
            );
        }
    }
}
