//! Assigns a row of lanes to each needed node of a graph, and orders the operations on the rows.

use pebble_ir::meaning::Sort;
use pebble_ir::meaning::code::{BinaryOp, Expr, UnaryOp};

use super::graph::{Graph, Id, Node};

/// A batch of values, in the narrowest of `u8`, `u16`, `u32` and `u64` that holds them.
#[derive(Clone, Copy, Debug)]
pub struct Row {
    pub sort: Sort,
    /// Its position among the rows of that type.
    pub index: usize,
}

/// Which of the four lane types holds `sort`.
pub fn size_class(sort: Sort) -> usize {
    sort.bytes().next_power_of_two().ilog2() as usize
}

#[derive(Clone, Copy, Debug)]
pub enum Step {
    Apply(Row, Expr<Row>),
    Copy(Row, Row),
    /// The end of a lap. If any lane is set in `again`, the `commits` steps that follow run, and then the step
    /// at `start`; otherwise they are skipped.
    Lap {
        again: Row,
        commits: usize,
        start: usize,
        most_laps: u64,
    },
}

impl Step {
    /// What the step costs for one lane, in steps of the scalar engine.
    pub fn cost(&self) -> f64 {
        use {BinaryOp::*, UnaryOp::*};
        let (Step::Apply(row, _) | Step::Copy(row, _) | Step::Lap { again: row, .. }) = self;
        let vector = |row: &Row| f64::from(1 << size_class(row.sort)) / 128.0;
        match self {
            Step::Apply(_, Expr::Unary(ZeroExtend | SignExtend | Truncate, _)) => vector(row),
            Step::Apply(_, Expr::Binary(UDiv | SDiv | URem | SRem, ..)) => vector(row) * 16.0,
            Step::Apply(_, Expr::Binary(op, a, _)) if !op.is_float() => vector(a),
            Step::Apply(_, Expr::Unary(..) | Expr::Binary(..) | Expr::Fma(..)) => 4.0,
            _ => vector(row),
        }
    }
}

pub struct Schedule {
    pub steps: Vec<Step>,
    /// The row of each node that is needed.
    pub rows: Vec<Option<Row>>,
    /// The number of rows in each size class.
    pub row_counts: [usize; 4],
    pub constants: Vec<(Row, u64)>,
}

fn for_each_operand(node: Node, mut visit: impl FnMut(Id)) {
    match node {
        Node::Apply(expr) => drop(expr.map(visit)),
        Node::Copy(operand) => visit(operand),
        Node::Constant(_) | Node::Variable(_) => {}
    }
}

/// Returns, for each node that `root` depends on, the position at which its live range ends.
fn lifetimes(graph: &Graph, root: Id) -> Vec<Option<Id>> {
    let mut carried = vec![None; graph.nodes.len()];
    let mut pending = vec![(root, usize::MAX)];
    for cycle in &graph.loops {
        pending.push((cycle.again, cycle.nodes.end));
        cycle.carried.iter().for_each(|one| carried[one.variable] = Some((one, cycle.nodes.end)));
    }
    let mut ends = vec![None; graph.nodes.len()];
    while let Some((id, end)) = pending.pop() {
        let is_new = ends[id].is_none();
        ends[id] = ends[id].max(Some(end));
        if !is_new {
            continue;
        }
        pending.extend(
            carried[id].into_iter().flat_map(|(one, end)| [(one.first, end), (one.next, end)]),
        );
        let cycle = graph.loops.iter().map(|cycle| &cycle.nodes).find(|nodes| nodes.contains(&id));
        for_each_operand(graph.nodes[id].0, |operand| {
            // A value defined before a loop and used in it must stay live through every lap.
            let end = cycle.filter(|nodes| operand < nodes.start).map_or(id, |nodes| nodes.end);
            pending.push((operand, end));
        });
    }
    ends
}

impl Schedule {
    pub fn new(graph: &Graph, root: Id) -> Schedule {
        let ends = lifetimes(graph, root);
        let rows = vec![None; ends.len()];
        let mut this =
            Schedule { steps: Vec::new(), rows, row_counts: [0; 4], constants: Vec::new() };
        for (id, &(node, sort)) in
            graph.nodes.iter().enumerate().filter(|&(id, _)| ends[id].is_some())
        {
            if let Node::Constant(_) | Node::Variable(_) = node {
                this.rows[id] = Some(this.new_row(sort));
                this.constants.extend(this.rows[id].zip(graph.known(id)));
            }
        }
        let mut free: [Vec<usize>; 4] = Default::default();
        let mut expiring = std::collections::BinaryHeap::new();
        let mut place = |this: &mut Schedule, nodes: std::ops::Range<Id>| {
            for (id, end) in nodes.filter_map(|id| Some((id, ends[id]?))) {
                let (node, sort) = graph.nodes[id];
                if this.rows[id].is_some() {
                    continue;
                }
                // A step reads each lane before it writes it, so it may take the row of an operand.
                while let Some(&std::cmp::Reverse((_, old))) =
                    expiring.peek().filter(|next: &&std::cmp::Reverse<(Id, Id)>| next.0.0 <= id)
                {
                    expiring.pop();
                    free[size_class(graph.sort(old))].push(this.row(old).index);
                }
                let reused = free[size_class(sort)].pop().map(|index| Row { sort, index });
                let row = reused.unwrap_or_else(|| this.new_row(sort));
                this.rows[id] = Some(row);
                expiring.push(std::cmp::Reverse((end, id)));
                this.steps.push(match node {
                    Node::Apply(expr) => Step::Apply(row, expr.map(|operand| this.row(operand))),
                    Node::Copy(operand) => Step::Copy(row, this.row(operand)),
                    Node::Constant(_) | Node::Variable(_) => unreachable!("it has its row"),
                });
            }
        };
        let mut done = 0;
        for cycle in &graph.loops {
            place(&mut this, done..cycle.nodes.start);
            let carried: Vec<_> =
                cycle.carried.iter().filter(|one| ends[one.variable].is_some()).collect();
            carried.iter().for_each(|one| this.copy(one.variable, one.first));
            let start = this.steps.len();
            place(&mut this, cycle.nodes.clone());
            let again = this.row(cycle.again);
            this.steps.push(Step::Lap {
                again,
                commits: carried.len(),
                start,
                most_laps: cycle.most_laps,
            });
            carried.iter().for_each(|one| this.copy(one.variable, one.next));
            done = cycle.nodes.end;
        }
        place(&mut this, done..graph.nodes.len());
        this
    }

    pub fn row(&self, id: Id) -> Row {
        self.rows[id].expect("a node gets its row before its users")
    }

    fn new_row(&mut self, sort: Sort) -> Row {
        self.row_counts[size_class(sort)] += 1;
        Row { sort, index: self.row_counts[size_class(sort)] - 1 }
    }

    fn copy(&mut self, to: Id, from: Id) {
        self.steps.push(Step::Copy(self.row(to), self.row(from)));
    }
}
