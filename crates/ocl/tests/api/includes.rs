//! Includes, from folders as people name them and from memory.

use std::fs;

use ocl::SessionBuilder;

use super::*;

const USES_VALUE: &str = "kernel void k(global uint* out) { *out = VALUE; }\n";

fn value(builder: SessionBuilder) -> u32 {
    let session = builder.build().unwrap_or_else(|error| panic!("{error}"));
    output_of(&session.kernel("k").unwrap(), &session)
}

#[test]
fn files_build_as_people_save_them() {
    let root = tempfile::Builder::new().prefix("mes noyaux d'été ").tempdir().unwrap();
    let save = |name: &str, text: &[u8]| {
        let path = root.path().join(name);
        fs::create_dir_all(path.parent().unwrap()).unwrap();
        fs::write(&path, text).unwrap();
        path
    };
    let main =
        format!("\u{feff}#include \"sub dir/près.h\"\r\n# include <lib.h> // far\r\n{USES_VALUE}");
    let main = save("main.cl", main.as_bytes());
    save("sub dir/près.h", b"\xEF\xBB\xBF// caf\xE9\r\n#include \"../a.h\"\r\n#define B \\\r\n 20");
    save("a.h", b"#define A 100");
    save("my lib/lib.h", b"#include \"in_memory.h\"\n#define VALUE (A + B + C)\n");
    let builder = || Session::builder().program_file(&main).include_dir(root.path().join("my lib"));
    assert_eq!(value(builder().header("in_memory.h", "#define C 3")), 123);

    save("a.h", b"#if 0\n#include \"my lib/lib.h\"\n#endif\nint broken = ;");
    assert_says(builder().header("in_memory.h", "").build(), &["a.h:4:"]);
    save("a.h", b"");
    assert_says(builder().header("in_memory.h", "#define C 3").build(), &["main.cl:3:"]);
    assert_says(builder().build(), &["lib.h:1:", "in_memory.h"]);
}

#[test]
fn blanks_after_a_backslash_do_not_end_the_line() {
    let choice = "#if 0\n#elif 1 \\ \t\n && 1\n#define VALUE 5\n#endif";
    assert_eq!(value(Session::builder().program_src(choice).program_src(USES_VALUE)), 5);
}

#[test]
fn a_file_past_the_limit_is_refused_whatever_its_line_ends() {
    let file = tempfile::NamedTempFile::new().unwrap();
    fs::write(&file, format!("{:1022}\r\n", "").repeat(65 << 10)).unwrap();
    assert_says(Session::builder().program_file(&file).build(), &["limit"]);
}

#[test]
fn an_include_cycle_is_an_error_that_names_it() {
    let builder =
        Session::builder().program_src("#include \"a.h\"").header("a.h", "#include \"b.h\"");
    assert_says(
        builder.header("b.h", "#include \"a.h\"").build(),
        &["include cycle: a.h -> b.h -> a.h"],
    );
}

#[test]
fn includes_mean_what_they_mean_in_c() {
    let source = r#"
        /* #include "missing.h" */
        #if 0
        #include "guarded.h"
        #include "missing.h"
        #endif
        #include "guarded.h"
        #include "once.h"
        #define NAME first
        #include "template.h"
        #undef NAME
        #define NAME second
        #include "template.h"
        #define VALUE (guarded() + once() + first() + second())
    "#;
    let builder = Session::builder()
        .header(
            "guarded.h",
            "#ifndef G\n#define G\n#include \"once.h\"\nuint guarded() { return 1; }\n#endif",
        )
        .header("once.h", "#pragma once\n#include \"guarded.h\"\nuint once() { return 10; }")
        .header("template.h", "uint NAME() { return 100; }");
    assert_eq!(value(builder.program_src(source).program_src(USES_VALUE)), 211);
}

