//! The `delsert` program. All of its work is in the library.

use std::process::ExitCode;

/// A compile makes many small values on every thread, which this allocator does quickly.
#[global_allocator]
static ALLOCATOR: mimalloc::MiMalloc = mimalloc::MiMalloc;

fn main() -> ExitCode {
    delsert::cli::main()
}
