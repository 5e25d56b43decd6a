//! Memory that the X server writes pixels into.

#![allow(unsafe_code)]

use std::{ffi::c_void, io, os::fd::OwnedFd, ptr, slice};

use rustix::{
    fs::{MemfdFlags, SealFlags, fcntl_add_seals, ftruncate, memfd_create},
    mm::{MapFlags, ProtFlags, mmap, munmap},
};

/// An anonymous mapping: unlike a System V segment, it cannot outlive a killed process.
pub struct SharedMemory {
    start: *mut c_void,
    length: usize,
}

impl SharedMemory {
    /// The mapping, and the descriptor to hand to the server.
    pub fn new(length: usize) -> io::Result<(Self, OwnedFd)> {
        let fd = memfd_create("deskhand-frame", MemfdFlags::CLOEXEC | MemfdFlags::ALLOW_SEALING)?;
        ftruncate(&fd, length as u64)?;
        fcntl_add_seals(&fd, SealFlags::SHRINK)?;
        // SAFETY: the kernel picks the address, so no existing memory is touched.
        let start =
            unsafe { mmap(ptr::null_mut(), length, ProtFlags::READ, MapFlags::SHARED, &fd, 0)? };
        Ok((Self { start, length }, fd))
    }

    pub fn bytes(&self) -> &[u8] {
        // SAFETY: the mapping is `length` bytes of a file that cannot shrink. The server writes only
        // while it serves a capture, whose reply is awaited before the bytes are lent again.
        unsafe { slice::from_raw_parts(self.start.cast(), self.length) }
    }
}

impl Drop for SharedMemory {
    fn drop(&mut self) {
        // SAFETY: this is the whole mapping, and no borrow of it outlives `self`.
        _ = unsafe { munmap(self.start, self.length) };
    }
}
