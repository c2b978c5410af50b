//! A program's source as one text, with its defines and includes written in.
//!
//! The library follows includes itself. That makes folders with spaces and headers in memory work
//! on every driver, and shows the cache and [`Outline`] all that the compiler will see.

mod expand;
mod lex;
mod outline;

use std::hash::{BuildHasher, RandomState};

pub(super) use outline::Outline;

use super::Recipe;
use crate::Result;

/// The most bytes of source, with all includes.
const MAX_BYTES: usize = 64 << 20;
/// The deepest nesting of includes.
const MAX_DEPTH: usize = 64;

/// Why a program's source could not be put together.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
#[allow(missing_docs, reason = "each message says what its fields are")]
pub enum SourceError {
    /// The source, with its includes, is too large.
    #[error("{file} takes the source past the limit of {MAX_BYTES} bytes")]
    TooLarge { file: String },
    /// Includes nest too deeply.
    #[error("{file} is included past the limit of {MAX_DEPTH} levels")]
    TooDeep { file: String },
    /// A source holds a zero byte, as binaries and UTF-16 do.
    #[error("{file} holds a zero byte; OpenCL C source must be UTF-8 text")]
    NotText { file: String },
    /// A define would not be one macro.
    #[error(
        "cannot define {name:?} as {value:?}: the name must be an identifier, and the value one complete line"
    )]
    Define { name: String, value: String },
}

#[derive(Default)]
pub(super) struct Source {
    text: String,
    /// Each `#line` directive of the text.
    origins: Vec<Origin>,
    external_inputs: ExternalInputs,
}

/// What the compiler may read besides the text.
#[derive(Clone, Copy, Default)]
pub(super) struct ExternalInputs {
    pub(super) reads_files: bool,
    pub(super) reads_clock: bool,
}

impl ExternalInputs {
    fn scan_code(&mut self, code: &str) {
        // A digraph or a trigraph can spell the `#` of an include.
        self.reads_files |= ["__has_include", "%:", "??="].iter().any(|it| code.contains(it));
        self.reads_clock |= code.contains("__DATE__") || code.contains("__TIME");
    }

    /// A line splice inside a word can hide any directive or macro.
    fn scan_splices(&mut self, text: &str) {
        self.reads_files |= text.match_indices("\\\n").any(|(index, splice)| {
            text[..index].ends_with(lex::is_word)
                && text[index + splice.len()..].starts_with(lex::is_word)
        });
    }

    pub(super) fn scan_options(&mut self, options: &str) {
        const FILE_OPTIONS: [&str; 4] = ["-include", "--include", "-imacros", "@"];
        let names_file = |word: &str| FILE_OPTIONS.iter().any(|option| word.starts_with(option));
        self.reads_files |= options.split_whitespace().any(names_file);
        self.scan_code(options);
    }
}

/// Line `at` of the text is `line` of `file`.
struct Origin {
    at: usize,
    file: String,
    line: usize,
}

impl Source {
    pub(super) fn assemble(recipe: &Recipe) -> Result<Self> {
        let mut source = expand::expand(recipe)?;
        if source.external_inputs.reads_files || source.external_inputs.reads_clock {
            // Mesa keys its own cache on the text alone, so the text must be new each time.
            source.text += &format!("// {:016x}\n", RandomState::new().hash_one(()));
        }
        Ok(source)
    }

    pub(super) fn text(&self) -> &str {
        &self.text
    }

    /// The name of its first file.
    pub(super) fn name(&self) -> &str {
        self.origins.first().map_or("", |origin| &origin.file)
    }

    /// Whether the text is all that the compiler will read.
    pub(super) fn is_complete(&self) -> bool {
        !self.external_inputs.reads_files
    }

    pub(super) fn external_inputs(&self) -> ExternalInputs {
        self.external_inputs
    }

    /// Puts the user's files and lines into the log of a compiler that ignores `#line`: NVIDIA's
    /// or Oclgrind's, known by what it calls the text.
    pub(super) fn locate(&self, log: &str) -> String {
        let mut names = vec!["<kernel>", "input.cl"];
        names.retain(|name| self.origins.iter().all(|origin| origin.file != *name));
        let located = |message: &str| {
            let (at, rest) = names
                .iter()
                .find_map(|name| message.strip_prefix(name)?.strip_prefix(':'))?
                .split_once(':')?;
            let at: usize = at.parse().ok()?;
            let origin =
                self.origins[..self.origins.partition_point(|origin| origin.at <= at)].last()?;
            Some(format!("{}:{}:{rest}", origin.file, origin.line + at - origin.at))
        };
        log.split_inclusive('\n').map(|line| located(line).unwrap_or_else(|| line.into())).collect()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn lines_of_the_whole_text_are_traced_to_their_files() {
        let mut recipe = Recipe::default();
        recipe.defines.push(("N".into(), "1".into()));
        recipe.headers.push(("a.h".into(), "\n/* two\nlines */\nin_header".into()));
        recipe.add_text("first\n#include \"a.h\" /* and\nmore */\nin_source");
        let source = Source::assemble(&recipe).unwrap();
        let locate = |word| {
            let at = source.text().lines().position(|line| line == word).unwrap() + 1;
            source.locate(&format!("<kernel>:{at}:5: error"))
        };
        assert_eq!(locate("first"), "<source>:1:5: error");
        assert_eq!(locate("in_header"), "a.h:4:5: error");
        assert_eq!(locate("in_source"), "<source>:4:5: error");
    }
}
