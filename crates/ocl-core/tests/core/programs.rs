//! Every way to a program.

use std::slice::from_ref;

use ocl_core::*;
use testkit::Driver;

use crate::rig::{BASIC, Rig, status};

#[test]
fn bad_source_leaves_a_log() {
    let rig = Rig::new();
    let program =
        Program::with_source(&rig.context, "kernel void k() { undeclared = 1; }").unwrap();
    assert_eq!(status(program.build(from_ref(&rig.device), "")), Status::BUILD_PROGRAM_FAILURE);
    assert_eq!(program.build_status(&rig.device), Ok(BuildStatus::Error));
    assert!(program.build_log(&rig.device).unwrap().contains("undeclared"));
}

#[test]
fn text_that_c_would_cut_short_is_refused() {
    let rig = Rig::new();
    let error = Program::with_source(&rig.context, "ab\0c").unwrap_err();
    assert_eq!(error.to_string(), "the program's source has a zero byte at position 2");
}

#[test]
fn kernels_are_found_by_name_and_outlive_their_program() {
    let rig = Rig::new();
    let program = rig.program(BASIC, "");
    assert_eq!(status(Kernel::new(&program, "subtract")), Status::INVALID_KERNEL_NAME);
    let kernels = Kernel::all(&program).unwrap();
    drop(program);
    let mut names: Vec<_> = kernels.iter().map(|kernel| kernel.function_name().unwrap()).collect();
    names.sort();
    assert_eq!(names, ["add", "reverse"]);
    // SAFETY: the kernel is live, and only this thread uses it.
    let shared = unsafe { Kernel::from_raw(kernels[0].as_raw()) }.unwrap();
    drop(kernels);
    rig.check_add(&shared.program().unwrap());
}

#[test]
fn a_binary_runs_again() {
    let rig = Rig::new();
    let binaries = rig.program(BASIC, "").binaries().unwrap();
    // SAFETY: the driver has just made it.
    let program =
        unsafe { Program::with_binaries(&rig.context, &[(&rig.device, &binaries[0])]) }.unwrap();
    program.build(&[], "").unwrap();
    rig.check_add(&program);
}

#[test]
fn units_with_headers_are_compiled_and_linked() {
    let rig = Rig::new();
    let source = |text| Program::with_source(&rig.context, text).unwrap();
    let header = source("uint sum(uint a, uint b);");
    let library = source("uint sum(uint a, uint b) { return a + b; }");
    let main = source(
        "#include \"sum.h\"\nkernel void add(global uint* x, uint n) { x += get_global_id(0); *x = sum(*x, n); }",
    );
    if rig.given(Feature::Linker, main.compile(&[], "", &[("sum.h", &header)])).is_none() {
        return;
    }
    library.compile(&[], "", &[]).unwrap();
    rig.check_add(&Program::link(&rig.context, &[], "", &[&main, &library]).unwrap());
}

#[test]
fn an_undefined_function_fails_the_link() {
    let rig = Rig::new();
    let source = "void absent(void); kernel void k() { absent(); }";
    let unit = Program::with_source(&rig.context, source).unwrap();
    if rig.given(Feature::Linker, unit.compile(&[], "", &[])).is_some() {
        let linked = Program::link(&rig.context, &[], "", &[&unit]);
        if Driver::current() == Driver::Oclgrind {
            assert!(linked.is_ok(), "Oclgrind no longer links despite an undefined function");
        } else {
            assert!(matches!(linked, Err(Error::Link { .. })), "{linked:?}");
        }
    }
}

/// SPIR-V for `kernel void put(global uint* x) { *x = 7; }`, where 7 is specialisation constant 1.
fn spir_v() -> Vec<u32> {
    let [uint, void, pointer, signature, seven, put, x, label, bound] = [1, 2, 3, 4, 5, 6, 7, 8, 9];
    let instructions: [(u32, &[u32]); 16] = [
        (17, &[4]),                                     // Capability Addresses
        (17, &[6]),                                     // Capability Kernel
        (14, &[2, 2]),                                  // MemoryModel Physical64 OpenCL
        (15, &[6, put, u32::from_le_bytes(*b"put\0")]), // EntryPoint
        (71, &[seven, 1, 1]),                           // Decorate SpecId
        (21, &[uint, 32, 0]),                           // TypeInt
        (19, &[void]),                                  // TypeVoid
        (32, &[pointer, 5, uint]),                      // TypePointer CrossWorkgroup
        (33, &[signature, void, pointer]),              // TypeFunction
        (50, &[uint, seven, 7]),                        // SpecConstant
        (54, &[void, put, 0, signature]),               // Function
        (55, &[pointer, x]),                            // FunctionParameter
        (248, &[label]),                                // Label
        (62, &[x, seven]),                              // Store
        (253, &[]),                                     // Return
        (56, &[]),                                      // FunctionEnd
    ];
    let mut words = vec![0x0723_0203, 0x1_0000, 0, bound, 0];
    for (opcode, operands) in instructions {
        words.push((operands.len() as u32 + 1) << 16 | opcode);
        words.extend(operands);
    }
    words
}

#[test]
fn spir_v_runs_with_its_constant_specialised() {
    let rig = Rig::new();
    // SAFETY: the module is valid.
    let program = unsafe { Program::with_il(&rig.context, bytemuck::cast_slice(&spir_v())) };
    let Some(program) = rig.given(Feature::Il, program) else {
        return;
    };
    let specialised = program.set_specialization_constant(1, &42_u32.to_ne_bytes());
    let expected = rig.given(Feature::OpenCl22, specialised).map_or(7, |()| 42);
    program.build(&[], "").unwrap();
    let x = rig.buffer(&[0]);
    // SAFETY: the one item writes the one value.
    unsafe { rig.launch(&Kernel::new(&program, "put").unwrap(), &[KernelArg::Mem(&x)], 1) };
    assert_eq!(rig.read(&x), [expected]);
}

#[test]
fn only_a_listed_built_in_kernel_makes_a_program() {
    let rig = Rig::new();
    let listed = rig.device.built_in_kernels().unwrap_or_default();
    let name = listed.split(';').next().unwrap();
    let program = Program::with_built_in_kernels(&rig.context, from_ref(&rig.device), &[name]);
    if let Some(program) = rig.given(Feature::BuiltInKernels, program) {
        assert_eq!(program.context(), Ok(rig.context.clone()));
        let unknown = Program::with_built_in_kernels(&rig.context, from_ref(&rig.device), &["?"]);
        assert_eq!(status(unknown), Status::INVALID_VALUE);
    }
}

#[test]
fn an_unloaded_compiler_comes_back() {
    let rig = Rig::new();
    rig.given(Feature::OpenCl12, rig.context.platform().unload_compiler());
    rig.check_add(&rig.program(BASIC, ""));
}
