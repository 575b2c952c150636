//! Which jobs are done, and how often the others have failed.

use std::collections::HashSet;

use cairn_core::{Error, ErrorKind, Progress, Result};

use crate::messages::{Job, JobResult, REPORT};

/// A job that fails this often stops its run, once no worker is left that has not failed it.
const MAX_FAILURES: u32 = 3;
/// The most of a worker's explanation that is shown.
const REASON_LENGTH: usize = 400;

/// Decodes and checks a job's result.
pub type Accept<'a, T> = &'a dyn Fn(&Job, &[u8]) -> Result<T>;

/// The workers that are there, if that is known.
pub type Present<'a> = &'a dyn Fn() -> Option<Vec<String>>;

pub struct Ledger<'a, T> {
    jobs: &'a [Job],
    results: Vec<Option<T>>,
    /// For each job, how often it has failed, and at which workers.
    failures: Vec<(u32, HashSet<String>)>,
    outstanding: usize,
    accept: Accept<'a, T>,
    progress: &'a Progress,
}

impl<'a, T> Ledger<'a, T> {
    pub fn new(jobs: &'a [Job], accept: Accept<'a, T>, progress: &'a Progress) -> Self {
        let (results, failures) = jobs.iter().map(|_| (None, Default::default())).unzip();
        Self { jobs, results, failures, outstanding: jobs.len(), accept, progress }
    }

    pub fn outstanding(&self) -> usize {
        self.outstanding
    }

    /// The job with this number, if it still lacks a result.
    pub fn wanted(&self, number: usize) -> Option<&'a Job> {
        self.jobs.get(number).filter(|_| self.results[number].is_none())
    }

    pub fn all_wanted(&self) -> Vec<&'a Job> {
        (0..self.jobs.len()).filter_map(|number| self.wanted(number)).collect()
    }

    /// Takes in a report, or why it could not be read. Returns a job that has to be posted again.
    pub fn enter(
        &mut self,
        number: usize,
        worker: &str,
        report: Result<Vec<u8>>,
        present: Present<'_>,
    ) -> Result<Option<&'a Job>> {
        let Some(job) = self.wanted(number) else { return Ok(None) };
        let refused = |error: Error| format!("the result from {worker} was refused: {error}");
        let result = match report.and_then(|bytes| REPORT.open::<(Job, JobResult)>(&bytes)) {
            Ok((answered, _)) if answered != *job => {
                Err(refused(Error::input("it answers another job")))
            }
            Ok((_, JobResult::HandedBack)) => return Ok(Some(job)),
            Ok((_, JobResult::Done(bytes))) => (self.accept)(job, &bytes).map_err(refused),
            Ok((_, JobResult::Failed(reason))) => {
                let reason = reason.replace(char::is_control, " ");
                Err(format!("{worker} could not do it: {reason:.REASON_LENGTH$}"))
            }
            Err(error) => Err(refused(error)),
        };
        match result {
            Ok(result) => {
                self.results[number] = Some(result);
                self.outstanding -= 1;
                Ok(None)
            }
            Err(reason) => self.fail(job, worker, &reason, present).map(Some),
        }
    }

    fn fail(
        &mut self,
        job: &'a Job,
        worker: &str,
        reason: &str,
        present: Present<'_>,
    ) -> Result<&'a Job> {
        let name = self.name(job);
        let (count, workers) = &mut self.failures[job.number];
        *count += 1;
        let is_news = workers.insert(worker.to_owned());
        if *count >= MAX_FAILURES
            && present()
                .is_some_and(|present| present.iter().all(|worker| workers.contains(worker)))
        {
            let message = format!("{name} failed {count} times. The last time, {reason}");
            return Err(Error::new(ErrorKind::Cluster, message));
        }
        if is_news {
            self.progress.notice(&format!("Repeating {name}: {reason}."));
        }
        Ok(job)
    }

    pub fn name(&self, job: &Job) -> String {
        format!("job {} of {}", job.number + 1, self.jobs.len())
    }

    /// In the order of the jobs, once all are there.
    pub fn into_results(self) -> Option<Vec<T>> {
        self.results.into_iter().collect()
    }
}
