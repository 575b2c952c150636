//! Which jobs are done, and how often the others have failed.

use cairn_core::{Error, ErrorKind, Progress, Result};

use crate::messages::{Job, JobResult, REPORT};

/// A job that fails this often stops its run.
const MAX_FAILURES: u32 = 3;
/// The most of a worker's explanation that is shown.
const REASON_LENGTH: usize = 400;

/// Decodes and checks a job's result.
pub type Accept<'a, T> = &'a dyn Fn(&Job, &[u8]) -> Result<T>;

pub struct Ledger<'a, T> {
    jobs: &'a [Job],
    results: Vec<Option<T>>,
    failures: Vec<u32>,
    outstanding: usize,
    accept: Accept<'a, T>,
    progress: &'a Progress,
}

impl<'a, T> Ledger<'a, T> {
    pub fn new(jobs: &'a [Job], accept: Accept<'a, T>, progress: &'a Progress) -> Self {
        let (results, failures) = jobs.iter().map(|_| (None, 0)).unzip();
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
    ) -> Result<Option<&'a Job>> {
        let Some(job) = self.wanted(number) else { return Ok(None) };
        let refused = |error: Error| format!("the result from {worker} was refused: {error}");
        let result = match report.and_then(|bytes| REPORT.open::<(Job, JobResult)>(&bytes)) {
            Ok((answered, _)) if answered != *job => {
                Err(refused(Error::input("it answers another job")))
            }
            Ok((_, Ok(bytes))) => (self.accept)(job, &bytes).map_err(refused),
            Ok((_, Err(reason))) => {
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
            Err(reason) => self.fail(job, &reason).map(Some),
        }
    }

    fn fail(&mut self, job: &'a Job, reason: &str) -> Result<&'a Job> {
        self.failures[job.number] += 1;
        let name = self.name(job);
        if self.failures[job.number] >= MAX_FAILURES {
            let message = format!("{name} failed {MAX_FAILURES} times. The last time, {reason}");
            return Err(Error::new(ErrorKind::Cluster, message));
        }
        self.progress.notice(&format!("Repeating {name}: {reason}."));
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
