//! Decides which charts and overlays to render, with which values, and what each replaces.

use std::path::{Path, PathBuf};

use super::args::{InputArgs, RenderArgs};
use super::checkout::Twins;
use super::inputs::{Found, Renderer, real};
use crate::config::{Config, Release};

/// A release to check.
pub(super) struct Change {
    pub(super) new: Release,
    /// Its counterpart in `--previous`.
    pub(super) old: Option<Release>,
    pub(super) is_upgrade: bool,
}

#[derive(Default)]
pub(super) struct Selection {
    /// From the config file.
    pub(super) listed: Vec<Change>,
    /// From the command line.
    pub(super) unlisted: Vec<Change>,
    /// Named in `--previous`, and the counterpart of nothing.
    pub(super) previous_only: Vec<Release>,
    /// Charts inside a `--previous` directory that is compared with plain files.
    pub(super) unread_previous: Vec<PathBuf>,
}

pub(super) struct Releases<'a> {
    flags: &'a RenderArgs,
    previous: &'a [PathBuf],
    checkouts: &'a [Twins],
    config: &'a Config,
    configured: Vec<PathBuf>,
}

impl<'a> Releases<'a> {
    pub(super) fn new(
        args: &'a InputArgs,
        config: &'a Config,
        checkouts: &'a [Twins],
    ) -> Result<Self, String> {
        if args.render.charts && config.releases.is_empty() {
            return Err("`--charts` needs a config file that lists `charts`".into());
        }
        Ok(Self {
            flags: &args.render,
            previous: &args.facts.previous,
            checkouts,
            config,
            configured: config.releases.iter().map(|r| real(&r.path)).collect(),
        })
    }

    /// The real path of each release in the config file.
    pub(super) fn configured(&self) -> &[PathBuf] {
        &self.configured
    }

    pub(super) fn select(&self, wanted: &[PathBuf], before: &Found) -> Result<Selection, String> {
        let mut wanted: Vec<(PathBuf, &PathBuf)> = wanted.iter().map(|p| (real(p), p)).collect();
        wanted.sort();
        wanted.dedup_by(|a, b| a.0 == b.0);
        // `--values` takes the place of the config file's value sets.
        let is_listed =
            |path: &PathBuf| self.flags.values.is_empty() && self.configured.contains(path);
        let is_wanted =
            |path: &PathBuf| self.flags.charts || wanted.iter().any(|(real, _)| real == path);
        let listed: Vec<Release> = (self.config.releases.iter().zip(&self.configured))
            .filter(|(_, path)| is_listed(path) && is_wanted(path))
            .map(|(release, _)| self.with_flags(release.clone()))
            .collect();
        let unlisted: Vec<Release> = (wanted.iter())
            .filter(|(real, _)| !is_listed(real))
            .map(|(_, path)| self.with_flags(at(path)))
            .collect();

        let all = || listed.iter().chain(&unlisted);
        let mut renderable = all().map(|release| &release.path).chain(&before.to_render);
        if self.has_helm_flags()
            && !renderable.any(|path| Renderer::of(path) == Some(Renderer::Helm))
        {
            return Err(
                "`--values`, `--set` and `--release` are for helm, and no path is a chart".into(),
            );
        }
        let is_one_chart = all().zip(all().skip(1)).all(|(a, b)| a.path == b.path);
        let named_before = if is_one_chart {
            &before.to_render[..]
        } else {
            &[]
        };
        let change = |new: &Release| self.change(new.clone(), named_before);
        let mut selection = Selection {
            listed: listed.iter().map(change).collect(),
            unlisted: unlisted.iter().map(change).collect(),
            ..Selection::default()
        };

        let changes = selection.listed.iter().chain(&selection.unlisted);
        let paired: Vec<PathBuf> = changes
            .flat_map(|c| &c.old)
            .map(|old| real(&old.path))
            .collect();
        selection.previous_only = (before.to_render.iter())
            .filter(|path| !paired.contains(&real(path)))
            .map(|path| self.with_previous_values(self.with_flags(at(path))))
            .collect();
        if paired.is_empty() {
            let charts = before
                .passed_over
                .iter()
                .filter(|(_, by)| *by == Renderer::Helm);
            selection.unread_previous = charts.map(|(path, _)| path.clone()).collect();
        }
        Ok(selection)
    }

    fn has_helm_flags(&self) -> bool {
        let flags = self.flags;
        let values = [&flags.values, &flags.previous_values];
        values.iter().any(|files| !files.is_empty())
            || !(flags.set.is_empty() && flags.set_string.is_empty() && flags.release.is_none())
    }

    fn with_flags(&self, mut release: Release) -> Release {
        if Renderer::of(&release.path) == Some(Renderer::Helm) {
            release.values.extend_from_slice(&self.flags.values);
            release.set.extend_from_slice(&self.flags.set);
            release.set_string.extend_from_slice(&self.flags.set_string);
            release.name = self.flags.release.clone().or(release.name);
        }
        release
    }

    fn with_previous_values(&self, mut release: Release) -> Release {
        if !self.flags.previous_values.is_empty()
            && Renderer::of(&release.path) == Some(Renderer::Helm)
        {
            release.values.clone_from(&self.flags.previous_values);
        }
        release
    }

    /// Looks for the release at the same path in an older checkout, then in a chart named by itself.
    fn change(&self, new: Release, named_before: &[PathBuf]) -> Change {
        let in_checkouts = self.checkouts.iter().filter_map(|checkout| {
            // A value set that the checkout lacks is being installed for the first time.
            let old = moved(&new, checkout, |_| true)?;
            let is_complete = old.values.iter().all(|file| file.exists());
            (is_complete || !self.flags.previous_values.is_empty()).then_some(old)
        });
        let in_charts = named_before.iter().filter_map(|chart| {
            let (new_chart, old) = (new.path.clone(), chart.clone());
            moved(
                &new,
                &Twins {
                    new: new_chart,
                    old,
                },
                Path::exists,
            )
        });
        let old = (in_checkouts.chain(in_charts))
            .find(|old| Renderer::of(&old.path) == Renderer::of(&new.path))
            .map(|old| self.with_previous_values(old));
        Change {
            is_upgrade: old.is_some() || self.previous.len() > self.checkouts.len(),
            new,
            old,
        }
    }
}

/// The release with its files in the old directory. Values from elsewhere stay where they are.
fn moved(release: &Release, twins: &Twins, takes: fn(&Path) -> bool) -> Option<Release> {
    let values = release.values.iter().map(|file| {
        let old = twins.old_path(file).filter(|old| takes(old));
        old.unwrap_or_else(|| file.clone())
    });
    Some(Release {
        path: twins.old_path(&release.path)?,
        values: values.collect(),
        ..release.clone()
    })
}

fn at(path: &Path) -> Release {
    Release {
        path: path.to_owned(),
        ..Release::default()
    }
}
