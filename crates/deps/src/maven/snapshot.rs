//! What a repository's listing says of a snapshot.

use super::xml::Element;

/// One repository's newest build of one of a snapshot's files.
#[derive(Default)]
pub(super) struct Build {
    /// When it was made, as `yyyyMMddHHmmss`.
    pub time: Option<u64>,
    /// The version in the file's name, if that is not the snapshot's own.
    pub version: Option<String>,
}

impl Build {
    /// `base` is the snapshot's version up to `SNAPSHOT`.
    pub(super) fn listed(listing: &Element, base: &str, classifier: Option<&str>, extension: &str) -> Build {
        let time = |text: Option<&str>| text?.replace('.', "").parse().ok();
        let is_wanted = |file: &&Element| {
            file.text_at("classifier") == classifier && file.text_at("extension") == Some(extension)
        };
        let last_update = time(listing.text_at("versioning/lastUpdated"));
        if let Some(file) = listing.children_at("versioning/snapshotVersions").iter().find(is_wanted) {
            let version = file.text_at("value").map(String::from);
            return Build { time: time(file.text_at("updated")).or(last_update), version };
        }
        let stamp = listing.text_at("versioning/snapshot/timestamp");
        let number = listing.text_at("versioning/snapshot/buildNumber");
        let version = stamp.zip(number).map(|(stamp, number)| format!("{base}{stamp}-{number}"));
        Build { time: last_update.or(time(stamp)), version }
    }
}
