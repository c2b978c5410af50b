//! Writing includes into the text that includes them.
//!
//! Conditions are not evaluated. Every include that can be found is written in, where the
//! compiler will skip it if it would have skipped the directive.

use std::collections::HashMap;
use std::fmt::Write;
use std::fs::File;
use std::io::Read;
use std::path::{Component, Path, PathBuf};

use super::lex::{self, code_only, directive, lines, tokens};
use super::{MAX_BYTES, MAX_DEPTH, Origin, Source, SourceError};
use crate::program::recipe::{Recipe, Unit};
use crate::{Error, Result};

pub(super) fn expand(recipe: &Recipe) -> Result<Source> {
    let mut expander = Expander {
        recipe,
        source: Source::default(),
        lines: 0,
        open: Vec::new(),
        settled: HashMap::new(),
        definers: HashMap::new(),
        scopes: vec![Vec::new()],
        once: Vec::new(),
    };
    for (name, value) in &recipe.defines {
        expander.define(name, value)?;
    }
    for (n, unit) in recipe.units.iter().enumerate() {
        let text = match unit {
            Unit::Text(text) if recipe.units.len() == 1 => Text::in_memory("<source>", text),
            Unit::Text(text) => Text::in_memory(&format!("<source {}>", n + 1), text),
            Unit::File(path) => Text::read(path)?,
        };
        expander.add(&text)?;
    }
    recipe.options.iter().for_each(|options| expander.source.external_inputs.scan_options(options));
    Ok(expander.source)
}

/// One file or string of source.
struct Text {
    /// As messages show it.
    name: String,
    /// The same for every way of naming one file.
    identity: PathBuf,
    is_file: bool,
    text: String,
}

impl Text {
    fn in_memory(name: &str, text: &str) -> Self {
        let text = text.trim_start_matches('\u{feff}').replace("\r\n", "\n").replace('\r', "\n");
        // Compilers splice lines even where blanks follow the backslash.
        let lines = text.split('\n').map(|line| match line.trim_end_matches([' ', '\t']) {
            spliced if spliced.ends_with('\\') => spliced,
            _ => line,
        });
        let text = lines.collect::<Vec<_>>().join("\n");
        Self { name: name.into(), identity: name.into(), is_file: false, text }
    }

    fn read(path: &Path) -> Result<Self> {
        let mut bytes = Vec::new();
        let read = File::open(path)
            .and_then(|file| file.take(MAX_BYTES as u64 + 1).read_to_end(&mut bytes));
        read.map_err(|source| Error::Io { path: path.into(), source })?;
        if bytes.len() > MAX_BYTES {
            // What was read is cut short, and might fit once its line ends are made plain.
            return Err(SourceError::TooLarge { file: path.display().to_string() }.into());
        }
        let text = Self::in_memory(&path.to_string_lossy(), &String::from_utf8_lossy(&bytes));
        Ok(Self {
            identity: path.canonicalize().unwrap_or_else(|_| path.into()),
            is_file: true,
            ..text
        })
    }
}

struct Expander<'r> {
    recipe: &'r Recipe,
    source: Source,
    /// Line breaks in the text so far.
    lines: usize,
    /// The includes that lead here: identity and name.
    open: Vec<(PathBuf, String)>,
    /// Guarded files that have surely been included by now, with their macros. Leaving them out
    /// keeps a web of headers from growing exponentially.
    settled: HashMap<PathBuf, String>,
    /// The macros so far, each with its file if only one file defines it.
    definers: HashMap<String, Option<PathBuf>>,
    /// For each open condition, the files that are settled only inside it.
    scopes: Vec<Vec<PathBuf>>,
    /// The files with `#pragma once`, which get a guard named after their position here.
    once: Vec<PathBuf>,
}

