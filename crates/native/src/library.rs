//! Shared libraries. None is ever unloaded, since a program may hold pointers into it.

#![allow(unsafe_code)]

use std::ffi::{CStr, CString, OsStr, c_void};
use std::io::Write;
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

use clj_runtime::{Result, Thrown, throw};

/// The highest `N` tried for `libNAME.so.N`.
const MAX_VERSION: u32 = 99;

pub(crate) struct Library {
    handle: *mut c_void,
    /// The file that it was taken out of, if it is not one itself.
    archive: Option<PathBuf>,
}

fn open(path: &OsStr) -> std::result::Result<Library, String> {
    let path = CString::new(path.as_bytes()).map_err(|error| error.to_string())?;
    // SAFETY: the path is a C string. The program that names a library answers for its initialisers.
    let handle = unsafe { libc::dlopen(path.as_ptr(), libc::RTLD_NOW | libc::RTLD_LOCAL) };
    if handle.is_null() {
        // SAFETY: after a failure this is a C string, which lasts until this thread's next such call.
        return Err(unsafe { CStr::from_ptr(libc::dlerror()) }.to_string_lossy().into());
    }
    Ok(Library { handle, archive: None })
}

fn unloadable(name: impl std::fmt::Display, reason: impl std::fmt::Display) -> Thrown {
    throw!(LINKAGE_ERROR, "Cannot load the library {name}: {reason}")
}

impl Library {
    /// The process's own symbols.
    pub const PROCESS: Library = Library { handle: libc::RTLD_DEFAULT, archive: None };

    pub fn at(path: &Path) -> Result<Library> {
        open(path.as_os_str()).map_err(|reason| unloadable(path.display(), reason))
    }

    /// The library at a path, with a file name, or with a short name such as `m`.
    pub fn named(name: &str) -> Result<Library> {
        if name.contains('/') || name.ends_with(".so") || name.contains(".so.") {
            return Library::at(name.as_ref());
        }
        // The name with no version is often missing, or is a script for the static linker.
        let versioned = |version| open(format!("lib{name}.so.{version}").as_ref()).ok();
        open(format!("lib{name}.so").as_ref()).or_else(|reason| {
            (0..=MAX_VERSION).rev().find_map(versioned).ok_or_else(|| unloadable(name, reason))
        })
    }

    /// The library that is these bytes of a jar or an executable. It touches no disk.
    pub fn archived(archive: PathBuf, bytes: &[u8]) -> Result<Library> {
        let in_memory = || {
            let mut file =
                std::fs::File::from(rustix::fs::memfd_create("clj-jit", rustix::fs::MemfdFlags::CLOEXEC)?);
            // It stays open, since the loader would take a second library at the same path for this one.
            file.write_all(bytes).map(|()| format!("/proc/self/fd/{}", file.into_raw_fd()))
        };
        let path =
            in_memory().map_err(|error| unloadable(format_args!("in {}", archive.display()), error))?;
        Ok(Library { archive: Some(archive), ..Library::at(path.as_ref())? })
    }

    pub fn symbol(&self, name: &str) -> Option<*mut c_void> {
        let name = CString::new(name).ok()?;
        // SAFETY: the handle is open, and the name is a C string.
        Some(unsafe { libc::dlsym(self.handle, name.as_ptr()) }).filter(|address| !address.is_null())
    }

    /// The file that holds one of its symbols.
    pub fn file_of(&self, symbol: *mut c_void) -> Option<PathBuf> {
        if self.archive.is_some() {
            return self.archive.clone();
        }
        let mut found = std::mem::MaybeUninit::uninit();
        // SAFETY: on success it has filled in the struct, whose file name lasts as long as the library.
        let name = unsafe {
            (libc::dladdr(symbol, found.as_mut_ptr()) != 0)
                .then(|| CStr::from_ptr(found.assume_init().dli_fname))
        };
        Some(OsStr::from_bytes(name?.to_bytes()).into())
    }
}
