//! `--help` and `--help-all`.

use crate::fixture::Folder;

#[test]
fn help_is_short_for_every_command() {
    let folder = Folder::empty();
    let overview = folder.run("--help").is(0, "").stdout;
    let commands = overview.lines().filter_map(|line| line.strip_prefix("  ")?.split(' ').next());
    let commands: Vec<_> = commands.collect();
    assert!(["explain", "verify", "completions"].iter().all(|name| commands.contains(name)), "{overview}");
    for command in commands {
        let help = folder.run(&format!("{command} --help")).is(0, "").stdout;
        assert!(help.lines().count() <= 60, "{help}");
        assert_eq!(folder.run(&format!("{command} -h")).stdout, help);
    }
}

#[test]
fn rare_options_are_one_flag_away() {
    let folder = Folder::empty();
    let [common, all] =
        ["--help", "--help-all"].map(|flag| folder.run(&format!("explain {flag}")).is(0, "").stdout);
    assert!(common.contains("--help-all") && !common.contains("--read-once") && all.contains("--read-once"));
    folder.run("explain spec.toml --read-onc").is(2, "--read-once");
}
