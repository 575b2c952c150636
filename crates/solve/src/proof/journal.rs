//! A proof's files: the finished parts, from which it resumes, and at last the certificate.
//!
//! The journal has a certificate's header, then a line for each part: its moves from the root, `|`,
//! and either `lost` or the answers that no earlier line has.

use std::fs::{self, File};
use std::io::{BufRead, BufReader};
use std::path::{Path, PathBuf};
use std::sync::{Mutex, PoisonError};

use cairn_core::{Error, Game, GameExt, Position, Result, require};
use cairn_io::files;
use rustc_hash::FxHashSet;

use super::certificate::{SEARCH, header, is_timeless};
use super::strategy::{Finding, Strategy};

const LOST: &str = "lost";
const ANSWERS_PER_LINE: u64 = 40;

pub struct Journal<'a, G: Game> {
    certificate: &'a Path,
    path: PathBuf,
    root: &'a Position<G>,
    strategy: &'a Strategy<G>,
    /// A line may rest on all before it, so one is made at a time.
    writing: Mutex<()>,
}

impl<'a, G: Game> Journal<'a, G> {
    /// Reads what earlier calls proved into `strategy`.
    pub fn open(
        certificate: &'a Path,
        root: &'a Position<G>,
        strategy: &'a Strategy<G>,
    ) -> Result<Self> {
        let path = certificate.with_added_extension("unfinished");
        let header = header(root);
        for existing in [certificate, &path].into_iter().filter(|path| path.exists()) {
            let begins_so = File::open(existing).is_ok_and(|file| {
                BufReader::new(file).lines().map_while(Result::ok).take(3).eq(header.lines())
            });
            require!(begins_so, FolderTaken: "{} is not a proof of this position, and Cairn will not overwrite it", existing.display());
        }
        if !path.exists() {
            path.parent().map_or(Ok(()), files::create_folder)?;
            files::write_durably(&path, header.as_bytes())?;
        }
        let journal = Self { certificate, path, root, strategy, writing: Mutex::default() };
        journal.read(header.len())?;
        Ok(journal)
    }

    /// Stops at the first line that a crash has torn, and cuts the file there.
    fn read(&self, mut length: usize) -> Result<()> {
        let failed = |cause| Error::writing(&self.path, cause);
        let file = File::options().read(true).write(true).open(&self.path).map_err(failed)?;
        for line in BufReader::new(&file).lines().skip(3).map_while(Result::ok) {
            let whole = line.split_once(' ').filter(|(sum, rest)| *sum == checksum(rest));
            let Some((moves, answers)) = whole.and_then(|(_, rest)| rest.split_once('|')) else {
                break;
            };
            self.read_part(moves, answers).map_err(|error| error.within(self.path.display()))?;
            length += line.len() + 1;
        }
        // The last line may lack no more than its end.
        file.set_len(length as u64 - 1).map_err(failed)?;
        files::append(&self.path, |_| b"\n".into())
    }

    fn read_part(&self, moves: &str, answers: &str) -> Result<()> {
        let mut position = moves
            .split_whitespace()
            .try_fold(self.root.clone(), |position, mv| position.play(mv))?;
        if answers == LOST {
            self.strategy.add(&position, Finding::Lost);
            return Ok(());
        }
        let mut answers = answers.split_whitespace();
        self.strategy.walk(&mut position, &mut |position| {
            if self.strategy.get(position).is_some() {
                return Ok(None);
            }
            let answer =
                Some(answers.next().unwrap_or_default()).filter(|&answer| answer != SEARCH);
            let mv = answer
                .map(|answer| position.game().parse_move(position.state(), answer))
                .transpose()?;
            Ok(mv.inspect(|&mv| self.strategy.mark_saved(position, mv)))
        })
    }

    /// Saves a part that has been settled.
    pub fn add(&self, part: &Position<G>, is_won: bool) -> Result<()> {
        let _writing = self.writing.lock().unwrap_or_else(PoisonError::into_inner);
        let mut line = self.root.name_line(&part.played()[self.root.plies()..]) + "|";
        if is_won {
            self.strategy.walk(
                &mut part.clone(),
                &mut |position| match self.strategy.get(position) {
                    Some(Finding::Won { is_saved: true, .. }) => Ok(None),
                    Some(Finding::Won { by, .. }) => {
                        self.strategy.mark_saved(position, by);
                        line += &(position.game().format_move(position.state(), by) + " ");
                        Ok(Some(by))
                    }
                    _ => {
                        line += "* ";
                        Ok(None)
                    }
                },
            )?;
        } else {
            line += LOST;
        }
        files::append_lazily(&self.path, |_| format!("{} {line}\n", checksum(&line)).into())
    }

    /// Writes the certificate of a finished proof. Returns the answers in it.
    pub fn certify(&self) -> Result<u64> {
        let mut text = header(self.root);
        let mut answered = FxHashSet::default();
        let mut count = 0;
        self.strategy.walk(&mut self.root.clone(), &mut |position| {
            let mv = match self.strategy.get(position) {
                Some(Finding::Won { by, .. }) => Some(by),
                _ => None,
            };
            if mv.is_some() && is_timeless(position) && !answered.insert(*position.state()) {
                return Ok(None);
            }
            count += 1;
            text +=
                &mv.map_or(SEARCH.into(), |mv| position.game().format_move(position.state(), mv));
            text.push(if count % ANSWERS_PER_LINE == 0 { '\n' } else { ' ' });
            Ok(mv)
        })?;
        text.pop();
        files::write_parts_atomically(self.certificate, &[text.as_bytes(), b"\n"])?;
        files::sync(self.certificate).map(|()| count)
    }

    pub fn remove(self) {
        let _ = fs::remove_file(self.path);
    }
}

fn checksum(line: &str) -> String {
    format!("{:08x}", crc32fast::hash(line.as_bytes()))
}
