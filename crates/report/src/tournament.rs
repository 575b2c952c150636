//! The report on a tournament.

use cairn_core::thousands;
use cairn_eval::{Standing, Tournament};
use cairn_io::{as_text, to_csv};
use cairn_stats::Interval;

use crate::figure::{Figure, Plot};
use crate::ladder::Ladder;
use crate::page::{Section, Table};

pub fn section(name: &str, tournament: &Tournament) -> Section {
    let mut section = Section::titled(format!("{name}: a tournament of {}", tournament.game));
    let (ranking, seat) = (tournament.ranking(), tournament.first_player_elo);
    let games = tournament
        .matches
        .iter()
        .flat_map(|m| [m.wins, m.draws, m.losses])
        .fold(0, u64::saturating_add);
    section.facts = vec![
        (String::from("Games"), thousands(games)),
        (String::from("Elo of the first seat"), seat.text()),
    ];
    section.remarks.extend(tournament.sequential_verdict());
    section.remarks.extend(tournament.notes());
    section.remarks.extend(
        tournament
            .interrupted
            .then(|| String::from("It was stopped early; the same command resumes it.")),
    );
    let forfeited = tournament.matches.iter().filter(|m| m.forfeits > 0);
    section.remarks.extend(forfeited.map(|m| {
        format!("{} v {}: {} games were forfeited; games.csv says why.", m.a, m.b, m.forfeits)
    }));

    let (mut rows, mut listed) = (Vec::new(), Vec::new());
    for &player in &ranking {
        let elo = Interval { value: player.elo, low: player.elo_low, high: player.elo_high };
        rows.push((label(&player.name), elo));
        let mut player = player.clone();
        player.name = as_text(&player.name);
        listed.push(player);
    }
    section.figures.push(Figure {
        name: "ratings",
        title: format!("Ratings in {}", tournament.game),
        note: format!(
            "One Bradley-Terry fit with {} at 0. Bars are 95% intervals.",
            tournament.anchor
        ),
        plot: Plot::Ladder(Ladder { x_label: "rating (Elo)", rows, csv: to_csv(listed, true) }),
    });

    section.tables.push(Table::new(
        "Ratings",
        &Tournament::RATING_COLUMNS,
        tournament.rating_rows(),
    ));

    let ranks: Vec<String> = (1..=ranking.len()).map(|rank| rank.to_string()).collect();
    let header: Vec<&str> =
        ["player"].into_iter().chain(ranks.iter().map(String::as_str)).collect();
    let row = |(rank, player): (&String, &&Standing)| -> Vec<String> {
        let results =
            ranking.iter().map(|opponent| tournament.result(&player.name, &opponent.name));
        let cells = results.map(|result| {
            result
                .map(|[wins, draws, losses]| format!("{wins}-{draws}-{losses}"))
                .unwrap_or_default()
        });
        [format!("{rank}. {}", label(&player.name))].into_iter().chain(cells).collect()
    };
    section.tables.push(Table::new(
        "Cross table: each row's wins, draws and losses",
        &header,
        ranks.iter().zip(&ranking).map(row),
    ));
    section
}

/// A checkpoint's path without the parts that every checkpoint has.
pub fn label(name: &str) -> String {
    name.replace("/checkpoints/model-", " #").replace(".safetensors", "")
}
