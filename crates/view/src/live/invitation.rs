//! How the owner gets in.
//!
//! The view's token is only ever in the server's memory and in the page. A page gets it for a
//! ticket: the name of a file in the owner's private folder, which the server removes. So a ticket
//! proves that its maker is the owner, and it is spent before anyone can read it off a screen.

use std::{
    fs,
    io::{self, Write},
    net::SocketAddr,
    path::{Path, PathBuf},
    time::Duration,
};

use deskhand_core::{
    notice::{self, Notice},
    private, secret,
};

/// The kind of the notice that gives a view's address.
pub const NOTICE: &str = "view";
const LIFETIME: Duration = Duration::from_secs(300);

/// One admission to a running view, good for five minutes.
pub struct Invitation {
    /// The address to open, with the ticket.
    pub link: String,
    /// A private file that leads there. Unlike the link, it can be a browser's argument.
    pub file: PathBuf,
}

impl Invitation {
    /// One for each view that this user is running, oldest first.
    pub fn to_all() -> io::Result<Vec<Self>> {
        let folder = notice::folder()?;
        for path in fs::read_dir(&folder)?.flatten().map(|entry| entry.path()) {
            if path.extension().is_some_and(|it| it == "ticket" || it == "html") && !is_fresh(&path)
            {
                _ = fs::remove_file(path);
            }
        }
        let addresses = Notice::read_all(NOTICE)?;
        addresses.iter().filter_map(|it| it.parse().ok()).map(|it| Self::to(it, &folder)).collect()
    }

    fn to(address: SocketAddr, folder: &Path) -> io::Result<Self> {
        let ticket = secret::unguessable()?;
        private::file(&folder.join(&ticket).with_extension("ticket"))?;
        let link = format!("http://{address}/#{ticket}");
        let file = folder.join(secret::unguessable()?).with_extension("html");
        let page = format!("<!doctype html><meta http-equiv=refresh content=\"0;url={link}\">");
        private::file(&file)?.write_all(page.as_bytes())?;
        Ok(Self { link, file })
    }
}

/// Whether `ticket` is good. It is not afterwards.
pub fn redeem(ticket: &str) -> bool {
    let is_name = ticket.len() == 32 && ticket.bytes().all(|byte| byte.is_ascii_hexdigit());
    is_name
        && notice::folder().is_ok_and(|folder| {
            let path = folder.join(ticket).with_extension("ticket");
            is_fresh(&path) && fs::remove_file(path).is_ok()
        })
}

fn is_fresh(path: &Path) -> bool {
    let made = fs::metadata(path).and_then(|file| file.modified());
    made.is_ok_and(|made| made.elapsed().unwrap_or_default() < LIFETIME)
}
