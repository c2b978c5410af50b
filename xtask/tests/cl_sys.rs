//! `cl-sys` was written by other people from the C headers, so it is an independent check of what
//! we generate from the registry. Both crates are compared as source, which links nothing.

use std::collections::BTreeMap;
use std::path::{Path, PathBuf};
use std::process::Command;

use syn::{BinOp, Expr, ForeignItem, GenericArgument, Item, Lit, PathArguments, ReturnType, Type};

/// The declarations of a crate, by name.
#[derive(Default)]
struct Bindings {
    constants: BTreeMap<String, Expr>,
    aliases: BTreeMap<String, Type>,
    structs: BTreeMap<String, Vec<Type>>,
    functions: BTreeMap<String, (Vec<Type>, ReturnType)>,
}

impl Bindings {
    fn read(folder: &Path, files: &[&str]) -> Self {
        let mut bindings = Self::default();
        for file in files {
            let source = std::fs::read_to_string(folder.join("src").join(file)).unwrap();
            syn::parse_file(&source).unwrap().items.into_iter().for_each(|item| bindings.add(item));
        }
        bindings
    }

    fn add(&mut self, item: Item) {
        match item {
            Item::Const(item) => drop(self.constants.insert(item.ident.to_string(), *item.expr)),
            Item::Struct(item) => {
                let fields = item.fields.into_iter().map(|field| field.ty);
                self.structs.insert(item.ident.to_string(), fields.collect());
            }
            Item::Type(item) => match (item.ident.to_string().strip_suffix("_fn"), *item.ty) {
                (Some(name), Type::FnPtr(function)) => {
                    let inputs = function.inputs.into_iter().map(|input| input.ty);
                    self.functions.insert(name.into(), (inputs.collect(), function.output));
                }
                (_, other) => drop(self.aliases.insert(item.ident.to_string(), other)),
            },
            Item::ForeignMod(block) => {
                for item in block.items {
                    let ForeignItem::Fn(syn::ForeignItemFn { sig, .. }) = item else {
                        continue;
                    };
                    let inputs = sig.inputs.into_iter().filter_map(|input| match input {
                        syn::FnArg::Typed(input) => Some(*input.ty),
                        syn::FnArg::Receiver(_) => None,
                    });
                    self.functions.insert(sig.ident.to_string(), (inputs.collect(), sig.output));
                }
            }
            // Our `handle!(cl_mem = *mut _cl_mem)`, which `cl-sys` declares as a `void*`.
            Item::Macro(item) if item.mac.path.is_ident("handle") => {
                let name = item.mac.tokens.into_iter().next().unwrap().to_string();
                self.aliases.insert(name, syn::parse_quote!(*mut c_void));
            }
            _ => {}
        }
    }

    /// The value of an integer constant.
    fn value(&self, expr: &Expr) -> Option<i128> {
        match expr {
            Expr::Lit(syn::ExprLit { lit: Lit::Int(number), .. }) => number.base10_parse().ok(),
            Expr::Unary(negated) => Some(-self.value(&negated.expr)?),
            Expr::Paren(inner) => self.value(&inner.expr),
            Expr::Path(name) => {
                self.value(self.constants.get(&name.path.get_ident()?.to_string())?)
            }
            Expr::Binary(shift) if matches!(shift.op, BinOp::Shl(_)) => {
                Some(self.value(&shift.left)? << self.value(&shift.right)?)
            }
            _ => None,
        }
    }

    /// A type with every alias resolved, and without `const`, which is no part of the ABI.
    fn spell(&self, ty: &Type) -> String {
        match ty {
            Type::Ptr(to) => format!("*{}", self.spell(&to.elem)),
            Type::FnPtr(f) => self.signature(f.inputs.iter().map(|input| &input.ty), &f.output),
            Type::Path(path) => {
                let last = path.path.segments.last().unwrap();
                if let PathArguments::AngleBracketed(option) = &last.arguments
                    && let GenericArgument::Type(function) = &option.args[0]
                {
                    return self.spell(function);
                }
                match &*last.ident.to_string() {
                    "size_t" => "usize".into(),
                    "intptr_t" => "isize".into(),
                    "c_int" => "i32".into(),
                    "c_uint" => "u32".into(),
                    "c_uchar" => "u8".into(),
                    name => self.aliases.get(name).map_or(name.into(), |ty| self.spell(ty)),
                }
            }
            _ => "?".into(),
        }
    }

