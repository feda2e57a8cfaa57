//! The layout of `--help`: commands in groups, and each command's common options, one a line.
//!
//! An option is rare if it is declared with `hide_short_help`. Only `--help-all` lists those.

use std::ffi::OsString;

use clap::{Arg, ArgAction, Command, Parser};
use itertools::Itertools;

const ALL: &str = "--help-all";

/// The heading of the options that every command has.
pub(super) const GENERAL: &str = "General";

const GROUPS: [(&str, &[&str]); 2] = [
    ("Find models", &["explain", "smallest", "control", "merge"]),
    ("Use a report", &["show", "predict", "evaluate", "export", "verify"]),
];
/// The heading of the commands that are in no group.
const OTHERS: &str = "Tools";

/// Parses a command line. A request for help comes back as clap's error of that kind.
pub(super) fn parse<P: Parser>(
    arguments: impl IntoIterator<Item = impl Into<OsString>>,
) -> Result<P, clap::Error> {
    let arguments: Vec<OsString> = arguments.into_iter().map(Into::into).collect();
    let wants_all = arguments.iter().any(|argument| argument == ALL);
    let command = P::command();
    let template =
        format!("{{about}}\n\n{{usage-heading}} {{usage}}\n{}{{after-help}}", commands_in_groups(&command));
    let command = command.help_template(template).mut_subcommands(|command| lay_out(command, wants_all));
    P::from_arg_matches_mut(&mut command.try_get_matches_from(arguments)?)
}

/// Makes all options rare but these, for a command that borrows those of `explain`.
pub(super) fn common_only(ids: &[&str]) -> impl Fn(Arg) -> Arg {
    |option| {
        let is_common = option.is_positional() || ids.contains(&option.get_id().as_str());
        option.hide_short_help(!is_common)
    }
}

fn commands_in_groups(program: &Command) -> String {
    let names = || program.get_subcommands().map(Command::get_name);
    let others = names().filter(|name| !GROUPS.iter().any(|group| group.1.contains(name))).collect_vec();
    let width = names().map(str::len).max().unwrap_or(0);
    let (header, literal) = (program.get_styles().get_header(), program.get_styles().get_literal());
    let line = |name: &&str| {
        let about = program.find_subcommand(name)?.get_about()?;
        Some(format!("\n  {literal}{name:width$}{literal:#}  {about}"))
    };
    let group = |(heading, names): (&str, &[&str])| {
        format!("\n{header}{heading}:{header:#}{}", names.iter().filter_map(line).join(""))
    };
    GROUPS.into_iter().chain([(OTHERS, &others[..])]).map(group).join("\n")
}

/// clap's own long help takes three lines an option, so both flags print its short form.
fn lay_out(command: Command, wants_all: bool) -> Command {
    let has_rare = command.get_arguments().any(Arg::is_hide_short_help_set);
    let flag = |name| Arg::new(name).long(name).action(ArgAction::HelpShort).help_heading(GENERAL);
    command
        .mut_args(|option| {
            let is_hidden = option.is_hide_set() || (option.is_hide_short_help_set() && !wants_all);
            option.hide_short_help(false).hide(is_hidden)
        })
        .disable_help_flag(true)
        .arg(flag("help").short('h').help("Print the common options").hide(!has_rare))
        .arg(flag(&ALL[2..]).help("Print every option").hide(!has_rare))
}
