//! The global allocator, held to about as much address space as it uses.
//!
//! mimalloc would reserve 1 GiB at a time, which YARN's virtual-memory check and `ulimit -v` count.

#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

/// The first allocation makes the first reservation, and it may come before any call into this
/// crate. So the loader sets the sizes, before `main`.
#[cfg(target_os = "linux")]
#[expect(unsafe_code, reason = "only the loader runs early enough")]
#[used]
// SAFETY: the section holds pointers to C functions, and this one needs nothing of Rust's runtime.
#[unsafe(link_section = ".init_array")]
static BEFORE_MAIN: extern "C" fn() = reserve_sparingly;

#[cfg(target_os = "linux")]
extern "C" fn reserve_sparingly() {
    use mimalloc::sys;

    for (option, mebibytes) in [
        (sys::mi_option_arena_reserve, 64),
        // A larger block gets a mapping of its own size, rather than a larger arena.
        (sys::mi_option_arena_max_object_size, 32),
        // From this size on, a block that grows reserves twice its size, so as not to be copied.
        (sys::mi_option_remap_threshold, 128),
    ] {
        mimalloc::option_set(option, mebibytes << 10);
    }
    #[cfg(target_env = "gnu")]
    keep_one_c_heap();
}

/// Each thread makes a few calls to glibc's allocator, which would reserve 64 MiB for each.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[expect(unsafe_code, reason = "only C has this setting")]
fn keep_one_c_heap() {
    use std::ffi::c_int;

    const M_ARENA_MAX: c_int = -8;
    // SAFETY: this is its signature, and it checks its arguments.
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }
    mallopt(M_ARENA_MAX, 1);
}