impl Expander<'_> {
    fn push(&mut self, text: &str) {
        self.source.text.push_str(text);
        self.lines += text.matches('\n').count();
    }

    fn define(&mut self, name: &str, value: &str) -> Result<(), SourceError> {
        let line = format!("#define {name} {value}\n");
        let is_name =
            name.chars().all(lex::is_word) && name.starts_with(|c: char| !c.is_ascii_digit());
        // A final backslash or an open comment would swallow the line break.
        if !is_name
            || value.contains(['\n', '\r', '\0'])
            || value.trim_end().ends_with('\\')
            || !code_only(&line).ends_with('\n')
        {
            return Err(SourceError::Define { name: name.into(), value: value.into() });
        }
        self.source.external_inputs.scan_code(&code_only(&line));
        self.push(&line);
        self.definers.insert(name.into(), None);
        Ok(())
    }

    fn note_definer(&mut self, name: &str, file: &Text) {
        let only = self.definers.entry(name.into()).or_insert_with(|| Some(file.identity.clone()));
        only.take_if(|only| *only != file.identity);
    }

    /// Whether nothing but `file` can have defined its guard, and so switched it off.
    fn owns(&self, file: &Text, guard: &str) -> bool {
        self.definers.get(guard).is_none_or(|only| only.as_ref() == Some(&file.identity))
            && !self.recipe.options.iter().any(|options| options.contains(guard))
    }

    /// Tells the compiler, and [`Source::locate`], where the next line is from.
    fn resume(&mut self, file: &Text, line: usize) {
        // The first break ends a last line that lacks one; the second, one that is spliced.
        let gap = if self.source.text.ends_with('\n') && !self.source.text.ends_with("\\\n") {
            ""
        } else {
            "\n\n"
        };
        self.push(&format!("{gap}#line {line} {}\n", quoted(&file.name)));
        self.source.origins.push(Origin { at: self.lines + 1, file: file.name.clone(), line });
    }

    fn add(&mut self, file: &Text) -> Result<()> {
        let name = || file.name.clone();
        if self.source.text.len() + file.text.len() > MAX_BYTES {
            return Err(SourceError::TooLarge { file: name() }.into());
        } else if self.open.len() > MAX_DEPTH {
            return Err(SourceError::TooDeep { file: name() }.into());
        } else if file.text.contains('\0') {
            return Err(SourceError::NotText { file: name() }.into());
        }
        let code = code_only(&file.text);
        self.source.external_inputs.scan_code(&code);
        self.source.external_inputs.scan_splices(&file.text);

        let once =
            code.lines().filter_map(directive).any(is_pragma_once).then(|| self.once_guard(file));
        let written_guard = guard_of(&code);
        if let Some(guard) = &once {
            self.push(&format!("#ifndef {guard}\n#define {guard}\n"));
        }
        // Settled before its lines are read, since they may include it or lift its guard.
        let guard = once.clone().or(written_guard.map(Into::into));
        if let (Some(guard), Some(scope)) = (guard, self.scopes.last_mut()) {
            scope.push(file.identity.clone());
            self.settled.insert(file.identity.clone(), guard);
        }
        self.open.push((file.identity.clone(), name()));
        self.add_lines(file, &code, written_guard.is_some_and(|guard| self.owns(file, guard)))?;
        self.open.pop();
        self.push(if once.is_some() { "\n\n#endif\n" } else { "\n\n" });
        Ok(())
    }

    fn add_lines(&mut self, file: &Text, code: &str, owns_guard: bool) -> Result<()> {
        self.resume(file, 1);
        // Such a guard's condition holds whenever the file matters, so it opens no scope.
        let (mut line, mut depth, unscoped) = (1, 0, usize::from(owns_guard));
        for range in lines(code) {
            let written = &file.text[range.clone()];
            line += written.matches('\n').count();
            let found = directive(&code[range]);
            match found {
                Some(("include", rest)) => self.include(file, written, rest)?,
                Some(("if" | "elif", _)) => self.push(&self.answer_has_include(file, written)?),
                Some(pragma) if is_pragma_once(pragma) => {}
                _ => self.push(written),
            }
            let Some((name, rest)) = found else { continue };
            if matches!(name, "elif" | "else" | "endif") && depth > 0 {
                if depth > unscoped {
                    self.scopes
                        .pop()
                        .iter()
                        .flatten()
                        .for_each(|file| _ = self.settled.remove(file));
                }
                depth -= 1;
            }
            if matches!(name, "if" | "ifdef" | "ifndef" | "elif" | "else") {
                depth += 1;
                if depth > unscoped {
                    self.scopes.push(Vec::new());
                }
            }
            match name {
                "define" => tokens(rest).take(1).for_each(|(_, it)| self.note_definer(it, file)),
                "undef" => self.settled.retain(|_, guard| guard != rest.trim()),
                "include_next" | "import" | "embed" => {
                    self.source.external_inputs.reads_files = true
                }
                // The compiler does not see a `#line` in a branch that it skips.
                "include" | "pragma" | "elif" | "else" | "endif" => self.resume(file, line),
                _ => {}
            }
        }
        Ok(())
    }

    /// `rest` is the code after `#include` on the line that is `written`.
    fn include(&mut self, from: &Text, written: &str, rest: &str) -> Result<()> {
        let Some((file, _)) = self.find(&written[written.len() - rest.len()..], from)? else {
            self.source.external_inputs.reads_files = true;
            self.push(written);
            return Ok(());
        };
        // A file may include itself once, as one does for each of several types.
        let mut opened = (0..self.open.len()).filter(|at| self.open[*at].0 == file.identity);
        match opened.nth(1) {
            _ if self.settled.contains_key(&file.identity) => {}
            None => self.add(&file)?,
            Some(at) => {
                let names: Vec<&str> =
                    self.open[at..].iter().map(|(_, name)| name.as_str()).collect();
                let cycle = format!("include cycle: {} -> {}", names.join(" -> "), file.name);
                self.push(&format!("#error {}\n", quoted(&cycle)));
            }
        }
        Ok(())
    }

    /// `line`, with 1 for each `__has_include` of a file that the compiler might not find.
    fn answer_has_include(&self, from: &Text, line: &str) -> Result<String> {
        let mut parts = line.split("__has_include");
        let mut answered = String::from(parts.next().unwrap_or_default());
        for part in parts {
            let operand = part.trim_start().strip_prefix('(').unwrap_or_default().trim_start();
            match self.find(operand, from)? {
                Some((_, rest)) => answered.extend(["(1", rest]),
                None => answered.extend(["__has_include", part]),
            }
        }
        Ok(answered)
    }

    /// The file that is named, in quotes or angle brackets, at the start of `operand`; and the rest.
    fn find<'t>(&self, operand: &'t str, from: &Text) -> Result<Option<(Text, &'t str)>> {
        let named = [('"', '"'), ('<', '>')]
            .iter()
            .find_map(|(open, close)| operand.strip_prefix(*open)?.split_once(*close));
        let Some((name, rest)) = named else { return Ok(None) };
        let file = self.search(name, operand.starts_with('"').then_some(from))?;
        Ok(file.map(|file| (file, rest)))
    }

    /// Looks in memory and then on disk; in both, first `beside` the file that has `name` in quotes.
    fn search(&self, name: &str, beside: Option<&Text>) -> Result<Option<Text>> {
        let near = |is_file| {
            let from = beside.filter(|from| from.is_file == is_file)?;
            Some(Path::new(&from.name).with_file_name(name))
        };
        let header = |path: PathBuf| {
            let wanted = folded(&path);
            self.recipe.headers.iter().rfind(|it| folded(it.0.as_ref()) == wanted)
        };
        if let Some((name, text)) = near(false).into_iter().chain([name.into()]).find_map(header) {
            return Ok(Some(Text::in_memory(name, text)));
        }
        let first = near(true).or_else(|| Path::new(name).is_absolute().then(|| name.into()));
        let mut paths =
            first.into_iter().chain(self.recipe.include_dirs.iter().map(|dir| dir.join(name)));
        paths.find(|path| path.is_file()).map(|path| Text::read(&path)).transpose()
    }

    fn once_guard(&mut self, file: &Text) -> String {
        let known = self.once.iter().position(|known| *known == file.identity);
        let n = known.unwrap_or_else(|| {
            self.once.push(file.identity.clone());
            self.once.len() - 1
        });
        format!("OCL_ONCE_{n}")
    }
}

