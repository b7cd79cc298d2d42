//! What the checker found: a row for each pattern, and the table of them.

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
    /// A rewrite that is no pattern, such as the removal of dead code.
    Driver,
    /// What an op declares of its effects, its traits or its constant. It has a row only if that is wrong.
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

/// A pattern's verdict, which is the weakest of its instances'. Stronger ones compare as less.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, PartialOrd, Ord)]
#[non_exhaustive]
pub enum Status {
    /// Right on every input and constant of each instance, at each width.
    #[default]
    Exhaustive,
    /// Shown right by a solver.
    Proved,
    /// Right until a loop or a run was cut off.
    Bounded,
    /// Right on the inputs or constants that were tried, which are not all.
    Sampled,
    /// Not decided.
    Unknown,
    /// It applied to no instance, so nothing is known of it.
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

/// What was found of one pattern, fold or rule. It displays as its verdict with any counterexample.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct Row {
    /// The pattern's name. A fold has its op's.
    pub name: String,
    /// The op that it rewrites.
    pub root: String,
    /// What it is.
    pub kind: Kind,
    /// How many rewrites were checked.
    pub instances: u64,
    /// How many inputs were run, over all instances. A solver runs none.
    pub inputs: u64,
    /// How many further rewrites were checked on some inputs: of edited instances, and at wide types.
    pub variations: u64,
    /// The verdict.
    pub status: Status,
    /// Each way in which the check fell short of everything, and the types at which a rule fails.
    pub notes: Vec<String>,
    /// For a row that does not hold: why, with the first counterexample or undecided instance.
    pub explanation: Option<String>,
}

impl Row {
    /// Whether it was exercised, and nothing wrong or undecided was found.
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

/// Rows in the order of registration. It displays as a table, each failure in full, and the counts.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Report {
    /// The rows.
    pub rows: Vec<Row>,
    /// How many ops were found to declare no more than their meanings bear out.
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
