//! What the runners need to know of an engine's command-line client.

/// The engine's own command-line client.
#[derive(Debug)]
pub struct Client {
    /// Runs the script on its standard input. `None` where it needs a file's name to be of any use.
    pub command: Option<&'static str>,
    /// For one that does: its program, and the path to that name among the profile's fields.
    pub opens_file: Option<(&'static str, &'static [&'static str])>,
    /// Several may work on one database at once.
    pub shares_database: bool,
    /// Makes it stop at the first error and keep quiet, whatever its start-up file says.
    pub preamble: &'static str,
    /// What goes before and after the scripts of a run.
    pub session: [&'static str; 2],
    /// What goes before and after each atomic unit in a run, where the unit has no BEGIN and COMMIT
    /// of its own.
    pub transaction: [&'static str; 2],
    /// A condition: the server took this letter for another. `None` where a script's encoding is
    /// never in doubt.
    pub misreads: Option<fn(char) -> String>,
    /// Shows a line of progress.
    pub announce: fn(&str) -> String,
    /// Runs another file, named from the folder of the file that says so.
    pub include: Option<fn(&str) -> String>,
    /// Gives all the scripts of a stream one start time and one id. Empty where a session cannot
    /// keep them.
    pub begin_run: &'static str,
    /// The expression in it that makes the id.
    pub new_id: &'static str,
    /// The same, with `%s` for the time, a space and the id.
    pub resume_run: &'static str,
    /// Stands before each statement that reads those.
    pub pass_run: &'static str,
    /// What goes before and after a probe, so that it only reads and prints bare lines.
    pub probe: [&'static str; 2],
}