/// The parts of `path` with `.` and `..` worked out, as no file system will for headers in memory.
fn folded(path: &Path) -> Vec<Component<'_>> {
    let mut parts = Vec::new();
    for part in path.components() {
        match (parts.last(), part) {
            (_, Component::CurDir) => {}
            (Some(Component::Normal(_)), Component::ParentDir) => _ = parts.pop(),
            _ => parts.push(part),
        }
    }
    parts
}

fn is_pragma_once((name, rest): (&str, &str)) -> bool {
    name == "pragma" && rest.trim() == "once"
}

/// The macro `G`, if all of `code` is within `#ifndef G`, `#define G` and one `#endif`.
fn guard_of(code: &str) -> Option<&str> {
    let mut lines = code.lines().filter(|line| !line.trim().is_empty());
    let (test, definition) = (directive(lines.next()?)?, directive(lines.next()?)?);
    let guard = tokens(definition.1).next().filter(|_| definition.0 == "define")?.1;
    let condition: Vec<&str> =
        tokens(test.1).map(|(_, token)| token).filter(|t| !["(", ")"].contains(t)).collect();
    let is_guard = match test.0 {
        "ifndef" => condition == [guard],
        name => name == "if" && condition == ["!", "defined", guard],
    };
    let mut depth = is_guard.then_some(1)?;
    for line in lines {
        match directive(line).map(|(name, _)| name) {
            _ if depth == 0 => return None,
            Some("if" | "ifdef" | "ifndef") => depth += 1,
            Some("elif" | "else") if depth == 1 => return None,
            Some("endif") => depth -= 1,
            _ => {}
        }
    }
    Some(guard)
}

/// `text` as a C string literal.
fn quoted(text: &str) -> String {
    let mut literal = String::from('"');
    for c in text.chars() {
        _ = match c {
            '"' | '\\' | '?' => write!(literal, "\\{c}"),
            _ if c.is_ascii_control() => write!(literal, "\\{:03o}", c as u32),
            _ => write!(literal, "{c}"),
        };
    }
    literal + "\""
}
