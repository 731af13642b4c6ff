//! Tunes glibc's allocator for a process that runs for months.

/// Keeps memory close to what is in use. Call it before any thread starts.
///
/// glibc makes up to eight arenas for each core, and memory that is freed in one is of no use to
/// the others. After a large block is freed, it also takes later ones from the arenas, where
/// the store's buffers leave holes.
#[cfg(all(target_os = "linux", target_env = "gnu"))]
#[allow(unsafe_code, reason = "the standard library does not offer `mallopt`")]
pub(crate) fn tune() {
    use std::ffi::c_int;

    // These two numbers are from `malloc.h`.
    const M_MMAP_THRESHOLD: c_int = -3;
    const M_ARENA_MAX: c_int = -8;
    const LARGE_BLOCK_BYTES: c_int = 256 << 10;

    // SAFETY: `mallopt` takes no pointer, and ignores a value that it cannot use.
    unsafe extern "C" {
        safe fn mallopt(parameter: c_int, value: c_int) -> c_int;
    }

    let cores = std::thread::available_parallelism().map_or(1, usize::from);
    mallopt(M_ARENA_MAX, cores.try_into().unwrap_or(c_int::MAX));
    mallopt(M_MMAP_THRESHOLD, LARGE_BLOCK_BYTES);
}

/// Other allocators are left as they are.
#[cfg(not(all(target_os = "linux", target_env = "gnu")))]
pub(crate) fn tune() {}
