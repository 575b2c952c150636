//! The HTML page. It loads nothing, and maud escapes every name in it.

use maud::{DOCTYPE, Markup, PreEscaped, html};

use crate::board::BOARD_CSS;
use crate::figure::{Figure, Rendered};

pub struct Section {
    pub title: String,
    /// Headline figures, each with its label.
    pub facts: Vec<(String, String)>,
    pub remarks: Vec<String>,
    /// A table that comes before the charts.
    pub summary: Option<Table>,
    /// A game to step through.
    pub viewer: Option<Markup>,
    pub figures: Vec<Figure>,
    pub tables: Vec<Table>,
}

impl Section {
    pub fn titled(title: String) -> Self {
        Self {
            title,
            facts: Vec::new(),
            remarks: Vec::new(),
            summary: None,
            viewer: None,
            figures: Vec::new(),
            tables: Vec::new(),
        }
    }
}

pub struct Table {
    pub title: String,
    pub header: Vec<String>,
    pub rows: Vec<Vec<String>>,
    /// Whether it starts closed.
    pub folded: bool,
}

impl Table {
    pub fn new(title: &str, header: &[&str], rows: impl IntoIterator<Item = Vec<String>>) -> Self {
        let header = header.iter().map(|&name| name.to_owned()).collect();
        Self { title: title.to_owned(), header, rows: rows.into_iter().collect(), folded: false }
    }

    fn markup(&self) -> Markup {
        html! {
            details open[!self.folded] {
                summary { (self.title) }
                @if !self.rows.is_empty() {
                    div.scroll { table {
                        thead { tr { @for name in &self.header { th { (name) } } } }
                        tbody {
                            @for row in &self.rows { tr { @for cell in row { td { (cell) } } } }
                        }
                    } }
                }
            }
        }
    }
}

/// `charts` holds each section's figures, rendered.
pub fn html(sections: &[Section], charts: &[Vec<Rendered>]) -> String {
    let has_viewer = sections.iter().any(|section| section.viewer.is_some());
    let page = html! {
        (DOCTYPE)
        html lang="en" {
            head {
                meta charset="utf-8";
                meta name="viewport" content="width=device-width, initial-scale=1";
                title { (sections[0].title) " - Cairn" }
                style { (PreEscaped(include_str!("page.css"))) }
                @if has_viewer {
                    style { (PreEscaped(BOARD_CSS)) }
                    script type="module" { (PreEscaped(include_str!("review.js"))) }
                }
            }
            body {
                @for (section, charts) in sections.iter().zip(charts) {
                    section {
                        h1 { (section.title) }
                        dl {
                            @for (label, value) in &section.facts {
                                div { dt { (label) } dd { (value) } }
                            }
                        }
                        @for remark in &section.remarks { p { (remark) } }
                        @if let Some(table) = &section.summary { (table.markup()) }
                        @if let Some(viewer) = &section.viewer { (viewer) }
                        div.charts {
                            @for (figure, chart) in section.figures.iter().zip(charts) {
                                // plotters has escaped the text in it.
                                figure role="img" aria-label=(figure.title) {
                                    (PreEscaped(&chart.svg))
                                }
                            }
                        }
                        @for table in &section.tables { (table.markup()) }
                    }
                }
                footer {
                    "Made by Cairn. Each chart is also in the charts folder, as SVG, PNG and CSV."
                }
            }
        }
    };
    page.into_string()
}
