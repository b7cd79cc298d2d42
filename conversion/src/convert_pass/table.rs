//! Text in columns.

/// Formats `rows` with each column as wide as its widest cell. If a row's last cell has several
/// lines, they are all indented to that column.
pub(super) fn render<const N: usize>(rows: &[[String; N]]) -> String {
    let widest = |column: usize| rows.iter().map(|row| row[column].chars().count()).max();
    let widths: [usize; N] = std::array::from_fn(|column| widest(column).unwrap_or(0) + 2);
    let new_line = format!("\n{}", " ".repeat(widths[..N - 1].iter().sum()));
    let mut text = String::new();
    for row in rows {
        for (cell, width) in row[..N - 1].iter().zip(widths) {
            text.push_str(cell);
            text.extend(std::iter::repeat_n(' ', width - cell.chars().count()));
        }
        text.push_str(&row[N - 1].replace('\n', &new_line));
        text.truncate(text.trim_end_matches(' ').len());
        text.push('\n');
    }
    text
}