#[test]
fn a_web_of_headers_stays_small_and_endless_depth_is_refused() {
    let web = |depth: usize| {
        let header = |n: usize| {
            format!(
                "#ifndef H{n}\n#define H{n}\n#include \"{0}.h\"\n#include \"{0}.h\"\n#endif",
                n + 1
            )
        };
        let builder = Session::builder().program_src("#include \"0.h\"").program_src(USES_VALUE);
        let builder =
            (0..depth).fold(builder, |builder, n| builder.header(&format!("{n}.h"), &header(n)));
        builder.header(&format!("{depth}.h"), "#define VALUE 5")
    };
    assert_eq!(value(web(50)), 5);
    assert_says(web(100).build(), &["64 levels"]);
}

#[test]
fn a_header_that_lifts_its_own_guard_is_read_again() {
    let source = "enum { VALUE = 0\n#include \"one.h\"\n#include \"one.h\"\n};";
    let builder =
        Session::builder().header("one.h", "#ifndef IN\n#define IN\n+ 1\n#undef IN\n#endif");
    assert_eq!(value(builder.program_src(source).program_src(USES_VALUE)), 2);
}

#[test]
fn what_a_switched_off_header_includes_is_still_read_later() {
    let source = "#include \"a.h\"\n#include \"b.h\"\n#ifndef VALUE\n#define VALUE 1\n#endif";
    let builder = || {
        Session::builder()
            .header("a.h", "#ifndef A\n#define A\n#include \"b.h\"\n#endif")
            .header("b.h", "#ifndef B\n#define B\n#define VALUE 2\n#endif")
    };
    for builder in [
        builder().define("A", 1),
        builder().build_options("-DA"),
        builder().program_src("#define A"),
        builder().program_src("#ifndef A\n#define A\n#endif"),
    ] {
        assert_eq!(value(builder.program_src(source).program_src(USES_VALUE)), 2);
    }
    // rusticl aborts on a word of one letter among the options.
    let failure = testkit::Failure::Signal(testkit::SIGABRT, "out of range for slice of length 1");
    testkit::expect_failure(&[testkit::Driver::Rusticl], failure, || {
        let builder = builder().build_options("-D A");
        assert_eq!(value(builder.program_src(source).program_src(USES_VALUE)), 2);
        Result::<()>::Ok(())
    });
}

#[test]
fn only_quotes_look_beside_the_including_file_and_they_look_there_first() {
    let (near, far) = (tempfile::tempdir().unwrap(), tempfile::tempdir().unwrap());
    fs::write(near.path().join("main.cl"), format!("#include <v.h>\n{USES_VALUE}")).unwrap();
    fs::write(near.path().join("v.h"), "#define VALUE 1").unwrap();
    fs::write(far.path().join("v.h"), "#define VALUE 2").unwrap();
    let builder = Session::builder().program_file(near.path().join("main.cl"));
    assert_eq!(value(builder.include_dir(far.path())), 2);

    let builder = Session::builder()
        .header("lib/all.h", "#include \"v.h\"")
        .header("lib/v.h", "#define VALUE 3")
        .header("v.h", "#define VALUE 4");
    assert_eq!(value(builder.program_src("#include \"lib/all.h\"").program_src(USES_VALUE)), 3);
}

#[test]
fn headers_in_memory_are_found_as_files_would_be() {
    let source = r#"
        #if __has_include("lib/all.h") && !__has_include(<missing.h>)
        #include "./lib/all.h"
        #else
        #define VALUE 0
        #endif
    "#;
    let builder = Session::builder().header("lib/all.h", "#include \"../v.h\"").include_dir(".");
    let builder = builder.header("v.h", "#define VALUE 3");
    assert_eq!(value(builder.program_src(source).program_src(USES_VALUE)), 3);
}

#[test]
fn a_header_may_include_itself_for_each_type() {
    let header = r#"
        #ifdef T
        + sizeof(T)
        #undef T
        #else
        #define T short
        #include "each.h"
        #define T long
        #include "each.h"
        #endif
    "#;
    let builder = Session::builder().header("each.h", header);
    let builder = builder.program_src("enum { VALUE = 0\n#include \"each.h\"\n};");
    assert_eq!(value(builder.program_src(USES_VALUE)), 10);
}
