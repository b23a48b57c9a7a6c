//! What an author asks for, read from the `exercise` comments of the model that learners start from.

use modelmend_core::source::lex::SOFT_BREAKS;
use modelmend_core::source::lines;

/// The comments that stay in the teacher's copy.
const SECRET_KEYS: [&str; 4] = ["hidden", "run", "hint", "points"];

#[derive(Default)]
pub struct Brief {
    pub goal: String,
    /// Lines of the starting text, from 1.
    pub locked: Vec<u32>,
    pub allowed: Allowed,
    /// The files of a formula exercise, each with whether the formula must hold there.
    pub models: Vec<(String, bool)>,
    pub hidden: Vec<HiddenCheck>,
    /// What meeting the visible goal is worth.
    pub points: f64,
    /// Whether the author gave any points.
    pub has_points: bool,
}

/// What a learner may change, or see, that is otherwise kept from them.
#[derive(Default)]
pub struct Allowed {
    /// Fairness, and the constraints of tasks.
    pub assumptions: bool,
    /// End and progress labels.
    pub labels: bool,
    pub ghosts: bool,
    pub environment: bool,
    /// The cause beside a failing verdict.
    pub causes: bool,
}

/// A property that must hold, or a run that must still happen, which the learner is not shown.
pub struct HiddenCheck {
    pub line: u32,
    pub text: String,
    /// Then the text is conditions with `;` between them, which some run must meet in that order.
    pub is_run: bool,
    pub hint: String,
    pub points: f64,
}

impl HiddenCheck {
    /// The line of a constraints file that holds with a hidden property, and fails with a run that still happens.
    pub fn constraint(&self) -> String {
        if !self.is_run {
            return format!("keep {}", self.text);
        }
        let stages = self.text.rsplit(';').map(str::trim).filter(|stage| !stage.is_empty());
        let run = stages.fold(String::new(), |rest, stage| match rest.is_empty() {
            true => format!("({stage})"),
            false => format!("(({stage}) & EX EF {rest})"),
        });
        format!("keep AG !{run}")
    }
}

impl Brief {
    /// `None` if the text is no exercise. The comments are found by their keyword, so they suit any language.
    pub fn read(text: &str) -> Option<Result<Brief, String>> {
        let last = lines::of(text).count() as u32;
        let mut brief = None;
        for (line, text) in lines::numbered_stretches(text) {
            let Some((key, value)) = directive(text) else { continue };
            let brief = brief.get_or_insert_with(|| Brief { points: 1.0, ..Brief::default() });
            // The learner's copy has no secret comments, and must lock the same lines.
            if !SECRET_KEYS.contains(&key) {
                brief.locked.push(line);
            }
            if let Err(fault) = brief.take(key, value, line, last) {
                return Some(Err(format!("Line {line} of the exercise {fault}.")));
            }
        }
        brief.map(|brief| match brief.models.is_empty() || brief.hidden.is_empty() {
            true => Ok(brief),
            false => Err("An exercise that asks for a formula can have no hidden checks.".into()),
        })
    }

    fn take(&mut self, key: &str, value: &str, line: u32, last_line: u32) -> Result<(), &'static str> {
        let list = value.split(',').map(str::trim).filter(|item| !item.is_empty());
        match key {
            "" => self.goal = format!("{} {value}", self.goal).trim().into(),
            "good" | "bad" => self.models.extend(list.map(|name| (name.to_string(), key == "good"))),
            "allow" => {
                for name in list {
                    *self.allowed.named(name)? = true;
                }
            }
            "lock" => {
                for range in list {
                    self.locked.extend(lines(range, last_line).ok_or("should list lines, such as `3-9, 12`")?);
                }
            }
            "hidden" | "run" => {
                let is_run = key == "run";
                self.hidden.push(HiddenCheck { line, text: value.into(), is_run, hint: String::new(), points: 1.0 });
            }
            "hint" => self.hidden.last_mut().ok_or("should follow a `hidden:` or a `run:`")?.hint = value.into(),
            "points" => {
                let points = value.parse().ok().filter(|points| (0.0..1e6).contains(points));
                let worth = self.hidden.last_mut().map_or(&mut self.points, |check| &mut check.points);
                *worth = points.ok_or("should give a number, such as `2` or `0.5`")?;
                self.has_points = true;
            }
            _ => return Err("is not `lock:`, `allow:`, `hidden:`, `run:`, `hint:`, `points:`, `good:` or `bad:`"),
        }
        Ok(())
    }
}

impl Allowed {
    fn named(&mut self, name: &str) -> Result<&mut bool, &'static str> {
        Ok(match &*name.replace(['-', '_'], " ") {
            "fairness" | "assumptions" => &mut self.assumptions,
            "end" | "labels" | "end label" | "end labels" => &mut self.labels,
            "ghost" | "ghosts" => &mut self.ghosts,
            "environment" => &mut self.environment,
            "cause" | "causes" => &mut self.causes,
            _ => return Err("can allow `fairness`, `end labels`, `ghosts`, `environment` or `causes`"),
        })
    }
}

/// The text without its hidden checks. Every line keeps its number, so `lock:` still means the same.
pub fn learners_copy(text: &str) -> String {
    let mut copy = String::new();
    for line in lines::with_ends(text).flat_map(|line| line.split_inclusive(SOFT_BREAKS)) {
        let (Some((before, _)), Some((key, value))) = (line.split_once("@exercise"), directive(line)) else {
            copy += line;
            continue;
        };
        if !SECRET_KEYS.contains(&key) {
            copy += line;
            continue;
        }
        let after = line.rsplit_once(value).map_or("", |(_, after)| after);
        let rest = format!("{before}{after}");
        let is_empty_comment = ["--", "//", "#", "/**/", "<!---->"].contains(&&*rest.replace(char::is_whitespace, ""));
        copy += if is_empty_comment { &line[lines::first(line).len()..] } else { &rest };
    }
    copy
}

/// The key and value of a line such as `-- @exercise lock: 3-9`.
fn directive(line: &str) -> Option<(&str, &str)> {
    let (key, value) = line.split_once("@exercise")?.1.split_once(':')?;
    Some((key.trim(), value.trim().trim_end_matches("*/").trim_end_matches("-->").trim_end()))
}

fn lines(range: &str, last: u32) -> Option<std::ops::RangeInclusive<u32>> {
    let (from, to) = range.split_once(['-', '–']).unwrap_or((range, range));
    let to = if to.trim().is_empty() { last } else { to.trim().parse().ok()? };
    Some(from.trim().parse().ok()?..=to.min(last))
}
