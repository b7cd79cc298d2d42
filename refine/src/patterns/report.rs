//! The checker's results: one row per pattern, and the table that shows them.

use std::fmt;

/// What a [`Row`] is about.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum Kind {
    /// A pattern for conversions.
    Conversion,
    /// A pattern for `--canonicalize`.
    Canonicalization,
    /// An op's fold.
    Fold,
    /// A rule written as text.
    Rule,
    /// A rewrite that is not a pattern, such as dead code elimination.
    Driver,
    /// An op's declared effects, traits or constant value. It gets a row only if the check fails.
    Declaration,
}

impl Kind {
    /// Its name in the table.
    pub fn label(self) -> &'static str {
        match self {
            Kind::Conversion => "conversion",
            Kind::Canonicalization => "canonicalization",
            Kind::Fold => "fold",
            Kind::Rule => "rule",
            Kind::Driver => "driver",
            Kind::Declaration => "declaration",
        }
    }
}

/// A pattern's verdict: the weakest verdict of its instances. Stronger verdicts compare as less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// Correct on every input and constant of each instance, at each width.
    #[default]
    Exhaustive,
    /// Proved correct by a solver.
    Proved,
    /// Correct up to the point where a loop or a run was cut off.
    Bounded,
    /// Correct on the inputs and constants that were tried, but not all were tried.
    Sampled,
    /// Not decided.
    Unknown,
    /// The pattern applied to no instance, so nothing is known about it.
    NeverApplied,
    /// Wrong.
    Invalid,
}

impl Status {
    const ALL: [Status; 7] = [
        Status::Exhaustive,
        Status::Proved,
        Status::Bounded,
        Status::Sampled,
        Status::Unknown,
        Status::NeverApplied,
        Status::Invalid,
    ];

    /// Its name in the table.
    pub fn label(self) -> &'static str {
        match self {
            Status::Exhaustive => "exhaustive",
            Status::Proved => "proved",
            Status::Bounded => "bounded",
            Status::Sampled => "sampled",
            Status::Unknown => "unknown",
            Status::NeverApplied => "never applied",
            Status::Invalid => "invalid",
        }
    }
}

/// The result for one pattern, fold or rule. It is displayed as the verdict and any counterexample.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The pattern's name. For a fold, this is the name of the op.
    pub name: String,
    /// The op that it rewrites.
    pub root: String,
    /// Whether this is a pattern, a fold, a rule or something else.
    pub kind: Kind,
    /// How many rewrites were checked.
    pub instances: u64,
    /// How many inputs were run, over all instances. A solver runs none.
    pub inputs: u64,
    /// How many additional rewrites were checked on only some inputs. These are edited instances
    /// and instances at wide types.
    pub variations: u64,
    /// The verdict.
    pub status: Status,
    /// Each way in which the check was incomplete, and the types at which a rule fails.
    pub notes: Vec<String>,
    /// Why the row does not hold, with the first counterexample or undecided instance.
    pub explanation: Option<String>,
}

impl Row {
    /// Whether the pattern applied at least once, and nothing wrong or undecided was found.
    pub fn holds(&self) -> bool {
        self.status < Status::Unknown
    }

    fn verdict(&self) -> String {
        match self.notes.is_empty() {
            true => self.status.label().to_owned(),
            false => format!("{} ({})", self.status.label(), self.notes.join("; ")),
        }
    }
}

impl fmt::Display for Row {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(out, "{} {}: {}", self.kind.label(), self.name, self.verdict())?;
        let lines = self.explanation.iter().flat_map(|text| text.lines());
        lines.into_iter().try_for_each(|line| writeln!(out, "  {line}"))
    }
}

/// The rows, in registration order. It is displayed as a table, followed by the details of each
/// failure and the counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The rows.
    pub rows: Vec<Row>,
    /// The number of ops whose declarations were checked and agree with their meanings.
    pub declarations: usize,
}

impl Report {
    /// The weakest verdict of any row.
    pub fn status(&self) -> Status {
        self.rows.iter().map(|row| row.status).max().unwrap_or_default()
    }
}

impl FromIterator<Row> for Report {
    fn from_iter<I: IntoIterator<Item = Row>>(rows: I) -> Report {
        Report { rows: rows.into_iter().collect(), declarations: 0 }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let widest = |cell: fn(&Row) -> &str, title: &str| {
            self.rows
                .iter()
                .map(cell)
                .chain([title])
                .map(|it| it.chars().count())
                .max()
                .unwrap_or(0)
        };
        let (names, kinds) =
            (widest(|row| &row.name, "pattern"), widest(|row| row.kind.label(), "kind"));
        let mut line = |[name, kind, instances, inputs, verdict]: [&dyn fmt::Display; 5]| {
            writeln!(out, "{name:names$}  {kind:kinds$}  {instances:>9}  {inputs:>12}  {verdict}")
        };
        line([&"pattern", &"kind", &"instances", &"inputs", &"verdict"])?;
        for row in &self.rows {
            let inputs = if row.inputs == 0 { "-".to_owned() } else { row.inputs.to_string() };
            line([&row.name, &row.kind.label(), &row.instances, &inputs, &row.verdict()])?;
        }
        self.rows.iter().filter(|row| !row.holds()).try_for_each(|row| write!(out, "\n{row}"))?;
        let counts = Status::ALL.into_iter().filter_map(|status| {
            let count = self.rows.iter().filter(|row| row.status == status).count();
            (count > 0).then(|| format!("{count} {}", status.label()))
        });
        writeln!(out)?;
        if self.declarations > 0 {
            let variations: u64 = self.rows.iter().map(|row| row.variations).sum();
            writeln!(
                out,
                "variations run: {variations}; ops whose declarations fit their meanings: {}",
                self.declarations
            )?;
        }
        writeln!(out, "{} checked: {}", self.rows.len(), counts.collect::<Vec<_>>().join(", "))
    }
}
