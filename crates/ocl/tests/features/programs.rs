//! Programs from parts, and without source.

use ocl::{Object, Program, SpecConstant};

use super::*;

/// What the kernel `put` of `program` writes to its one parameter.
fn output(session: &Session, program: &Program) -> u32 {
    let mut out = Buffer::<u32>::zeros(session, 1).unwrap();
    run(program.kernel("put").unwrap().launch().arg(&mut out).global(1)).unwrap();
    out.to_vec().unwrap()[0]
}

fn unit(session: &Session, source: &str) -> Result<Object> {
    let header = "uint six(void); uint seven(void);";
    Program::builder(session.context())
        .header("numbers.h", header)
        .define("SIX", 6)
        .source(source)
        .compile()
}

const MAIN: &str =
    "#include \"numbers.h\"\nkernel void put(global uint* x) { *x = six() * seven(); }";
const SIX: &str = "uint six(void) { return SIX; }";
const SEVEN: &str = "uint seven(void) { return 7; }";

#[test]
fn units_are_linked_into_a_checked_program() {
    let session = session();
    let [main, six, seven] = [MAIN, SIX, SEVEN].map(|source| unit(&session, source).unwrap());
    let program = Program::link(session.context(), &[&main, &six, &seven], "").unwrap();
    assert_eq!(output(&session, &program), 42);
    let floats = Buffer::<f32>::zeros(&session, 1).unwrap();
    assert_says(
        run(program.kernel("put").unwrap().launch().arg(&floats).global(1)),
        &["global uint* x"],
    );
    let sealed = Program::builder(session.context()).binary(&program.binaries().unwrap()[0]);
    assert_eq!(output(&session, &sealed.build().unwrap()), 42);
}

#[test]
fn a_library_serves_a_program() {
    let session = session();
    let [main, six, seven] = [MAIN, SIX, SEVEN].map(|source| unit(&session, source).unwrap());
    let library = Object::library(session.context(), &[&six, &seven], "").unwrap();
    let program = Program::link(session.context(), &[&main, &library], "").unwrap();
    assert_eq!(output(&session, &program), 42);
}

#[test]
fn a_bad_unit_has_its_log_and_a_foreign_one_is_refused() {
    let session = session();
    assert_says(unit(&session, "\nuint f(void) { return undeclared; }"), &["undeclared", ":2:"]);
    let foreign = unit(&super::session(), SIX).unwrap();
    assert_says(Program::link(session.context(), &[&foreign], ""), &["another context"]);
    assert_says(Program::link(session.context(), &[], ""), &["no object to link"]);
}

#[test]
fn an_undefined_function_fails_the_link() {
    // Oclgrind links the program, and crashes on its kernels.
    let failure = Failure::Signal(testkit::SIGSEGV, "Undefined external function: six");
    expect_failure(&[Driver::Oclgrind], failure, || {
        let session = session();
        let linked = Program::link(session.context(), &[&unit(&session, MAIN)?], "");
        assert_says(linked, &["LINK_PROGRAM_FAILURE"]);
        Result::<()>::Ok(())
    });
}

/// SPIR-V for `kernel void put(global uint* x) { *x = A * B; }`, where `A` is specialisation
/// constant 1 and by default 2, and `B` is constant 2 and by default 3.
fn spir_v() -> Vec<u8> {
    let [uint, void, pointer, signature, a, b, put, x, label, product, bound] =
        std::array::from_fn(|n| n as u32 + 1);
    let instructions: &[(u32, &[u32])] = &[
        (17, &[4]),                                     // Capability Addresses
        (17, &[6]),                                     // Capability Kernel
        (14, &[2, 2]),                                  // MemoryModel Physical64 OpenCL
        (15, &[6, put, u32::from_le_bytes(*b"put\0")]), // EntryPoint
        (71, &[a, 1, 1]),                               // Decorate SpecId
        (71, &[b, 1, 2]),                               // Decorate SpecId
        (21, &[uint, 32, 0]),                           // TypeInt
        (19, &[void]),                                  // TypeVoid
        (32, &[pointer, 5, uint]),                      // TypePointer CrossWorkgroup
        (33, &[signature, void, pointer]),              // TypeFunction
        (50, &[uint, a, 2]),                            // SpecConstant
        (50, &[uint, b, 3]),                            // SpecConstant
        (54, &[void, put, 0, signature]),               // Function
        (55, &[pointer, x]),                            // FunctionParameter
        (248, &[label]),                                // Label
        (132, &[uint, product, a, b]),                  // IMul
        (62, &[x, product]),                            // Store
        (253, &[]),                                     // Return
        (56, &[]),                                      // FunctionEnd
    ];
    let words = instructions.iter().flat_map(|(opcode, operands)| {
        [&[(operands.len() as u32 + 1) << 16 | opcode], *operands].concat()
    });
    [0x0723_0203, 0x1_0000, 0, bound, 0]
        .into_iter()
        .chain(words)
        .flat_map(u32::to_le_bytes)
        .collect()
}

#[test]
fn spir_v_runs_with_its_constants_specialised() {
    let session = session();
    // SAFETY: the module is valid.
    let build =
        |constants: &[_]| unsafe { Program::from_il(session.context(), &spir_v(), constants, "") };
    let Some(plain) = given(&session, Feature::Il, build(&[])) else { return };
    assert_eq!(output(&session, &plain), 6);
    assert_eq!(output(&session, &build(&[SpecConstant::new(2, 21u32)]).unwrap()), 42);
    assert_says(build(&[SpecConstant::new(9, 1u32)]), &["constant 9 of 4 bytes"]);
}

#[test]
fn a_bare_binary_runs_again() -> Result<()> {
    let session = session_with("kernel void put(global uint* x) { *x = 42; }");
    let (context, binaries) = (session.context(), session.program().driver_binaries()?);
    // SAFETY: the driver has just made them.
    let load =
        |binaries: &[Vec<u8>]| unsafe { Program::from_driver_binaries(context, binaries, "") };
    assert_eq!(output(&session, &load(&binaries)?), 42);
    assert_says(load(&[]), &["expected 1", "given 0"]);
    Ok(())
}

#[test]
fn an_unlisted_built_in_kernel_is_refused_with_the_list() {
    let session = session();
    let (device, unknown) =
        (session.queue().device(), Program::built_in(session.context(), &["?"]));
    if device.supports(Feature::BuiltInKernels) {
        assert_says(
            unknown,
            &["\"?\"", device.built_in_kernels().unwrap().split(';').next().unwrap()],
        );
    } else {
        assert_lacks(unknown, Feature::BuiltInKernels);
    }
}

#[test]
fn a_built_in_kernel_runs() {
    // PoCL's packages lack the source of its built-in kernels.
    expect_failure(Driver::POCL, Failure::Error("CL_BUILD_PROGRAM_FAILURE"), || {
        let session = session();
        let program = Program::built_in(session.context(), &["pocl.add.i8"]);
        if !session.queue().device().supports(Feature::BuiltInKernels) {
            assert_lacks(program, Feature::BuiltInKernels);
            return Ok(());
        }
        let [a, b, sum] = [1i8, 2, 0].map(|n| Buffer::from_slice(&session, &[n; 4]).unwrap());
        run(program?.kernel("pocl.add.i8")?.launch().arg(&a).arg(&b).arg(&sum).global(4))?;
        assert_eq!(sum.to_vec()?, [3; 4]);
        Result::<()>::Ok(())
    });
}

#[test]
fn opencl_1_1_has_no_linker() {
    of_version("1.1").run(|| assert_lacks(unit(&session(), SIX), Feature::Linker));
}
