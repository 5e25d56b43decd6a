//! `deskhand serve --http`.

mod access;
mod calls;
mod desktops;

use rig::Era;

const ERAS: [Era; 2] = [Era::Handshake, Era::Stateless];
