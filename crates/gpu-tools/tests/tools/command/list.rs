//! `list` and `info`.

use gpu_tools::ocl::core::sys::*;
use serde_json::{Value, json};
use testkit::{Faults, Platforms};

use super::Desk;

#[test]
fn list_shows_what_identifies_each_device() {
    let faults = (Faults { platforms: Platforms::AfterBroken, ..Faults::discrete_gpu() })
        .vendor(0, 0x10DE, "NVIDIA Corporation")
        .reply(0, CL_DEVICE_NAME, "A \"quoted\" card\0")
        .uuid(0, [0xab; 16])
        .pci(0, [1, 0xa6, 0, 0])
        .compute_capability(0, 9, 0);
    let desk = Desk::new();
    let list = || desk.tool("list").pocl(2).envs(faults.env());
    let uuid = "abababab-abab-abab-abab-abababababab";
    list().says(0, &[uuid, "0001:a6:00.0", "9.0", "discrete GPU", "platform Broken is broken"]);

    let listing = list().json();
    let [card, other] = &listing["devices"].as_array().unwrap()[..] else { panic!("{listing}") };
    let fields = ["name", "vendor", "id", "compute_capability"].map(|name| &card[name]);
    assert_eq!(fields, ["A \"quoted\" card", "NVIDIA", uuid, "9.0"]);
    assert!(card["memory_bytes"].is_u64() && card["compute_units"].is_u64());
    assert_eq!((&other["id"], &other["uuid"]), (&json!("1"), &Value::Null));
    assert_eq!(listing["skipped_platforms"][0]["name"], "Broken");
}

#[test]
fn without_devices_list_is_empty_and_info_says_why() {
    let (desk, faults) = (Desk::new(), Faults { platforms: Platforms::Empty, ..Faults::default() });
    let tool = |words| desk.tool(words).envs(faults.env());
    tool("list").says(0, &["No OpenCL device", "gpu-tools doctor"]);
    assert_eq!(tool("list").json()["devices"], json!([]));
    tool("info").says(1, &["has no device", "Install"]);
}

#[test]
fn info_keeps_the_type_of_each_answer() {
    let (desk, faults) = (Desk::new(), Faults::default().reply(None, CL_DEVICE_ADDRESS_BITS, [1]));
    let info = desk.tool("info 1").pocl(2).envs(faults.env()).json();
    let [info] = &info.as_array().unwrap()[..] else { panic!("{info}") };
    let queries = &info["queries"];
    assert_eq!(queries["CL_DEVICE_TYPE"], json!(["CPU"]));
    assert_eq!(queries["CL_DEVICE_AVAILABLE"], true);
    assert_eq!(queries["CL_DEVICE_GLOBAL_MEM_SIZE"], info["device"]["memory_bytes"]);
    assert!(queries["CL_DEVICE_MAX_WORK_ITEM_SIZES"][2].is_u64());
    assert!(queries["CL_DEVICE_EXTENSIONS_WITH_VERSION"][0]["name"].is_string());
    assert!(queries.get("CL_DEVICE_WARP_SIZE_NV").is_none());
    assert!(info["failed_queries"]["CL_DEVICE_ADDRESS_BITS"].is_string());

    desk.tool("info").says(0, &["device 0: ", "CL_PLATFORM_NAME", "CL_DEVICE_MAX_COMPUTE_UNITS"]);
    desk.tool("info 4090").pocl(1).says(1, &["no OpenCL device matches \"4090\"", "0: "]);
}

#[test]
#[ignore = "needs clinfo"]
fn info_agrees_with_clinfo() {
    /// These follow the memory that is free at the moment or the processor's clock, or are unset.
    const VARYING: [&str; 4] =
        ["GLOBAL_MEM_SIZE", "MAX_MEM_ALLOC_SIZE", "MAX_CLOCK_FREQUENCY", "LUID_KHR"];
    let clinfo =
        testkit::create_command("clinfo").arg("--json").output().expect("this test needs clinfo");
    let theirs: Value = serde_json::from_slice(&clinfo.stdout).unwrap();
    let theirs = theirs["devices"].as_array().unwrap().iter();
    let theirs: Vec<_> =
        theirs.flat_map(|platform| platform["online"].as_array()).flatten().collect();
    let ours = Desk::new().tool("info").json();
    assert_eq!(ours.as_array().unwrap().len(), theirs.len());

    for ours in ours.as_array().unwrap().iter().map(|info| &info["queries"]) {
        // It may list the platforms in another order.
        let twin = theirs.iter().find(|it| it["CL_DEVICE_NAME"] == ours["CL_DEVICE_NAME"]);
        let mut compared = 0;
        for (name, theirs) in twin.unwrap().as_object().unwrap() {
            let is_plain = |it: &Value| it.is_number() || it.is_boolean() || it.is_string();
            let core_name = name.trim_suffix("_KHR");
            let Some(ours) = ours.get(name).or(ours.get(core_name)) else {
                // It also shows a query of kernels, and some under a second name.
                let is_other =
                    ["CL_KERNEL_", "QUEUE_ON_HOST", "TOPOLOGY_NV", "COMPUTE_CAPABILITY_NV"];
                let is_error = theirs.as_str().is_some_and(|text| text.starts_with('<'));
                // The table of queries has no extension of these vendors.
                let is_vendor =
                    ["_INTEL", "_ARM", "_QCOM", "_IMG"].iter().any(|it| name.ends_with(it));
                assert!(
                    is_error || is_vendor || is_other.iter().any(|it| name.contains(it)),
                    "no {name}"
                );
                continue;
            };
            if is_plain(ours) && is_plain(theirs) && !VARYING.iter().any(|it| name.ends_with(it)) {
                let text = |it: &Value| it.to_string().replace(['-', ' '], "");
                assert_eq!(text(ours), text(theirs), "{name}");
                compared += 1;
            }
        }
        assert!(compared > 50, "only {compared} answers were compared");
    }
}
