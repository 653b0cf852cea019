//! The tables of `inspect`.

use std::io::{self, Write};

use clap::builder::styling::Style;
use unicode_width::UnicodeWidthStr;

use super::{ACCENT, BOLD, DIM, Look};
use crate::engine::{InspectedMember, InspectedSetting, Inspection};
use crate::report::visible;
use crate::value::count;

impl Look {
    pub(crate) fn inspection(self, out: &mut dyn Write, inspection: &Inspection) -> io::Result<()> {
        for member in &inspection.members {
            self.member(out, member)?;
        }
        self.unchecked(out, &inspection.unchecked)?;
        for note in &inspection.notes {
            self.note(out, note)?;
        }
        let members = count(inspection.members.len(), "etcd member");
        writeln!(out, "{}", self.paint(BOLD, &format!("Found {members}.")))
    }

    fn member(self, out: &mut dyn Write, member: &InspectedMember) -> io::Result<()> {
        let place = format!("{} in {}", member.object, member.file);
        self.paragraph(
            out,
            (&visible(&member.pod), ACCENT),
            (&format!("({place})"), BOLD),
            2,
        )?;
        let version = member.etcd_version.as_deref().unwrap_or("unknown");
        let data = member
            .has_data
            .map_or("unknown", |has| if has { "yes" } else { "no" });
        let (version, launch) = (visible(version), member.launch);
        writeln!(
            out,
            "  etcd version: {version}   launch: {launch}   has data: {data}\n"
        )?;

        let header = (
            "SETTING".to_owned(),
            "FROM".to_owned(),
            "VALUE".to_owned(),
            DIM,
        );
        let rows = member.settings.iter().map(|setting| {
            let style = if setting.source == "default" {
                DIM
            } else {
                Style::new()
            };
            let (name, value) = (visible(&setting.name), visible(&setting.value));
            (name.into(), origin(setting, member), value.into(), style)
        });
        let rows: Vec<(String, String, String, Style)> = [header].into_iter().chain(rows).collect();
        let names = rows.iter().map(|row| row.0.width()).max().unwrap_or(0);
        let origins = rows.iter().map(|row| row.1.width()).max().unwrap_or(0);
        let value_column = names + origins + 6;
        for (name, origin, value, style) in rows {
            let lead = format!("  {name:names$}  {origin:origins$}");
            let mut lines = vec![lead];
            if value_column + value.width() <= self.width() {
                lines[0] = format!("{}  {value}", lines[0]);
            } else {
                // One item a line, below the row if even that is too wide.
                let items: Vec<&str> = value.split_inclusive(',').collect();
                let fits = items
                    .iter()
                    .all(|item| value_column + item.width() <= self.width());
                let indent = if fits { value_column } else { 6 };
                for (index, item) in items.into_iter().enumerate() {
                    match index {
                        0 if fits => lines[0] = format!("{}  {item}", lines[0]),
                        _ => lines.push(format!("{:indent$}{item}", "")),
                    }
                }
            }
            for line in lines {
                writeln!(out, "{}", self.paint(style, line.trim_end()))?;
            }
        }
        writeln!(out)
    }
}

fn origin(setting: &InspectedSetting, member: &InspectedMember) -> String {
    let source = setting.source;
    match &setting.location {
        None => source.to_owned(),
        Some(place) if place.file == member.file => format!("{source}, line {}", place.line),
        Some(place) => format!("{source}, {}:{}", visible(&place.file), place.line),
    }
}