    fn signature<'a>(
        &self,
        inputs: impl IntoIterator<Item = &'a Type>,
        output: &ReturnType,
    ) -> String {
        let inputs: Vec<_> = inputs.into_iter().map(|input| self.spell(input)).collect();
        match output {
            ReturnType::Default => format!("({})", inputs.join(", ")),
            ReturnType::Type(_, output) => {
                format!("({}) -> {}", inputs.join(", "), self.spell(output))
            }
        }
    }

    /// Each declaration in a form that is equal where C's are.
    fn facts(&self) -> BTreeMap<&str, String> {
        let constants = self
            .constants
            .iter()
            .filter_map(|(name, expr)| Some((name, self.value(expr)?.to_string())));
        let aliases = self.aliases.iter().map(|(name, ty)| (name, self.spell(ty)));
        let structs = self
            .structs
            .iter()
            .map(|(name, fields)| (name, self.signature(fields, &ReturnType::Default)));
        let functions = self
            .functions
            .iter()
            .map(|(name, (inputs, output))| (name, self.signature(inputs, output)));
        let all = constants.chain(aliases).chain(structs).chain(functions);
        all.map(|(name, fact)| (&**name, fact)).collect()
    }
}

fn stdout(command: &mut Command) -> String {
    let output = command.output().unwrap();
    assert!(output.status.success(), "{}", String::from_utf8_lossy(&output.stderr));
    String::from_utf8(output.stdout).unwrap()
}

fn cl_sys_folder() -> PathBuf {
    let host = stdout(Command::new("rustc").args(["--print", "host-tuple"]));
    let arguments = ["metadata", "--format-version=1", "--filter-platform", host.trim()];
    let metadata: serde_json::Value =
        stdout(Command::new(env!("CARGO")).args(arguments)).parse().unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let package = packages.find(|package| package["name"] == "cl-sys").unwrap();
    Path::new(package["manifest_path"].as_str().unwrap()).with_file_name("")
}

/// Where `cl-sys` departs from the C headers.
const THEIR_MISTAKES: [&str; 3] = [
    "clCreateProgramWithBuiltInKernels", // takes Rust's four-byte `char`
    "clGetExtensionFunctionAddress",     // returns nothing
    "cl_kernel_arg_type_qualifier",      // has 32 bits
];

/// Switches of C's preprocessor, which are not constants of the API.
fn is_switch(name: &str) -> bool {
    name.starts_with("CL_VERSION_") || name == "CL_KHR_GL_SHARING"
}

#[test]
fn constants_types_and_signatures_agree() {
    let files =
        ["structs.rs", "generated/constants.rs", "generated/functions.rs", "generated/types.rs"];
    let ocl_sys = Path::new(env!("CARGO_MANIFEST_DIR")).join("../crates/ocl-sys");
    let ours = Bindings::read(&ocl_sys, &files);
    let theirs = Bindings::read(&cl_sys_folder(), &["cl_h.rs", "cl_gl_h.rs", "platform_h.rs"]);
    let (ours, theirs) = (ours.facts(), theirs.facts());
    assert!(theirs.len() > 550, "only {} declarations were read", theirs.len());

    let differences: BTreeMap<_, _> = (theirs.iter())
        .filter(|(name, fact)| !is_switch(name) && ours.get(*name) != Some(fact))
        .map(|(name, fact)| (*name, (ours.get(name), fact)))
        .collect();
    let names: Vec<_> = differences.keys().copied().collect();
    assert_eq!(names, THEIR_MISTAKES, "(ours, theirs): {differences:#?}");
}
