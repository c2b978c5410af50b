//! What must not compile, with the compiler's reason, and what every handle must be.

use ocl::*;

/// `TRYBUILD=overwrite` records the messages anew.
#[test]
fn misuse_does_not_compile() {
    trybuild::TestCases::new().compile_fail("tests/proof/refused/*.rs");
}

const _: () = {
    const fn is_a_handle<T: Send + Sync + 'static>() {}
    is_a_handle::<(
        Platform,
        Device,
        Context,
        Queue,
        Session,
        Program,
        Kernel,
        Launch,
        Event,
        UserEvent,
    )>();
    is_a_handle::<(Buffer<f32>, HostVec<f32>, Mapping<f32>, Pending<Vec<f32>>, Error)>();
};
